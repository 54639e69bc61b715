PYTHON ?= python3
BIN := .venv/bin
# cuda12 or cuda13 if there is an NVIDIA driver; otherwise empty.
CUDA_EXTRA := $(shell $(PYTHON) -I src/whitecap/_interop/probe.py)
TORCH ?= torch==2.13.0

.PHONY: demo test test-long test-install lint bench sanitize soapy

demo: .venv/installed-$(CUDA_EXTRA)
	$(BIN)/whitecap demo

test: .venv/installed-for-tests-$(CUDA_EXTRA) soapy
	$(BIN)/pytest -q -n auto --maxprocesses 8

# The exchange of arrays with two more libraries, which take over 2 GB. Open3D needs libusb and libGL.
test-long: .venv/installed-for-tests-$(CUDA_EXTRA)
	$(BIN)/pip install --quiet tensorflow-cpu open3d-cpu
	$(BIN)/pytest -q tests/interop

test-install:
	PYTHON=$(PYTHON) tests/installing.sh

lint: .venv/installed-for-tests-$(CUDA_EXTRA)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

bench: .venv/installed-for-tests-$(CUDA_EXTRA)
	$(BIN)/pip install --quiet --editable ".[bench]"
	$(BIN)/python -m benchmarks $(ARGS)

# Needs a GPU and the CUDA toolkit. TOOL may also be racecheck, initcheck or synccheck.
TOOL ?= memcheck
sanitize: .venv/installed-for-tests-$(CUDA_EXTRA)
	compute-sanitizer --tool $(TOOL) --error-exitcode 1 $(BIN)/python -m pytest -q -p tests.cuda.no_pool \
		-k "cupy and not dask and not billion and not stream" tests/cuda/test_tiles.py tests/cuda/test_lag_products.py \
		tests/radar tests/fuse/test_cuda_loops.py tests/learning/test_image_kernels.py \
		$(dir $(wildcard tests/signal/*/__init__.py tests/ndimage/*/__init__.py))

# pip has no SoapySDR, so .venv borrows Debian's binding if that is installed. Without it, its tests skip.
SOAPY := $(wildcard $(addprefix /usr/lib/python3/dist-packages/,SoapySDR.py _SoapySDR*.so))
soapy: | $(BIN)/pip
ifneq ($(SOAPY),)
	$(BIN)/python -c "import SoapySDR" 2>/dev/null || \
		ln -sf $(SOAPY) "$$($(BIN)/python -c 'import site; print(site.getsitepackages()[0])')"
endif

$(BIN)/pip:
	$(PYTHON) -m venv .venv

.venv/installed-$(CUDA_EXTRA): pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --editable ".$(if $(CUDA_EXTRA),[$(CUDA_EXTRA)])"
	touch $@

# The tests compile every kernel with NVRTC, so they take a CUDA extra even without a driver.
# CUDA has no packages for macOS, where those tests skip.
TEST_CUDA := $(or $(CUDA_EXTRA),$(if $(filter Linux,$(shell uname -s)),cuda13))

.venv/installed-for-tests-$(CUDA_EXTRA): pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet "$(TORCH)"
	$(BIN)/pip install --quiet --editable ".[test$(TEST_CUDA:%=,%)]"
	touch $@
