.PHONY: stress

# RIFFLE_MOUNT=1 adds a real disk that fills, for those who may mount one.
stress: $(BUILD)/build.ninja
	@$(ENV) cmake --build $(BUILD) -j $(JOBS) --target riffle plugins fixture-hard_times fixture-slow_crash
	@RIFFLE_BUILD=$(abspath $(BUILD)) RIFFLE_KILLS=200 $(ENV) pytest -q -rs tests/framework/host/store
	@$(ENV) python experiments/benchmarks/run_memory.py $(RIFFLE)
