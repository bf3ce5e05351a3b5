# Both rewrite tables of docs/results/leaderboard.md. SKIP=text leaves out the workload that needs models.
# ONLY=rules measures one column of the last table, and keeps every other figure.
.PHONY: leaderboard wall-time

NEEDS_MODELS = $(if $(filter-out $(SKIP),$(filter text,$(or $(ONLY),text))),models)
LEADERBOARD = PYTHONPATH=analysis RIFFLE_PROGRAM=$(RIFFLE) \
	$(if $(NEEDS_MODELS),RIFFLE_PYTHON_ENV=.pixi/envs/models) \
	$(ENV) python -m experiments.leaderboard.leaderboard results/$@ docs/results/leaderboard.md --skip $(SKIP)

leaderboard: build $(NEEDS_MODELS)
	@$(LEADERBOARD) --tables $(if $(ONLY),board --only $(ONLY),targets board)

wall-time: build $(NEEDS_MODELS)
	@$(LEADERBOARD) --tables wall-time
