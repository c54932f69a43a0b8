# `make demo` and `make test` do all the set-up that they need.

VENV := .venv
PYTHON := $(VENV)/bin/python
PIP := $(PYTHON) -m pip --disable-pip-version-check --quiet
PYTEST := $(PYTHON) -m pytest --quiet --numprocesses auto --maxprocesses 8 --dist worksteal
WERROR ?= OFF
SANITIZE ?=
UNITY ?= ON
# The editable installation and the wheel share one incremental build.
BUILD := --no-build-isolation --config-settings=build-dir=build/python \
	--config-settings=cmake.define.FRIT_WERROR=$(WERROR) \
	--config-settings=cmake.define.FRIT_UNITY=$(UNITY)

.PHONY: demo test test-core test-python test-wheel test-slow test-tools
.PHONY: wheel benchmark install tools system clean

demo: install
	$(PYTHON) examples/demo.py

test: test-core test-python test-wheel

# The core alone, which needs no Python.
test-core: system
	cmake -S . -B build/core -G Ninja -DFRIT_WERROR=$(WERROR) -DFRIT_SANITIZE=$(SANITIZE) \
		-DFRIT_UNITY=$(UNITY)
	cmake --build build/core
	ctest --test-dir build/core --output-on-failure --parallel 3

test-python: test-tools
	$(PYTEST) -m "not slow"

# Whole scripts at large sizes, the examples that train, long random searches, and other drivers.
test-slow: test-tools
	$(PYTEST) -m slow

test-tools: EXTRAS := [training,dask,mpi]
test-tools: install
	@scripts/setup.sh packages openmpi-bin
	$(PIP) install pytest pytest-xdist hypothesis mako pyopencl scikit-learn scipy xarray \
		astropy h5py ipython numba opencv-python-headless pandas pillow pint scikit-image

test-wheel: wheel
	tests/install/check.sh $(PYTHON) dist/frit-*.whl

wheel: tools
	rm -f dist/frit-*.whl
	$(PIP) wheel --no-deps --wheel-dir dist $(BUILD) .

benchmark: install
	$(PYTHON) benchmarks/programs.py
	$(PYTHON) benchmarks/sweep.py
	$(PYTHON) benchmarks/functions.py
	$(PYTHON) benchmarks/patterns.py
	$(PYTHON) benchmarks/run.py
	$(PYTHON) benchmarks/launch.py
	$(PYTHON) benchmarks/eager.py
	$(PYTHON) benchmarks/products.py
	$(PYTHON) benchmarks/training.py
	$(PYTHON) benchmarks/tuning.py
	$(PYTHON) benchmarks/scaling.py
	$(PYTHON) benchmarks/startup.py

install: tools
	@echo "Building Frit; the first time takes a few minutes."
	$(PIP) install $(BUILD) --editable ".$(EXTRAS)"

tools: system
	@test -x $(VENV)/bin/pip || scripts/setup.sh venv $(VENV)
	$(PIP) install nanobind numpy scikit-build-core

system:
	@scripts/setup.sh packages

clean:
	rm -rf build dist $(VENV)
