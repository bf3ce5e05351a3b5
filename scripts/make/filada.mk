# The FilAda paper's experiments. Rewrites the tables of docs/results/filada.md.
# ONLY=detection runs just those about detection.
.PHONY: filada

filada: build
	@RIFFLE_PROGRAM=$(RIFFLE) PYTHONPATH=analysis:. $(ENV) python experiments/filada/reproduce.py \
		results/filada --jobs $(JOBS) --page docs/results/filada.md $(if $(ONLY),--$(ONLY))
