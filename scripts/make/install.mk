# Installing, packaging and the generated reference. See docs/install.md.
PREFIX ?= $(HOME)/.local

.PHONY: install archive wheel wheel-check reference debian-build

install: build
	@$(ENV) cmake --install $(BUILD) --prefix "$(PREFIX)" >/dev/null
	@echo "Installed $(PREFIX)/bin/riffle"

archive: build
	@$(ENV) cpack --config $(BUILD)/CPackConfig.cmake -B $(BUILD)/dist

wheel:
	@$(ENV) env CMAKE_BUILD_PARALLEL_LEVEL=$(JOBS) python scripts/wheel/backend.py $(BUILD)/dist

# Installs it into a new environment, and uses it there. PYTHON names another interpreter.
wheel-check: wheel
	@$(ENV) env RIFFLE_WHEEL_PYTHON='$(or $(PYTHON),$(CURDIR)/scripts/wheel/.pixi/envs/python-3-13/bin/python)' \
		RIFFLE_BUILD='$(abspath $(BUILD))' pytest -q -rs -p no:cacheprovider tests/wheel/check_wheel.py

reference: build
	@$(ENV) python scripts/reference.py $(RIFFLE) docs/reference.md

# With the machine's own CMake, compiler and libraries, and nothing of pixi's.
DEBIAN_BUILD ?= build-debian
DEBIAN_FLAGS ?= -DCMAKE_BUILD_TYPE=Release
debian-build:
	cmake -S . -B $(DEBIAN_BUILD) -DRIFFLE_BUILD_TESTS=OFF $(DEBIAN_FLAGS)
	cmake --build $(DEBIAN_BUILD) -j $(JOBS)
	$(DEBIAN_BUILD)/bin/riffle run experiments/synthetic.toml -o $(DEBIAN_BUILD)/synthetic.h5 --force
