# AddressSanitizer and UndefinedBehaviorSanitizer: the tests with GCC, and the fuzz targets with clang.
SANITIZERS := -Og -g1 -fsanitize=address,undefined -fno-sanitize-recover=all
FUZZ_TARGETS := dates dialect expression formula overrides
FUZZ_SECONDS ?= 600
CONFIGURE_SANITIZED = $(CONFIGURE) $(QUICKLY) -DCMAKE_BUILD_TYPE=Sanitized

.PHONY: sanitize sanitize-quick fuzz fuzz-quick fuzz-programs

$(BUILD)-sanitize/build.ninja: pixi.toml Makefile scripts/make/sanitize.mk
	@$(CONFIGURE_SANITIZED) $(GCC) -DCMAKE_CXX_FLAGS='$(SANITIZERS)'
	@touch $@

# Tests that cap memory, preload a library or build against the installation cannot run this way.
# Those of Python run without the leak check: the libraries that they import never free their memory.
UNSANITIZED_TESTS := test_(durability|limits|check|new|shipped|docs|install)\.py
PYTHON_TESTS := test_(python_filter|python_plugins|real_model)\.py
sanitize: $(BUILD)-sanitize/build.ninja
	@$(ENV) cmake --build $(BUILD)-sanitize -j $(JOBS)
	@LSAN_OPTIONS='suppressions="$(CURDIR)/tests/leaks.supp":print_suppressions=0' \
		$(ENV) ctest --test-dir $(BUILD)-sanitize -j $(JOBS) --output-on-failure \
		-E '$(UNSANITIZED_TESTS)|$(PYTHON_TESTS)'
	@ASAN_OPTIONS=detect_leaks=0 $(ENV) ctest --test-dir $(BUILD)-sanitize -j $(JOBS) --output-on-failure \
		-R '$(PYTHON_TESTS)'

# The engine's tests, with one plugin of each kind.
sanitize-quick: $(BUILD)-sanitize/build.ninja
	@$(ENV) cmake --build $(BUILD)-sanitize -j $(JOBS) --target engine_test workload-synthetic \
		$(addprefix orderer-,edge-greedy planner written) monitor-wilson \
		$(addprefix updater-,frozen oracle influence tracker) gate-blind gate-learned
	@$(BUILD)-sanitize/tests/engine_test --gtest_brief=1

$(BUILD)-fuzz/build.ninja: pixi.toml Makefile scripts/make/sanitize.mk
	@$(CONFIGURE_SANITIZED) $(CLANG) -DRIFFLE_FUZZ=ON \
		-DCMAKE_CXX_FLAGS='$(SANITIZERS) -fsanitize=fuzzer-no-link'
	@touch $@

fuzz-programs: $(BUILD)-fuzz/build.ninja
	@$(ENV) cmake --build $(BUILD)-fuzz -j $(JOBS) --target $(FUZZ_TARGETS:%=fuzz-%)

fuzz: fuzz-programs
	@for target in $(FUZZ_TARGETS); do $(ENV) scripts/fuzz $(BUILD)-fuzz $$target -max_total_time=$(FUZZ_SECONDS) || exit; done

fuzz-quick: fuzz-programs
	@for target in $(FUZZ_TARGETS); do $(ENV) scripts/fuzz $(BUILD)-fuzz $$target -seed=1 -runs=20000 || exit; done
