# The Zebra paper's experiments and triage's. All need RIFFLE_DATA; docs/results/zebra.md describes them.
.PHONY: zebra zebra-traces zebra-overhead

ZEBRA_PYTHON = RIFFLE_PROGRAM=$(RIFFLE) PYTHONPATH=analysis:. $(ENV) python
ZEBRA_MODELS = RIFFLE_PYTHON_ENV=.pixi/envs/models
ZEBRA_RECORD = $(ZEBRA_MODELS) $(RIFFLE) record

# Rewrites the tables of docs/results/zebra.md. It includes the traces if they were recorded.
zebra: build
	@$(ZEBRA_PYTHON) experiments/zebra/reproduce.py results/zebra --jobs $(JOBS) --page docs/results/zebra.md

zebra-traces: build models
	@mkdir -p results/zebra/traces
	@$(ZEBRA_RECORD) experiments/zebra/record-tweets.toml -o results/zebra/traces/tweets.h5
	@$(ZEBRA_RECORD) experiments/zebra/record-reviews.toml -o results/zebra/traces/imdb.h5
	@$(ZEBRA_RECORD) experiments/zebra/record-reviews.toml -o results/zebra/traces/amazon.h5 \
		--set 'workload.path=$$RIFFLE_DATA/text/amazon.csv.gz' --set limit=490

zebra-overhead: build models
	@$(ZEBRA_MODELS) $(ZEBRA_PYTHON) experiments/zebra/overhead.py
