.PHONY: benchmark

benchmark: $(BUILD)/build.ninja
	@$(ENV) cmake --build $(BUILD) -j $(JOBS) --target engine_benchmark
	@$(BUILD)/benchmarks/engine_benchmark
