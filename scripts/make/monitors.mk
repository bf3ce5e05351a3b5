# The leaderboard of monitors. Rewrites the tables of docs/results/monitors.md.
.PHONY: monitors

monitors: build
	@PYTHONPATH=analysis RIFFLE_PROGRAM=$(RIFFLE) \
		$(ENV) python -m experiments.monitors.board results/monitor-board docs/results/monitors.md
