# Each target sets up what it needs (see scripts/env). Every file in scripts/make/ adds targets.
BUILD ?= build
JOBS ?= $(shell nproc)
ENV := scripts/env
RIFFLE := $(BUILD)/bin/riffle
# A library's sources are compiled as one, since most of the time goes into the headers that they share.
UNITY := -DCMAKE_UNITY_BUILD=ON -DCMAKE_UNITY_BUILD_BATCH_SIZE=0 -DCMAKE_UNITY_BUILD_RELOCATABLE=ON

.PHONY: build demo test check lint format clean

build: $(BUILD)/build.ninja
	@$(ENV) cmake --build $(BUILD) -j $(JOBS) --target riffle plugins

$(BUILD)/build.ninja: pixi.toml
	@$(ENV) cmake -S . -B $(BUILD) -G Ninja --log-level=WARNING -DRIFFLE_STRICT=ON $(UNITY) \
		-DCMAKE_CXX_COMPILER=g++ -DCMAKE_C_COMPILER=gcc -DCMAKE_CXX_COMPILER_LAUNCHER=ccache
	@touch $@

demo: build
	@$(RIFFLE) batch experiments/demo.toml -o results/demo -j $(JOBS)
	@$(RIFFLE) report results/demo --title "The strategies on a drifting stream"

test: check lint

# The tests alone. TESTS=REGEX picks some.
check: $(BUILD)/build.ninja
	@$(ENV) cmake --build $(BUILD) -j $(JOBS)
	@$(ENV) ctest --test-dir $(BUILD) -j $(JOBS) --output-on-failure --no-tests=error -R '$(or $(TESTS),.)'

lint: $(BUILD)/build.ninja
	@$(ENV) scripts/lint $(BUILD) $(JOBS)

format:
	@$(ENV) scripts/lint --fix

clean:
	rm -rf $(BUILD) results

-include scripts/make/*.mk
