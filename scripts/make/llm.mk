# The filter `llm` (docs/llm.md). Only `make llm` installs the server's environment.
.PHONY: llm remote-calls

llm: build
	@RIFFLE_ENV=llm $(ENV) python examples/llm/serve_and_run.py $(RIFFLE) results/llm

# Rewrites the table of docs/results/remote-calls.md. ITEMS=N takes another number of items.
remote-calls: build
	@PYTHONPATH=analysis $(ENV) python -m experiments.benchmarks.remote_calls $(RIFFLE) \
		docs/results/remote-calls.md $(if $(ITEMS),--items $(ITEMS))
