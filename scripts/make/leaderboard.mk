# Both rewrite tables of docs/results/leaderboard.md. SKIP=text leaves out the workload that needs models.
.PHONY: leaderboard wall-time

NEEDS_MODELS = $(if $(filter text,$(SKIP)),,models)
LEADERBOARD = PYTHONPATH=analysis RIFFLE_PROGRAM=$(RIFFLE) \
	$(if $(NEEDS_MODELS),RIFFLE_PYTHON_ENV=.pixi/envs/models) \
	$(ENV) python -m experiments.leaderboard.leaderboard results/$@ docs/results/leaderboard.md --skip $(SKIP)

leaderboard: build $(NEEDS_MODELS)
	@$(LEADERBOARD) --tables targets board

wall-time: build $(NEEDS_MODELS)
	@$(LEADERBOARD) --tables wall-time
