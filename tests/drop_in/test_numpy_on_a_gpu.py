"""`gpu_cases`, on a strict stand-in for CuPy and on a real GPU; and what CuPy's signatures alone can show."""

import inspect
import json
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from tests import kinds
from tests.drop_in import gpu_cases
from tests.processes import python
from whitecap._core.settings import cpu_threads


def outcomes(cupy):
    """A real CuPy spends its time compiling, so there the cases are shared among processes."""
    shares = min(cpu_threads(), 12) if cupy == "real" else 1
    with ThreadPoolExecutor(shares) as pool:
        runs = list(
            pool.map(lambda share: python("-m", gpu_cases.__name__, cupy, share, shares), range(shares))
        )
    lines = (line for run in runs for line in run.stdout.splitlines() if line.startswith("["))
    return dict(map(json.loads, lines)), "".join(run.stderr[-2000:] for run in runs if run.returncode)


@pytest.mark.parametrize("cupy", ["strict", "real"])
def test_every_case(cupy):
    """As one test, so that parallel workers do not each run all the cases."""
    if cupy == "real" and kinds.gpu_problem():
        pytest.skip(kinds.gpu_problem())
    failures, crashes = outcomes(cupy)
    in_order = sorted if cupy == "real" else list  # a real GPU's cases are shared among processes
    assert (crashes, in_order(failures)) == ("", in_order(gpu_cases.cases(is_real=cupy == "real")))
    assert {case: failure for case, failure in failures.items() if failure not in (None, "skipped")} == {}


@pytest.mark.parametrize(
    ("name", "args", "kwargs", "wanted"),
    [
        ("argmax", (1, 0, 2), {}, {"a": 1, "axis": 0, "out": 2}),
        ("flip", (), {"m": 1, "axis": 0}, {"a": 1, "axis": 0}),
        ("reshape", (1,), {"shape": [2]}, {"a": 1, "newshape": [2]}),
        ("asarray", (1,), {"like": None}, {"a": 1}),
        (
            "histogram2d",
            (1, 2, 3, None, True),
            {},
            {"x": 1, "y": 2, "bins": 3, "range": None, "density": True},
        ),
        ("zeros", (np.array([2, 3]),), {}, {"shape": [2, 3]}),
    ],
)
def test_arguments_reach_the_parameters_that_cupy_has_for_them(name, args, kwargs, wanted):
    cupys = getattr(pytest.importorskip("cupy"), name)
    from whitecap.numpy._gpu.parameters import Parameters

    args, kwargs = Parameters.of(getattr(np, name), cupys).for_cupy(args, kwargs, uploads_numbers=False)
    assert inspect.signature(cupys).bind(*args, **kwargs).arguments == wanted


def test_every_name_has_a_counterpart_over_the_real_cupy():
    pytest.importorskip("cupy")
    from whitecap.numpy._gpu.namespace import counterpart

    for module in (np, np.fft, np.linalg, np.random):
        for name in module.__all__:
            theirs = getattr(module, name)
            assert callable(counterpart(module.__name__, name, theirs)) == callable(theirs)


def test_views_of_the_real_cupys_arrays_keep_their_class():
    """Views need no GPU, so the memory is an address that is never read."""
    cupy = pytest.importorskip("cupy")
    from whitecap.numpy._gpu.array import GpuArray, plain
    from whitecap.numpy._gpu.transfers import adopted

    memory = cupy.cuda.MemoryPointer(cupy.cuda.UnownedMemory(4096, 96, None, 0), 0)
    x = adopted(cupy.ndarray((3, 4), "f8", memory))
    views = x[1:], x[..., 0, 0], x.T, x.reshape(12), x.view("i4"), x.real, next(iter(x)), np.swapaxes(x, 0, 1)
    assert [type(view) for view in views] == [GpuArray] * len(views)
    assert [view.shape for view in views] == [(2, 4), (), (4, 3), (12,), (3, 8), (3, 4), (4,), (4, 3)]
    assert (type(plain(x)), plain(x[1]).data.ptr, np.shape(x)) == (cupy.ndarray, 4096 + 32, (3, 4))
