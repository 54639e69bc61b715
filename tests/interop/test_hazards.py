"""What goes wrong with a bare `from_dlpack`, on the host."""

import array
import collections
import ctypes
import subprocess
import sys
import threading

import numpy as np
import pytest

import whitecap as wc
from whitecap._interop import gpu
from whitecap._interop.exchange import capsules

from .libraries import BIG, load, placed, sample


@pytest.mark.parametrize("to", ["numpy", "jax", "list", "dlpack"])
def test_lazy_conj_and_neg_bits_are_applied(to):
    torch = load("torch")
    conjugate = torch.tensor([1 + 2j], requires_grad=True).conj()
    assert wc.convert(wc.convert(conjugate, to), "list") == [1 - 2j]
    assert wc.convert(wc.convert(conjugate.imag, to), "list") == [-2]
    with pytest.raises(ValueError, match="lazy conjugate"):
        wc.convert(conjugate.imag, to, copy=False)


def test_tensor_to_tensor_keeps_its_gradient():
    x = load("torch").ones(2, requires_grad=True)
    assert wc.convert(x, "torch") is x
    wc.convert(x, "torch", device="cpu", copy=True).sum().backward()
    assert x.grad.tolist() == [1, 1]


@pytest.mark.parametrize("version", [None, (1, 0)])
def test_capsule_is_good_for_one_use(version):
    capsule = np.array([1, 2]).__dlpack__(max_version=version)
    assert wc.convert(capsule, "list") == [1, 2]
    with pytest.raises(ValueError, match="used before"):
        wc.convert(capsule, "list")


def test_bad_target_leaves_a_capsule_unused():
    capsule = np.array([1, 2]).__dlpack__()
    with pytest.raises(ValueError, match="names are"):
        wc.convert(capsule, "nympy")
    assert wc.convert(capsule, "list") == [1, 2]


def test_unknown_major_version_is_released_unread():
    x = np.ones(2)
    before, capsule = sys.getrefcount(x), x.__dlpack__(max_version=(1, 0))
    capsules._contents(capsule).major = 2
    with pytest.raises(ValueError, match="version 2"):
        wc.convert(capsule, "numpy")
    assert sys.getrefcount(x) == before


def test_byte_offset_and_missing_strides():
    capsule = np.arange(8).reshape(4, 2).__dlpack__()
    tensor = capsules._contents(capsule).tensor
    tensor.byte_offset, tensor.shape[0], tensor.strides = 16, 3, ctypes.POINTER(ctypes.c_int64)()
    assert wc.convert(capsule, "list") == [[2, 3], [4, 5], [6, 7]]


@pytest.mark.parametrize(("device_type", "is_host"), [(3, True), (11, True), (8, False), (10, False)])
def test_pinned_counts_as_the_host_and_other_devices_are_named(device_type, is_host):
    capsule = np.zeros(2).__dlpack__()
    capsules._contents(capsule).tensor.device_type = device_type
    if is_host:
        assert wc.convert(capsule, "torch", copy=False).tolist() == [0, 0]
    else:
        with pytest.raises(ValueError, match=f"device type {device_type}"):
            wc.convert(capsule, "numpy")


def test_dlpack_result_serves_many_consumers():
    x = sample("float32")
    y = wc.convert(x, "dlpack")
    load("torch").from_dlpack(y)[0, 0] = 7
    np.from_dlpack(y, copy=True)[0, 1] = 8
    assert np.from_dlpack(y)[0, :2].tolist() == x[0, :2].tolist() == [7, 2]


def test_read_only_file_survives_a_write_through_torch(tmp_path):
    np.ones(4).tofile(tmp_path / "ones")
    x = np.memmap(tmp_path / "ones", float, "r")
    wc.convert(x, "torch").zero_()
    assert x.tolist() == [1] * 4
    with pytest.raises(ValueError, match="read-only"):
        wc.convert(x, "torch", copy=False)


def test_64_bits_reach_jax_without_switching_them_on():
    jax = load("jax")
    assert wc.convert([BIG], "jax").tolist() == [BIG]
    assert jax.numpy.ones(1).dtype == np.float32


