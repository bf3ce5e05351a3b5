# Each target sets up what it needs (see scripts/env). Every file in scripts/make/ adds targets.
BUILD ?= build
JOBS ?= $(shell nproc)
ENV := scripts/env
RIFFLE := $(BUILD)/bin/riffle

CONFIGURE = $(ENV) cmake -S . -B $(@D) -G Ninja --log-level=WARNING
GCC := -DCMAKE_CXX_COMPILER=g++ -DCMAKE_C_COMPILER=gcc
CLANG := -DCMAKE_CXX_COMPILER=clang++ -DCMAKE_C_COMPILER=clang
# A library's sources are compiled as one, since most of the time goes into the headers they share.
QUICKLY := -DCMAKE_CXX_COMPILER_LAUNCHER=ccache -DCMAKE_UNITY_BUILD=ON \
	-DCMAKE_UNITY_BUILD_BATCH_SIZE=0 -DCMAKE_UNITY_BUILD_RELOCATABLE=ON
COMPILE := $(ENV) cmake --build $(BUILD) -j $(JOBS)
CTEST := MAKEFLAGS= $(ENV) ctest -j $(JOBS) --output-on-failure --no-tests=error

.PHONY: build demo test check lint quick format clean

build: $(BUILD)/build.ninja
	@$(COMPILE) --target riffle plugins

$(BUILD)/build.ninja: pixi.toml Makefile
	@$(CONFIGURE) $(GCC) $(QUICKLY) -DRIFFLE_STRICT=ON
	@touch $@

DEMO_PLUGINS := workload-synthetic $(addprefix orderer-,edge-greedy planner) \
	$(addprefix monitor-,periodic pca rv wilson post-exam) \
	$(addprefix updater-,oracle frozen resample influence tracker)
HAS_TRAFFIC := $(and $(RIFFLE_DATA),$(wildcard $(RIFFLE_DATA)/traffic/*.csv.gz))

demo: $(BUILD)/build.ninja
	@$(COMPILE) --target riffle $(DEMO_PLUGINS) $(if $(HAS_TRAFFIC),workload-streams)
	@$(RIFFLE) batch experiments/demo.toml -o results/demo -j $(JOBS)
	@$(RIFFLE) report results/demo --title "The strategies on a drifting stream"
ifneq ($(HAS_TRAFFIC),)
	@$(RIFFLE) batch experiments/filada/traffic.toml -o results/demo-traffic -j $(JOBS) \
		--set 'workload.popularity=[20, 30]'
	@$(RIFFLE) report results/demo-traffic --title "The strategies on the traffic of Aarhus"
endif

# Two parts at a time, so that one has the cores while the other waits.
test: $(BUILD)/build.ninja
	@$(MAKE) --no-print-directory --jobs=2 check lint sanitize-quick fuzz-quick wheel-check

# The tests alone. TESTS=REGEX picks some.
check: $(BUILD)/build.ninja
	@$(COMPILE)
	@$(CTEST) --test-dir $(BUILD) -R '$(or $(TESTS),.)'

# Nothing is built there: it tells clang-tidy how each file compiles by itself.
$(BUILD)-lint/build.ninja: pixi.toml Makefile
	@$(CONFIGURE) $(CLANG) -DRIFFLE_STRICT=ON -DCMAKE_DISABLE_PRECOMPILE_HEADERS=ON
	@touch $@

lint: $(BUILD)-lint/build.ninja
	@$(ENV) scripts/lint $(BUILD)-lint $(JOBS)

# The unit tests, and the lint of what differs from the last commit, or from SINCE=REVISION.
quick: $(BUILD)/build.ninja $(BUILD)-lint/build.ninja
	@$(COMPILE) --target unit_tests
	@$(CTEST) --test-dir $(BUILD) -L unit --progress
	@$(ENV) scripts/lint $(BUILD)-lint $(JOBS) --since '$(or $(SINCE),HEAD)'

format:
	@$(ENV) scripts/lint --fix

clean:
	rm -rf $(BUILD) $(BUILD)-lint $(BUILD)-sanitize $(BUILD)-fuzz results

-include scripts/make/*.mk
