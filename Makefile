# `make demo` and `make test` do all the set-up that they need.

VENV := .venv
PYTHON := $(VENV)/bin/python
PIP := $(PYTHON) -m pip --disable-pip-version-check install --quiet
WERROR ?= OFF
SANITIZE ?=

.PHONY: demo test test-core test-python benchmark install system clean

demo: install
	$(PYTHON) examples/demo.py

test: test-core test-python

# The core alone, which needs no Python.
test-core: system
	cmake -S . -B build/core -G Ninja -DFRIT_WERROR=$(WERROR) -DFRIT_SANITIZE=$(SANITIZE)
	cmake --build build/core
	ctest --test-dir build/core --output-on-failure

test-python: install
	$(PIP) pytest pytest-xdist hypothesis mako matplotlib scipy tqdm
	$(PYTHON) -m pytest --quiet --numprocesses auto --maxprocesses 8

benchmark: install
	$(PYTHON) benchmarks/run.py
	$(PYTHON) benchmarks/launch.py
	$(PYTHON) benchmarks/eager.py
	$(PYTHON) benchmarks/products.py
	$(PYTHON) benchmarks/training.py
	$(PYTHON) benchmarks/scaling.py

# Editable, and built incrementally in build/python.
install: system
	@test -x $(VENV)/bin/pip || scripts/setup.sh venv $(VENV)
	$(PIP) nanobind scikit-build-core
	@echo "Building Frit; the first time takes a few minutes."
	$(PIP) --no-build-isolation --editable . --config-settings=build-dir=build/python \
		--config-settings=cmake.define.FRIT_WERROR=$(WERROR)

system:
	@scripts/setup.sh packages

clean:
	rm -rf build $(VENV)
