"""What cannot run says so briefly, with the user's line, in the same words on each device."""

import importlib
import sys

import numpy as np
import pytest

from tests.kinds import on
from whitecap import kernel

LARGE, SETTINGS = np.zeros(1 << 20), {"gain": 2}


def sorts(x):
    return np.sort(x)[0]  # here


def multiplies_arrays(x):
    total = x[0]
    return total + (x * 2).sum()  # here


def raises(x):
    if x < 0:
        raise ValueError  # here
    return x


def recurses(x):
    return recurses(x - 1) if x else 0  # here


def adds_text(x):
    return x + "1"  # here


def calls_a_bad_helper(x):
    return adds_text(x) + 1


def sizes_at_run_time(x):
    return np.zeros(int(x))[0]  # here


def reads_a_large_global(x):
    return LARGE[int(x)]  # here


def reads_a_dict(x):
    return SETTINGS["gain"]  # here


def misspells(x):
    return np.sine(x)  # here


def copies(x):
    return x.copy()[0]  # here


def forgets_to_return(x):  # here
    x + 1


def scratch():  # here
    return np.zeros(2), 1


def keeps_a_helpers_array(x):
    return scratch()[0][0]


@on("numpy", "emulated", "cupy")
@pytest.mark.parametrize(
    ("function", "reason"),
    [
        (sorts, "np.sort is not among the functions"),
        (multiplies_arrays, "whole-array arithmetic"),
        (raises, "cannot raise or assert"),
        (recurses, "cannot recurse"),
        (calls_a_bad_helper, r"there is no add\(float64, "),
        (sizes_at_run_time, "shape of a local array"),
        (reads_a_large_global, "LARGE has over .* pass it as an argument"),
        (reads_a_dict, "SETTINGS is a dict"),
        (misspells, "np.sine is not defined"),
        (copies, r"there is no \.copy\(\)"),
        (forgets_to_return, r"forgets_to_return\[shape\]"),
        (keeps_a_helpers_array, "cannot return an array"),
    ],
)
def test_code_that_cannot_compile(kind, function, reason):
    with pytest.raises(
        TypeError, match=f"kernel {function.__name__} cannot be compiled: .*{reason}"
    ) as caught:
        kernel(function)(kind.wrap(np.ones(3)))
    _, place, line = str(caught.value).splitlines()
    assert __file__ in place
    assert line.endswith("# here")


add = kernel(lambda x, y: x + y)


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda: kernel(np.sin), TypeError, "def or lambda"),
        (lambda: add(1), TypeError, "missing a required argument: 'y'"),
        (lambda: add[2](1, 2), TypeError, "supplies the first 1"),
        (lambda: add[2.5], TypeError, "an integer or a shape"),
        (lambda: add[3, -1], ValueError, r"\(3, -1\)"),
        (lambda: add(np.ones(2), np.ones(3)), ValueError, r"x has \(2,\), y has \(3,\)"),
        (lambda: add(1, 2**64), OverflowError, "64 bits"),
        (lambda: add(1, "2"), TypeError, "y must hold numbers"),
        (lambda: add(1, np.sin), TypeError, "y is a function"),
        (lambda: add(np.ma.ones(2), 1), TypeError, "masked array"),
        (lambda: kernel(lambda *x: 0)(1), TypeError, r"\*args"),
        (
            lambda: kernel(lambda i, x: kernel.atomic_add(x, i, 0.5))[1](np.ones(1, int)),
            TypeError,
            "cannot add",
        ),
        (
            lambda: kernel(lambda i, x: kernel.atomic_add(x, i, 1))[1](np.ones(1, "u1")),
            TypeError,
            "32- or 64-bit",
        ),
    ],
)
def test_bad_calls(call, error, message):
    with pytest.raises(error, match=message):
        call()


def test_a_missing_numba_cuda_names_its_remedy(monkeypatch):
    monkeypatch.setitem(sys.modules, "numba_cuda", None)
    monkeypatch.delitem(sys.modules, "whitecap._kernel.ptx", raising=False)
    with pytest.raises(ModuleNotFoundError, match=r"needs numba-cuda on a GPU; run `pip install"):
        importlib.import_module("whitecap._kernel.ptx")
