# The monitor change-odds against its targets. Rewrites the tables of docs/results/change-odds.md.
.PHONY: change-odds

change-odds: build
	@PYTHONPATH=analysis:. RIFFLE_PROGRAM=$(RIFFLE) $(ENV) python experiments/change-odds/odds_tables.py \
		results/change-odds docs/results/change-odds.md
