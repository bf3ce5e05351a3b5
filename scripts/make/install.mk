# Installing, packaging and the generated reference. See docs/install.md.
PREFIX ?= $(HOME)/.local

.PHONY: install archive wheel reference debian-build

install: build
	@$(ENV) cmake --install $(BUILD) --prefix "$(PREFIX)" >/dev/null
	@echo "Installed $(PREFIX)/bin/riffle"

archive: build
	@$(ENV) cpack --config $(BUILD)/CPackConfig.cmake -B $(BUILD)/dist

wheel:
	@$(ENV) python -m build --wheel --no-isolation --outdir $(BUILD)/dist analysis

reference: build
	@$(ENV) python scripts/reference.py $(RIFFLE) docs/reference.md

# With the machine's own CMake, compiler and libraries, and nothing of pixi's.
DEBIAN_BUILD ?= build-debian
DEBIAN_FLAGS ?= -DCMAKE_BUILD_TYPE=Release
debian-build:
	cmake -S . -B $(DEBIAN_BUILD) -DRIFFLE_BUILD_TESTS=OFF $(DEBIAN_FLAGS)
	cmake --build $(DEBIAN_BUILD) -j $(JOBS)
	$(DEBIAN_BUILD)/bin/riffle run experiments/synthetic.toml -o $(DEBIAN_BUILD)/synthetic.h5 --force
