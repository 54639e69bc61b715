"""The real GPU libraries, as producers that are still busy on a side stream and as consumers."""

import contextlib
import gc
import os
import subprocess
import sys

import numpy as np
import pytest
import scipy.ndimage
import scipy.signal

import whitecap as wc
from benchmarks.checking import arrays_in
from tests import every_function, kinds

from .libraries import DTYPES, LAYOUTS, load, sample

pytestmark = pytest.mark.skipif(kinds.gpu_problem() is not None, reason=str(kinds.gpu_problem()))
os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")
_SLOW_FILL = """
extern "C" __global__ void fill(float* x, int count, float value) {
    for (long long begun = clock64(); clock64() - begun < 100000000;) {}
    for (int i = 0; i < count; ++i) x[i] = value;
}"""
SHAPE = (8, 12)


def library(name):
    module = load({"numba": "numba.cuda", "gpumat": "cv2"}.get(name, name))
    has_gpu = {
        "torch": lambda: module.cuda.is_available(),
        "jax": lambda: module.default_backend() == "gpu",
        "numba": lambda: module.is_available(),
    }
    if not has_gpu.get(name, lambda: True)():
        pytest.skip(f"this {name} cannot use the GPU")
    return module


def slow_fill(address, count, value, stream):
    cupy = load("cupy")
    with stream:
        cupy.RawKernel(_SLOW_FILL, "fill")(
            (1,), (1,), (np.uint64(address), np.int32(count), np.float32(value))
        )


class Handle:
    def __init__(self, handle):
        self._handle = handle

    def __cuda_stream__(self):
        return 0, self._handle


@contextlib.contextmanager
def busy(name):
    """An array of the library that will be all sevens, once its side stream gets there."""
    cupy, module, count = load("cupy"), library(name), int(np.prod(SHAPE))
    side = cupy.cuda.Stream(non_blocking=True)
    if name == "cupy":
        with side:
            x = cupy.zeros(SHAPE, "f4")
            slow_fill(x.data.ptr, count, 7, side)
            yield x
    elif name == "torch":
        theirs = module.cuda.Stream()
        with module.cuda.stream(theirs):
            x = module.zeros(SHAPE, device="cuda")
            slow_fill(x.data_ptr(), count, 7, cupy.cuda.Stream.from_external(Handle(theirs.cuda_stream)))
            yield x
    elif name == "jax":
        big = module.numpy.ones((4096, 4096))
        yield module.jit(lambda a: module.numpy.minimum((a @ a @ a @ a)[: SHAPE[0], : SHAPE[1]], 7))(big)
    elif name == "numba":
        x = module.to_device(np.zeros(SHAPE, "f4"), stream=module.external_stream(side.ptr))
        slow_fill(x.__cuda_array_interface__["data"][0], count, 7, side)
        yield x
    else:
        pitched = cupy.zeros((SHAPE[0], 128), "f4")
        cupy.cuda.Device().synchronize()
        slow_fill(pitched.data.ptr, pitched.size, 7, side)
        yield module.cuda.createGpuMatFromCudaMemory(*SHAPE, module.CV_32FC1, pitched.data.ptr, 512)
    cupy.cuda.Device().synchronize()


def address(name, x):
    getters = {"jax": "unsafe_buffer_pointer", "torch": "data_ptr", "gpumat": "cudaPtr"}
    return getattr(x, getters[name])() if name in getters else x.__cuda_array_interface__["data"][0]


def read(name, x):
    """By the consumer's own means and in its own stream."""
    if name == "gpumat":
        cupy = load("cupy")
        memory = cupy.cuda.UnownedMemory(x.cudaPtr(), x.step * x.size()[1], x)
        return cupy.ndarray(x.size()[::-1], "f4", cupy.cuda.MemoryPointer(memory, 0), (x.step, 4)).get()
    readers = {"cupy": lambda: x.get(), "torch": lambda: x.cpu().numpy(), "numba": lambda: _numba_read(x)}
    return readers.get(name, lambda: np.asarray(x))()


def _numba_read(x):
    return x.copy_to_host() if x.is_c_contiguous() else load("cupy").asarray(x).get()


GPU = ["cupy", "torch", "jax", "numba", "gpumat"]


@pytest.mark.parametrize("copy", [None, True])
@pytest.mark.parametrize("to", [*GPU, "numpy"])
@pytest.mark.parametrize("source", GPU)
def test_producer_busy_on_a_side_stream(source, to, copy):
    library(to)
    for _ in range(2):  # compiling would hide a race the first time
        with busy(source) as x:
            y = wc.convert(x, to, copy=copy)
            if y is x:  # nothing was handed over, and a GpuMat names no stream to read in
                load("cupy").cuda.Device().synchronize()
            assert (read(to, y) == 7).all()
            is_view = source == to or not (
                source == "jax" or to in ("gpumat", "numpy") or (source, to) == ("gpumat", "jax")
            )
            assert to == "numpy" or (address(source, x) == address(to, y)) == (is_view and not copy)


@pytest.mark.parametrize("source", GPU)
def test_functions_wait_for_the_producer_and_return_its_kind(source):
    for _ in range(2):
        with busy(source) as x:
            y = wc.ndimage.maximum_filter(x, 3)
            assert type(y) is type(x)
            assert (read(source, y) == 7).all()


@pytest.mark.parametrize("to", ["torch", "jax", "numba", "numpy"])
@pytest.mark.parametrize("layout", [name for name in LAYOUTS if name != "swapped"])
def test_layouts_and_dtypes_outlive_a_cupy_source(layout, to):
    cupy, _ = load("cupy"), library(to)
    for dtype in DTYPES:
        expected = LAYOUTS[layout](sample(dtype))
        y = wc.convert(kinds._to_cupy(expected), to)
        litter = [cupy.full(512, 0x55, "u1") for _ in range(8)]
        np.testing.assert_array_equal(read(to, y), expected, strict=True)
        np.testing.assert_array_equal(wc.convert(y, "cupy").get(), expected, strict=True)
        del litter