@pytest.mark.parametrize("name", ["bfloat16", "float8_e4m3fn", "float8_e5m2"])
@pytest.mark.parametrize("by_way_of", ["numpy", "jax", "dlpack", "capsule"])
def test_types_that_numpy_lacks(name, by_way_of):
    torch = load("torch")
    x = torch.tensor([[1.5, -2], [0.25, 48]]).to(getattr(torch, name)).T
    back = wc.convert(wc.convert(x, by_way_of), "torch")
    assert back.dtype == x.dtype
    assert wc.convert(back, "list") == [[1.5, 0.25], [-2, 48]]


def test_true_of_255_counts_as_one():
    image = load("PIL.Image").new("1", (2, 1), 255)
    for x in (image, np.asarray(image)):
        assert wc.convert(x, "torch").view(load("torch").uint8).tolist() == [[1, 1]]


def test_palette_gives_colours_and_big_endian_gives_numbers():
    images = load("PIL.Image")
    image = images.new("P", (1, 1), 1)
    image.putpalette([0, 0, 0, 10, 20, 30])
    assert wc.convert(image, "list") == [[[10, 20, 30]]]
    assert wc.convert(images.frombytes("I;16B", (1, 1), b"\x01\x02"), "torch").tolist() == [[258]]


@pytest.mark.parametrize(("bands", "mode"), [(1, "L"), (2, "LA"), (3, "RGB"), (4, "RGBA")])
def test_pil_modes_and_no_write_through_a_shared_image(bands, mode):
    load("PIL.Image")
    x = sample("uint8", (2, 3, bands))
    image = wc.convert(x, "pil")
    assert (image.mode, image.size, image.tobytes()) == (mode, (3, 2), x.tobytes())
    image.putpixel((0, 0), 0)
    assert x[0, 0, 0] == 1


def test_buffers_scalars_and_array_likes():
    numbers = array.array("h", [1, 2])
    wc.convert(numbers, "torch", copy=False)[0] = 5
    assert numbers.tolist() == [5, 2]
    assert wc.convert(b"\x01\x02", "torch").tolist() == wc.convert(bytearray([1, 2]), "list") == [1, 2]
    assert wc.convert(np.float32(2), "torch").dtype == load("torch").float32
    assert wc.convert(range(2), "numpy").tolist() == wc.convert((0, 1), "torch").tolist() == [0, 1]
    assert wc.convert(load("pyarrow").chunked_array([[1], [2]]), "list") == [1, 2]
    assert wc.convert(load("pyarrow").array([1, 2, 3])[1:], "numpy", copy=False).tolist() == [2, 3]


def test_types_and_arrays_as_targets():
    torch, jax, x = load("torch"), load("jax"), placed(np.ones(2, "f4"))
    for cls, example in ((torch.Tensor, torch.zeros(1)), (jax.Array, jax.numpy.zeros(1)), (list, [0])):
        assert isinstance(wc.convert(x, cls), cls)
        assert isinstance(wc.convert(x, example), cls)
    hsv = load("PIL.Image").new("HSV", (1, 1))
    assert wc.convert(sample("uint8", (2, 2, 3)), hsv).mode == "HSV"


def test_classes_of_the_same_name_are_told_apart():
    tvm = load("tvm_ffi")
    namesake = type(
        "Tensor", (), {"__dlpack__": np.ones(2).__dlpack__, "__dlpack_device__": lambda _: (1, 0)}
    )
    assert type(wc.convert(namesake(), tvm.Tensor)) is tvm.Tensor


