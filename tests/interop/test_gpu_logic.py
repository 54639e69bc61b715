"""Streams, pitches and lifetimes over the stand-in for CuPy. `test_on_a_gpu.py` has the real libraries."""

import importlib
import sys
import types
import weakref

import numpy as np
import pytest
import scipy.ndimage

import whitecap as wc
from tests.emulator import EmulatedArray
from whitecap._interop.exchange import capsules, kinds

from .libraries import LAYOUTS, load, sample

SIDE = 7  # a stream


class CudaArray:
    def __init__(self, memory, **fields):
        self.memory = memory
        self.__cuda_array_interface__ = memory.__array_interface__ | fields


class DLPackArray:
    """A producer that keeps DLPack's rule for streams."""

    def __init__(self, memory, standin):
        self.memory, self._standin = memory, standin

    def __dlpack_device__(self):
        return 2, 0

    def __dlpack__(self, stream=None):
        self._standin.later(stream, lambda: self._standin.drain(SIDE))
        return capsule_on_gpu(self.memory)


def capsule_on_gpu(memory):
    capsule = memory.__dlpack__()
    capsules._contents(capsule).tensor.device_type = 2
    return capsule


def gpumat_over(memory):
    cv2 = load("cv2")
    code = cv2.CV_MAKETYPE(cv2.CV_8U, memory.shape[2] if memory.ndim == 3 else 1)
    return cv2.cuda.createGpuMatFromCudaMemory(*memory.shape[:2], code, memory.ctypes.data, memory.strides[0])


PRODUCERS = {
    "interface with a stream": lambda memory, standin: CudaArray(memory, stream=SIDE),
    "interface without one": lambda memory, standin: CudaArray(memory),
    "dlpack": DLPackArray,
    "capsule": lambda memory, standin: capsule_on_gpu(memory),
    "gpumat": lambda memory, standin: gpumat_over(memory),
}
producers = pytest.mark.parametrize("produce", PRODUCERS.values(), ids=PRODUCERS)


@producers
@pytest.mark.parametrize("to", ["numpy", "cupy", "dlpack", "capsule", "gpumat", "list"])
@pytest.mark.parametrize("copy", [None, True])
def test_slow_fill_on_a_side_stream_is_waited_for(standin, produce, to, copy):
    memory = np.zeros((2, 3), np.uint8)
    standin.later(SIDE, lambda: memory.fill(7))
    with standin.using(9):
        assert wc.convert(wc.convert(produce(memory, standin), to, copy=copy), "list") == [[7] * 3] * 2


@producers
def test_lent_memory_is_not_let_go_while_our_stream_has_work(standin, produce):
    memory, done = np.ones((2, 3), np.uint8), []
    view = wc.convert(produce(memory, standin), "cupy", copy=False)
    assert view.ctypes.data == memory.ctypes.data
    standin.later(standin.stream, lambda: done.append(True))
    del view
    assert done


def test_one_stream_never_waits_for_the_whole_gpu(standin):
    exported = wc.convert(standin.array([1.0]), "dlpack")
    exported.__dlpack__(stream=1)
    assert standin.waits_for_all == 0


def test_consumer_stream_waits_for_ours(standin):
    x = standin.array(np.zeros(2))
    standin.later(standin.stream, lambda: x.fill(7))
    capsule = wc.convert(x, "dlpack").__dlpack__(stream=SIDE)
    standin.drain(SIDE)
    assert x.tolist() == [7, 7]
    assert capsules._contents(capsule).tensor.device_type == 2


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("dtype", ["bool", "int16", "complex128"])
def test_every_layout_goes_up_and_down(standin, layout, dtype):
    x = LAYOUTS[layout](sample(dtype))
    there = wc.convert(x, "cupy")
    assert type(there) is EmulatedArray
    np.testing.assert_array_equal(wc.convert(there, "torch", device="cpu").numpy(), x)
    if layout != "swapped":
        back = wc.convert(wc.convert(CudaArray(x), "dlpack"), "numpy")
        np.testing.assert_array_equal(back, x, strict=True)


def test_copy_stays_ones_when_a_pinned_source_is_refilled(standin):
    x = wc.memory.pinned(4)
    x[:] = 1
    there = wc.convert(x, "cupy")
    x[:] = 2
    assert wc.convert(there, "list") == [1] * 4


def test_read_only_gpu_memory_is_copied_and_masks_are_refused(standin):
    memory = np.ones(2)
    x = CudaArray(memory, data=(memory.ctypes.data, True))
    assert wc.convert(x, "cupy").ctypes.data != memory.ctypes.data
    with pytest.raises(ValueError, match="cannot be filled"):
        wc.ndimage.laplace(CudaArray(memory), output=x)
    with pytest.raises(TypeError, match="mask"):
        wc.convert(CudaArray(memory, mask=x), "cupy")


