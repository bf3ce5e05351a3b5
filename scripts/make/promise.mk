# What a promise of recall saves. Each target but promise-seeds rewrites its table in the page.
.PHONY: promise promise-bargain promise-model promise-seeds
PROMISE_PYTHON = PYTHONPATH=analysis:. RIFFLE_PROGRAM=$(RIFFLE) $(ENV)
PROMISE_PAGE := --page docs/results/promise.md

promise: build
	@$(PROMISE_PYTHON) python experiments/promise/savings.py results/promise $(PROMISE_PAGE)

promise-bargain: build
	@$(ENV) python -m venv --system-site-packages results/bargain-env
	@results/bargain-env/bin/pip install --quiet bargain==0.1.3
	@$(PROMISE_PYTHON) results/bargain-env/bin/python experiments/promise/against_bargain.py \
		results/promise-bargain $(PROMISE_PAGE)

promise-model: build models
	@RIFFLE_PYTHON_ENV=.pixi/envs/models $(PROMISE_PYTHON) python experiments/promise/real_model.py \
		results/promise-model $(PROMISE_PAGE)

promise-seeds: build
	@$(COMPILE) --target engine_test
	@RIFFLE_SEEDS=$(or $(SEEDS),2000) $(BUILD)/tests/engine_test --gtest_brief=1 \
		--gtest_filter='*PromiseOverSeeds*'
