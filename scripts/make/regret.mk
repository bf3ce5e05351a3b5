.PHONY: regret

# Rewrites the tables of docs/results/regret.md. PARTS picks some of cases, times and drawn.
# With OPTIONS (those of regret.py) the tables are only printed.
regret: build
	@PYTHONPATH=analysis RIFFLE_PROGRAM=$(RIFFLE) $(ENV) python -m experiments.regret.regret \
		$(if $(PARTS),--parts $(PARTS)) $(or $(OPTIONS),--page docs/results/regret.md)
