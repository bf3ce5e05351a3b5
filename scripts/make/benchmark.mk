.PHONY: benchmark benchmark-python

benchmark: $(BUILD)/build.ninja
	@$(ENV) cmake --build $(BUILD) -j $(JOBS) --target engine_benchmark
	@$(BUILD)/benchmarks/engine_benchmark --benchmark_repetitions=7 --benchmark_enable_random_interleaving

benchmark-python: build
	@PYTHONPATH=analysis RIFFLE_PROGRAM=$(abspath $(RIFFLE)) $(ENV) python experiments/benchmarks/in_process.py
