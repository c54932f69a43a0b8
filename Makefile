# `make demo` and `make test` do all the set-up that they need.

VENV := .venv
PYTHON := $(VENV)/bin/python
PIP := $(PYTHON) -m pip --disable-pip-version-check --quiet
RUN_PYTEST := -m pytest --quiet --numprocesses auto --maxprocesses 8 --dist worksteal
PYTEST := $(PYTHON) $(RUN_PYTEST)
# The quick tests that depend most on the versions of Python and NumPy.
VERSION_TESTS := $(patsubst %,tests/python/test_%.py,small_work placement fallback front checkpoints) \
	"tests/python/test_scripts.py::test_every_case_gives_numpys_answer[with_numpy-12-auto]"
WERROR ?= OFF
SANITIZE ?=
UNITY ?= ON
NEWEST_PYTHON := 3.15
WHEEL_PYTHON ?= $(shell $(PYTHON) -c 'import sysconfig; print(sysconfig.get_python_version())')
# The editable installation and the local wheel share one incremental build.
BUILD := --no-build-isolation --config-settings=build-dir=build/python \
	--config-settings=cmake.define.FRIT_WERROR=$(WERROR) \
	--config-settings=cmake.define.FRIT_UNITY=$(UNITY)

.PHONY: demo test test-core test-python test-wheel test-slow test-tools
.PHONY: test-oldest test-clang test-newest test-torch test-windows test-arm
.PHONY: wheel local-wheel benchmark install tools system clean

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
		astropy h5py ipython numba opencv-python-headless pandas ml_dtypes pillow pint scikit-image

test-wheel: local-wheel
	tests/install/check.sh $(PYTHON) build/frit-*.whl

# The oldest version of each requirement. That of mpi4py is compiled, and needs MPI's headers.
test-oldest: local-wheel
	@scripts/setup.sh packages openmpi-bin libopenmpi-dev
	$(PYTHON) tests/install/oldest.py >build/oldest.txt
	CFLAGS=-O0 tests/install/extras.sh build/oldest $(PYTHON) build/frit-*.whl -r build/oldest.txt
	build/oldest/bin/python $(RUN_PYTEST) $(VERSION_TESTS) tests/python/test_dask.py \
		tests/python/test_mpi.py tests/python/test_training.py::test_the_mnist_example

# The newest Clang, with the oldest build tools and VkFFT 1.3.
test-clang: test-oldest
	tests/install/clang.sh build/oldest/bin/python

# The portable wheel, from the newest GCC, for the newest Python and with the newest packages.
test-newest: system
	scripts/wheel.sh $(NEWEST_PYTHON) --config-settings=cmake.define.FRIT_WERROR=$(WERROR)
	tests/install/extras.sh build/newest build/wheel-$(NEWEST_PYTHON)/tools/bin/python dist/frit-*.whl
	build/newest/bin/python $(RUN_PYTEST) $(VERSION_TESTS) tests/python/test_fourier.py::test_lengths

# The device for PyTorch, with the oldest version that it allows and with a recent one.
test-torch: local-wheel
	tests/install/torch.sh $(PYTHON) 2.10 -m "not slow"
	tests/install/torch.sh $(PYTHON) 2.13

# The core's tests, cross-compiled, under Wine and under QEMU.
test-windows test-arm: test-%: system
	tests/systems/$*.sh

wheel: tools
	scripts/wheel.sh $(WHEEL_PYTHON)

local-wheel: tools
	rm -f build/frit-*.whl
	$(PIP) wheel --no-deps --wheel-dir build $(BUILD) .

benchmark: install
	$(PYTHON) benchmarks/programs.py
	$(PYTHON) benchmarks/sweep.py
	$(PYTHON) benchmarks/functions.py
	$(PYTHON) benchmarks/patterns.py
	$(PYTHON) benchmarks/matrices.py
	$(PYTHON) benchmarks/scientific.py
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