REFUSALS = {
    "masked": (lambda: wc.convert(np.ma.masked_less([1, 2], 2), "torch"), TypeError, "mask"),
    "nulls": (lambda: wc.convert(load("pyarrow").array([1, None]), "numpy"), TypeError, "nulls"),
    "tracer": (lambda: load("jax").jit(lambda x: wc.convert(x, "numpy"))(1.0), TypeError, "tracer"),
    "key": (lambda: wc.convert(load("jax").random.key(0), "numpy"), TypeError, "key_data"),
    "dask": (lambda: wc.convert(load("dask.array").ones(2), "numpy"), TypeError, "compute"),
    "sparse": (lambda: wc.convert(load("torch").eye(2).to_sparse(), "numpy"), TypeError, "sparse"),
    "meta": (lambda: wc.convert(load("torch").ones(2, device="meta"), "numpy"), ValueError, "meta"),
    "text": (lambda: wc.convert("12", "numpy"), TypeError, "str that holds no array"),
    "none": (lambda: wc.convert(None, "torch"), TypeError, "NoneType"),
    "dates": (lambda: wc.convert(np.zeros(1, "M8[s]"), "torch"), TypeError, "datetime64"),
    "narrow": (lambda: wc.convert(np.ones((2, 2)), "pil"), TypeError, "no mode for float64"),
    "complex": (lambda: wc.convert([1j], load("onnxruntime").OrtValue), TypeError, "refused.*complex128"),
    "list": (lambda: wc.convert([1], "numpy", copy=False), ValueError, "no memory to share"),
    "class": (lambda: wc.convert([1], dict), TypeError, "to must be"),
    "device": (lambda: wc.convert([1], "torch", device="gpu0"), ValueError, "choices are"),
    "place": (lambda: wc.convert([1], "numpy", device="cuda"), ValueError, "NumPy cannot hold"),
    "copy": (lambda: wc.convert([1], "numpy", copy="no"), TypeError, "copy must be"),
}


@pytest.mark.parametrize(("call", "error", "cause"), REFUSALS.values(), ids=REFUSALS)
def test_refusal_names_the_cause(call, error, cause):
    with pytest.raises(error, match=cause):
        call()


def test_without_a_gpu_the_error_says_why_and_page_locked_memory_is_ordinary(monkeypatch):
    monkeypatch.setattr(gpu, "problem", lambda: "no driver was found")
    for call in (lambda: wc.convert([1], "cupy"), wc.memory.share_pool_with_torch):
        with pytest.raises(RuntimeError, match="needs a GPU, but no driver"):
            call()
    for x in (wc.memory.pinned(3, "f4"), wc.memory.mapped((3,), "f4")):
        assert (type(x), x.shape, x.dtype) == (np.ndarray, (3,), np.float32)


def test_convert_many_keeps_the_structure():
    torch, pair = load("torch"), collections.namedtuple("Pair", "boxes masks")
    outputs = (
        pair(torch.ones(2), None),
        [collections.OrderedDict(a=torch.ones(1), name="cat", n=3)],
        [[1, 2]],
        [],
    )
    found = wc.convert_many(outputs, "numpy")
    assert type(found[0]) is pair
    assert (type(found[0].boxes), found[0].masks) == (np.ndarray, None)
    assert type(found[1][0]) is collections.OrderedDict
    assert [type(value) for value in found[1][0].values()] == [np.ndarray, str, int]
    assert (found[2].shape, found[3]) == ((1, 2), [])
    assert type(outputs[1][0]["a"]) is torch.Tensor
    assert [x.tolist() for x in wc.convert_many([[1, 2], [3]], "torch")] == [[1, 2], [3]]
    assert wc.convert_many(None, "torch") is None


def test_views_may_die_on_other_threads():
    torch, x = load("torch"), np.ones(4)
    before = sys.getrefcount(x)
    views = [wc.convert(wc.convert(x, "torch"), "numpy") for _ in range(64)]
    threads = [threading.Thread(target=lambda: [views.pop() for _ in range(16)]) for _ in range(4)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert sys.getrefcount(x) == before
    assert torch.is_tensor(wc.convert(x, "torch"))


def test_no_library_is_imported_until_it_is_met_and_live_views_let_python_exit():
    code = """
import sys, whitecap as wc
keep = wc.convert(wc.convert(wc.convert([1.0], "capsule"), "dlpack"), "numpy")
print(sorted({"cupy", "torch", "jax", "cv2", "PIL", "numba", "scipy", "pyarrow"} & set(sys.modules)))
"""
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True)
    assert (done.stdout, done.stderr) == ("[]\n", "")
