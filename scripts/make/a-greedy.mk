# A-Greedy and the other baselines. Rewrites the tables of docs/results/a-greedy.md.
.PHONY: a-greedy

a-greedy: build
	@set -e; for experiment in experiments/a-greedy/*.toml; do \
		$(RIFFLE) batch $$experiment -o results/a-greedy/$$(basename $$experiment .toml) -j $(JOBS) >&2; \
	done
	@PYTHONPATH=analysis:. $(ENV) python experiments/a-greedy/tables.py results/a-greedy \
		--page docs/results/a-greedy.md