@pytest.mark.parametrize("channels", [(), (3,)])
def test_pitched_region_is_read_and_filled(standin, channels):
    memory = np.random.default_rng(0).integers(0, 255, (6, 64, *channels), np.uint8)
    before = memory.copy()
    region = gpumat_over(memory[:, :9]).rowRange(1, 5).colRange(2, 8)
    np.testing.assert_array_equal(wc.convert(region, "numpy"), before[1:5, 2:8], strict=True)

    expected = scipy.ndimage.maximum_filter(before[1:5, 2:8], 3)
    made = wc.ndimage.maximum_filter(region, 3)
    assert type(made) is type(region)
    np.testing.assert_array_equal(wc.convert(made, "numpy"), expected, strict=True)
    assert wc.ndimage.maximum_filter(region, 3, output=region) is region
    before[1:5, 2:8] = expected
    np.testing.assert_array_equal(memory, before)


@pytest.mark.parametrize("shape", [(2, 3), (2, 3, 1), (2, 3, 3)])
@pytest.mark.parametrize("is_uploaded", [False, True])
def test_gpumat_that_opencv_allocates_is_filled_row_by_row(standin, monkeypatch, shape, is_uploaded):
    cv2, x = load("cv2"), sample("uint8", shape)
    memory = np.zeros((2, 512, *shape[2:]), np.uint8)
    mat = gpumat_over(memory[:, :3])
    monkeypatch.setattr(cv2.cuda, "getCudaEnabledDeviceCount", lambda: 1)
    monkeypatch.setattr(cv2.cuda, "GpuMat", lambda rows, columns, code: mat if code == mat.type() else None)
    assert wc.convert(standin.array(x) if is_uploaded else x, "gpumat") is mat
    np.testing.assert_array_equal(memory[:, :3], x)
    assert not memory[:, 3:].any()


def test_gpumat_that_only_wraps_keeps_its_memory_and_later_lets_go(standin):
    load("cv2")
    held = importlib.import_module(f"{kinds.__name__}.gpumat")._held
    mats = [wc.convert(np.full((2, 2), n, "f4"), "gpumat") for n in range(5)]
    assert [wc.convert(mat, "list")[1][1] for mat in mats] == list(range(5))
    del mats
    wc.convert(np.ones((2, 2)), "gpumat")
    assert len(held._pairs) == 1
    with pytest.raises(ValueError, match="cannot keep"):
        wc.convert(standin.array([[1.0]]), "gpumat", copy=False)
    with pytest.raises(TypeError, match=r"shape \(3,\)"):
        wc.convert(np.ones(3), "gpumat")


def test_pycuda_through_its_protocol(standin, monkeypatch):
    class GPUArray:
        def __init__(self, shape, dtype, base=None, gpudata=0):
            self.base = base
            self.__cuda_array_interface__ = {"shape": shape, "typestr": dtype.str, "data": (gpudata, False)}

    GPUArray.__module__ = "pycuda.gpuarray"
    space = types.SimpleNamespace
    primary = space(get_device=lambda: space(retain_primary_context=lambda: primary))
    contexts = [primary]
    driver = space(Context=space(get_current=lambda: contexts[-1]))
    monkeypatch.setitem(sys.modules, "pycuda", space(driver=driver, gpuarray=space(GPUArray=GPUArray)))
    monkeypatch.setattr(kinds, "kind_named", kinds.kind_named.__wrapped__)
    monkeypatch.setitem(sys.modules, f"{kinds.__name__}.pycuda", None)
    del sys.modules[f"{kinds.__name__}.pycuda"]

    x = standin.array(np.arange(3.0))
    alive, theirs = weakref.ref(x), wc.convert(x, GPUArray, copy=False)
    del x
    assert alive() is not None
    assert wc.convert(wc.signal.upfirdn([2.0], theirs), "list") == [0, 2, 4]
    contexts.append(space(get_device=primary.get_device, handle=2))
    with pytest.raises(RuntimeError, match="autoprimaryctx"):
        wc.convert(theirs, "cupy")


def test_mapped_array_is_gpu_data_and_its_copies_are_not(standin):
    x = wc.memory.mapped((2, 4), "f8")
    x[...] = 1
    y = wc.signal.upfirdn([2.0], x[1, ::-1])
    assert (type(y), y.tolist(), standin.uploaded) == (EmulatedArray, [2] * 4, 0)
    assert wc.convert(x, "cupy", copy=False).ctypes.data == wc.convert(x, "torch").data_ptr() == x.ctypes.data
    for host in (x + 1, x.copy(), np.asarray(x), wc.memory.pinned(4)):
        assert not hasattr(host, "__cuda_array_interface__")
        assert type(wc.signal.upfirdn([2.0], host)) is np.ndarray
    x += 1
    assert hasattr(x, "__cuda_array_interface__")


def test_mapped_memory_outlives_queued_work(standin):
    x, seen = wc.memory.mapped(4, "u1"), []
    x[:] = 3
    memory = standin.locked[x.ctypes.data]
    wc.signal.upfirdn([2.0], x)
    standin.later(SIDE, lambda: seen.extend(memory.tolist()))
    del x
    assert (seen, standin.locked) == ([3] * 4, {})


def test_full_gpu_gives_advice_and_the_next_call_works(standin):
    x, standin.largest_array = standin.array(np.ones(100)), 1000
    with pytest.raises(MemoryError, match="offload"):
        wc.signal.upfirdn([1.0], x, 8)
    assert wc.signal.upfirdn([1.0], x).shape == (100,)
