# Riffle in flight against DuckDB, Polars and a hand-written loop. PART=tweets or PART=reuters picks one
# job, and BEFORE=PROGRAM runs one item at a time with an earlier release. Rewrites the tables of
# docs/results/batches.md, unless ITEMS=N or OPTIONS (those of race.py) ask for another race.
.PHONY: batches

batches: build
	@RIFFLE_ENV=rivals $(ENV) true
	@PYTHONPATH=analysis:. RIFFLE_PYTHON_ENV=.pixi/envs/rivals $(ENV) python experiments/batches/race.py \
		$(RIFFLE) results/batches $(if $(PART),--part $(PART)) $(if $(BEFORE),--before $(BEFORE)) \
		$(if $(ITEMS),--items $(ITEMS)) $(or $(OPTIONS),$(if $(ITEMS),,--page docs/results/batches.md))
