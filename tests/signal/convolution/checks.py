import scipy.signal

from tests import kinds
from tests.oracle import assert_same
from whitecap import signal

IN_MEMORY = ("numpy", "emulated", "cupy", "torch", "torch_cuda")
in_memory = kinds.on(*IN_MEMORY)
MODES = ("full", "same", "valid")


def assert_equal_or_close(actual, expected):
    if expected.dtype.kind in "fc":
        assert_same(actual, expected)
    else:
        assert (actual.dtype, actual.shape) == (expected.dtype, expected.shape)
        assert (actual == expected).all()


def check(kind, name, x, *args, **kwargs):
    expected = getattr(scipy.signal, name)(x, *args, **kwargs)
    assert_equal_or_close(kind.call(getattr(signal, name), x, *args, **kwargs), expected)
