.PHONY: formulas rules

# Rewrites the tables of docs/results/formulas.md. PARTS picks some of rules, rivals, times and random.
# With OPTIONS (those of benchmark.py) the tables are only printed.
formulas: build
	@$(if $(filter rivals,$(or $(PARTS),rivals)),RIFFLE_ENV=rivals $(ENV) true)
	@PYTHONPATH=analysis RIFFLE_PROGRAM=$(RIFFLE) $(ENV) python -m experiments.rules.benchmark \
		$(if $(PARTS),--parts $(PARTS)) $(or $(OPTIONS),--page docs/results/formulas.md)

# SpamAssassin's rules as an experiment.
rules:
	@$(ENV) python experiments/rules/spamassassin.py results/rules.toml
