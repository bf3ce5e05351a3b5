.PHONY: leaderboard

# Rewrites the tables of docs/leaderboard.md. SKIP=text leaves out the workload that needs models.
leaderboard: build $(if $(filter text,$(SKIP)),,models)
	@PYTHONPATH=analysis RIFFLE_PROGRAM=$(RIFFLE) \
		$(if $(filter text,$(SKIP)),,RIFFLE_PYTHON_ENV=.pixi/envs/models) \
		$(ENV) python -m experiments.leaderboard.leaderboard results/leaderboard docs/leaderboard.md \
		--skip $(SKIP)