@pytest.mark.parametrize("to", ["cupy", "torch", "jax", "numba"])
@pytest.mark.parametrize("layout", LAYOUTS)
def test_uploads(layout, to):
    library(to)
    for dtype in ("bool", "int64", "complex64"):
        x = LAYOUTS[layout](sample(dtype))
        np.testing.assert_array_equal(read(to, wc.convert(x, to, device="cuda")), x)


def test_freed_source_is_not_recycled_under_our_stream():
    cupy, torch = load("cupy"), library("torch")
    for _ in range(2):
        with cupy.cuda.Stream(non_blocking=True) as ours:
            scratch, view = cupy.zeros(1, "f4"), wc.convert(torch.ones(1000, device="cuda"), "cupy")
            slow_fill(scratch.data.ptr, 1, 0, ours)
            total = view.sum()
            del view
            twos = torch.full((1000,), 2.0, device="cuda")
            assert total.get() == 1000
            del twos


def test_managed_pinned_lazy_and_bfloat16():
    cupy, torch = load("cupy"), library("torch")
    managed = cupy.ndarray(2, "f4", cupy.cuda.malloc_managed(8))
    managed.fill(1)
    tensor = wc.convert(managed, "torch", copy=False)
    assert (tensor.is_cuda, tensor.tolist()) == (True, [1, 1])
    assert wc.convert(torch.zeros(2).pin_memory(), "numpy", copy=False).tolist() == [0, 0]
    assert wc.convert(torch.tensor([1 + 2j], device="cuda").conj().imag, "cupy").tolist() == [-2]
    halves = torch.tensor([1.5, -2], device="cuda", dtype=torch.bfloat16)
    assert wc.convert(wc.convert(halves, "dlpack"), "torch").data_ptr() == halves.data_ptr()
    assert wc.convert(halves, "list") == [1.5, -2]


@pytest.mark.parametrize("channels", [1, 3])
def test_region_of_a_gpumat_in_a_pitched_allocation(channels):
    cupy, cv2 = load("cupy"), load("cv2")
    values = np.random.default_rng(0).integers(0, 255, (6, 512), np.uint8)
    memory = cupy.asarray(values)
    mat = cv2.cuda.createGpuMatFromCudaMemory(
        6, 9, cv2.CV_MAKETYPE(cv2.CV_8U, channels), memory.data.ptr, 512
    )
    region, inside = mat.rowRange(1, 5).colRange(2, 8), values[1:5, 2 * channels : 8 * channels]
    pixels = inside.reshape((4, 6, channels)[: 2 + (channels > 1)])
    np.testing.assert_array_equal(wc.convert(region, "numpy"), pixels, strict=True)
    assert wc.ndimage.maximum_filter(region, 3, output=region) is region
    inside[...] = scipy.ndimage.maximum_filter(pixels, 3).reshape(4, -1)
    np.testing.assert_array_equal(memory.get(), values)


@pytest.mark.parametrize("name", every_function.NAMES)
def test_every_function_on_mapped_memory(name):
    cupy = load("cupy")

    def mapped(x):
        array = wc.memory.mapped(x.shape, x.dtype)
        array[...] = x
        return array

    found, expected = (
        [x.get() if isinstance(x, cupy.ndarray) else x for x in arrays_in(every_function.call(name, put))]
        for put in (mapped, cupy.asarray)
    )
    every_function.assert_alike(found, expected)


def test_mapped_memory_outlives_the_kernel_that_reads_it():
    cupy = load("cupy")
    for _ in range(2):
        x, scratch = wc.memory.mapped(10_000, "f4"), cupy.zeros(1, "f4")
        x[:] = 1
        with cupy.cuda.Stream(non_blocking=True) as side:
            slow_fill(scratch.data.ptr, 1, 0, side)
            y = wc.signal.upfirdn(np.float32([2]), x)
            del x
            gc.collect()
            wc.memory.mapped(10_000, "f4")[:] = 9
            assert (type(y), y.get().tolist()) == (cupy.ndarray, [2] * 10_000)


def test_full_gpu_is_survived_and_offload_needs_little_of_it():
    cupy = load("cupy")
    pool, x = cupy.get_default_memory_pool(), np.random.default_rng(0).standard_normal(10**8, np.float32)
    pool.free_all_blocks()
    pool.set_limit(pool.total_bytes() + x.nbytes * 3 // 4)
    try:
        with pytest.raises(MemoryError, match="ran out of GPU memory"):
            wc.signal.upfirdn([1.0], cupy.ones(10**6), 1000)
        with wc.offload():
            found = wc.signal.resample_poly(x, 2, 3)
    finally:
        pool.set_limit(0)
    np.testing.assert_allclose(found, scipy.signal.resample_poly(x, 2, 3), atol=1e-5)


def test_shared_pool():
    library("torch")
    code = """
import cupy, torch, whitecap as wc
from whitecap._interop.shared_pool import cached_bytes
torch.empty(10**8, dtype=torch.uint8, device='cuda')
print(cached_bytes(0))
wc.memory.share_pool_with_torch()
print(cached_bytes(0) >= 10**8)
with cupy.cuda.Stream():
    y = wc.signal.upfirdn([2.0], cupy.ones(10**6))
    print(torch.cuda.memory_allocated() >= y.nbytes, float(y.sum()), cupy.empty(0).size)
del y
print(torch.cuda.memory_allocated() < 10**6)
"""
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True)
    assert done.stdout.split() == ["0", "True", "True", "2000000.0", "0", "True"]
