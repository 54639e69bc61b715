"""What `whitecap.numpy` must do on a GPU. The choice of device lasts, so they run in a process of their own:

    python -m tests.drop_in.gpu_cases real|strict SHARE SHARES

It prints a line of JSON for each case: its name, and its failure or null. A case that is a line of code is
run with NumPy and with whitecap.numpy as `np`. Its last expression, and the arrays it was given, must agree.
"""

import collections
import copy
import functools
import importlib
import io
import json
import multiprocessing
import pickle
import sys
import traceback
import warnings

import numpy
import pytest

ON_THE_GPU = """
np.zeros((2, 3)), np.ones(4, "f4"), np.full(3, 7), np.eye(3), np.zeros(())
np.arange(5), np.arange(1, 2, 0.25), np.linspace(0, 1, 5, endpoint=False), np.hanning(8)
np.zeros(np.array([2, 3])), np.zeros(k[1]), np.zeros_like(h)
np.array([[1, 2], [3, 4]]), np.array([x, x]), np.array([x[0], 2.0]), np.asarray(h), np.array([h, x])
np.asarray(x) is x, np.array(x) is x, x.astype("f8", copy=False) is x
np.sum([1, 2]), np.sqrt(2), np.prod(m.shape), np.maximum(1, 2.5), np.unravel_index(np.argmax(m), m.shape)
np.sin(h), np.sin([0.0, 1.0]), np.sum(h), np.mean(range(4))
np.concatenate([[1], x]), np.concatenate((h, x)), np.hstack([1.5, x]), np.vstack([x, h]), np.stack([h, x], 1)
np.concatenate(collections.deque([x, h])), np.concatenate(m), np.append(x, 1), np.append(x, [1, 2])
x * h, h * x, x + list(h), list(h) - x, 2 - x, x / 2, numpy.float64(2) * x, -x, abs(x)
x ** 2, 2 ** x, k // 2, k % 3, divmod(k, 2), k & 1, ~k, k << 1
x > h, h <= x, x == 0, x != x
m @ h[:4], h[:3] @ m, m.dot([1, 2, 3, 4]), np.matmul(m, m.T), np.dot(x, h)
x.astype("f4") * 2.0, np.where(x > 0, 1.0, x.astype("f4")), np.clip(x.astype("f4"), 0, 1)
x += h; x *= 2; x[1:] -= 1; x
h += x; h
np.add(x, 1, out=x) is x, np.multiply(h, 2, x) is x, np.negative(x, out=(x,)) is x
np.add(x, 1, out=h) is h, np.sum(m, axis=0, out=h[:4]).shape
np.divide(1, k, out=np.zeros(6), where=k > 0)
x.sum(), x.mean(), x.max(), x.argmin(), x.std(ddof=1), (x > 0).any(), m.sum(axis=0), m.max(1, keepdims=True)
np.argmax(m, 1, None), np.argmax(m, axis=0), np.mean(a=x), np.flip(m=x), np.asarray(x, device=None)
round(x.mean(), 2), f"{x.max():.3f} {x[1]:.2f}", list(range(k.max())), "abcdef"[k[1]], {k[0]: 1}[3]
x[0], x[-2:], m[1], m[1, 2], m[:, None], m[..., 0], x[..., 0], x[x > 0], x[h > 0], x[[0, 2]], x[[]]
m[[0, 1], [1, 2]], m[..., k[:2]], x[numpy.array([-6, 5])], h[k], h[x > 0], m[np.ix_([0], [1, 2])]
x[0], x[1] = x[1], x[0]; x
x[:] = h; x[:2] = [1, 2]; m[m > 0] = 0; m[[0, 2]] = h[:4]; x
h[:] = x; h
m.flat[::5] = 0; m.flat[1] = 7; m.T.flat[[1, 2]] = h[:2]; x.flat = 1; m.T.flat[5], m.flat[:3], list(k.flat)
y = np.arange(10.0 ** 6); y[1:] = y[:-1]; y
z = x + 1j; z.real = h; z.real, z.imag, z.conj(), np.angle(z), np.real(z)
list(x), [row.sum() for row in m], x.tolist(), x[:1].item(), m.item(5), m.item(1, 2), 3 in k, len(m), str(k)
m.T, m.reshape(2, 6), m.reshape([6, 2]), m.transpose(1, 0), m.ravel(), m.flatten(), x.view("i8"), x.copy()
np.reshape(m, [6, 2]), np.transpose(m, [1, 0]), np.roll(x, k[1]), np.tile(x, [2, 1]), np.pad(x, [(1, 2)])
np.split(x, [2, 4]), np.split(x, np.array([3])), np.repeat(x, 2), np.moveaxis(m, [0], [1]), np.diff(x)
x.sort(); k.fill(2); np.sort(h, kind="mergesort"), np.argsort(h), x.cumsum(), x.clip(0, 1), x.round(1)
np.interp(0.5, [0, 1], x[:2]), np.interp(x, [-3, 3], [0, 1]), np.searchsorted(np.sort(x), 0.1)
np.histogram(x, bins=[-3, 0, 3]), np.histogram(x, 3, (-3, 3)), np.bincount(k)
np.histogram2d(x, h, 2, None, True), np.unique(k, return_counts=True)
np.percentile(x, [25, 75]), np.median(x), np.average(x, weights=k), np.convolve(x, [1.0, 1.0], "same")
np.where(x > 0), np.nonzero(k), np.take(x, [0, 5]), np.take_along_axis(x, k, 0), np.isin(k, [1, 3])
np.put(x, [0], 9); np.fill_diagonal(m, 0); np.copyto(x[1:], h[1:]); x
np.copyto(h, x); h
h[0] = np.nan; np.nan_to_num(h, copy=False); np.shares_memory(h, h[1:]), bool(np.shares_memory(x, x[1:]))
np.lib.stride_tricks.as_strided(m[:, 1:], (3,), (32,), writeable=False)
np.lib.stride_tricks.as_strided(h[::2], (2,), (32,))
rows = list(m); np.random.default_rng(0).shuffle(rows); rows
np.add.reduce(m), np.add.outer(x, h), np.multiply.accumulate(x), np.maximum.reduce(m)
np.add.reduceat(x, [0, 3])
np.add.at(x, [0, 0, 1], 1.0); np.add.at(h, k, x); np.add.nin, np.add.identity, np.sin.__name__
np.r_[1.0, x, [2.0]], np.c_[x, h], np.r_[0:3], np.mgrid[0:2, 0:3], np.meshgrid(x, h), np.einsum("ij->j", m)
np.fromfunction(lambda i, j: i + np.sin(j), (2, 3))
np.fft.rfft(x), np.fft.rfft(x[1:]), np.fft.ifft(h), np.fft.fft2(m, axes=[0, 1]), np.fft.fftfreq(4, 0.5)
np.linalg.norm(x), np.linalg.norm(m, axis=1), np.linalg.norm([3, 4])
np.lib.stride_tricks.sliding_window_view(x, 3), np.lib.stride_tricks.as_strided(x[::2], (2,), (32,))
np.shape(m), np.ndim(x), np.size(m, 1), np.result_type(x, 1), np.iscomplexobj(x)
np.isscalar(x[0]), np.iterable(x)
bool(np.allclose(x, x)), bool(np.array_equal(x, h)), int(np.count_nonzero(k))
isinstance(x, np.ndarray), isinstance(h, np.ndarray), isinstance(1, np.ndarray), isinstance(np.sin, np.ufunc)
isinstance(x.sum(), float), isinstance(k[0], np.integer), x.dtype == np.float64, np.pi, np.newaxis, np.True_
np.array(["a", "b"]), np.zeros(2, object), np.full(2, "a"), np.zeros(2, [("a", "f4")])
np.ones(2, np.longdouble)
np.arange("2020-01", "2020-03", dtype="M8[M]"), np.sort(np.array(["b", "a"]))
np.array(["a", "b"])[k[2:4] % 2]
np.ma.masked_less(h, 0) + x, np.sum(np.ma.masked_less(h, 0))
numpy.sin(x), numpy.concatenate([x, h]), numpy.linalg.norm(x), numpy.zeros(2, like=x), numpy.shape(x)
np.save(f := io.BytesIO(), x); f.seek(0); np.load(f), np.array2string(k), np.frombuffer(x.tobytes())
np.savez(f := io.BytesIO(), a=x); f.seek(0); np.load(f)["a"].tolist()
np.savetxt(f := io.StringIO(), m); f.seek(0); np.loadtxt(f)
copy.deepcopy(x), copy.copy(x), pickle.loads(pickle.dumps(x)).tolist(), pickle.loads(pickle.dumps(np.sin))(x)
np.testing.assert_equal(k, k.tolist()); np.testing.assert_allclose(x, x); numpy.testing.assert_allclose(x, x)
np.random.seed(1); np.random.rand(3), np.random.normal(x), np.random.randint(5), np.random.choice(k, 2)
r = np.random.default_rng(1); r.shuffle(x); r.normal(size=3), r.random(), r.permutation(k), r.choice(5, 2)
"""
# These need cuSOLVER, or a recent CuPy, so they may or may not fall back.
ANYWHERE = """
np.linalg.solve(m[:, :3], [1, 2, 3]), np.linalg.inv(m[:, :3]), np.linalg.det(m[:, :3])
np.linalg.svd(m, compute_uv=False), np.linalg.eigvalsh(m @ m.T), np.linalg.lstsq(m.T, h[:4])[0]
np.polyfit(x, h, 1), np.polyval([1, 2], x), np.poly1d(x[:2])(2.0), np.roots(np.array([1.0, 3, 2])).sum().real
np.repeat(x, k), np.delete(x, [0]), np.lexsort((x, k)), np.choose(k % 2, [x, h]), np.select([x > 0], [x])
np.gradient(x), np.cov(m), np.corrcoef(x, h), np.unwrap(x), np.trapezoid(x, h), np.cross(x[:3], [0, 0, 1])
np.r_[x, 0:3], np.linspace([0, 1], 2, 3), np.clip(x, min=0), x.astype(str), np.where(x > 0, "a", "b")
x == None, x == "a", np.maximum.accumulate(x), np.polynomial.polynomial.polyval(x, [1, 2]).tolist()
np.vectorize(lambda v: np.sin(v) + 1)(x).tolist(), np.float32(x).tolist(), list(np.ndenumerate(k))
"""
WITH_ONE_WARNING = """
np.insert(x, 1, [5, 6])
np.geomspace(1, 8, 4)
np.nanpercentile(m, 50, axis=0, out=x[:4]).shape
np.linalg.multi_dot([m, m.T, m])
np.spacing(x, out=x) is x
np.block([[m], [h[:4]]])
np.prod(m, 0, initial=2.0)
np.hypot.at(x, [0, 0], h[:2]); np.hypot.at(x, 1, 1); x
np.apply_along_axis(lambda row: np.cumsum(row), 1, m)
m[:, :3] @= m[:, 1:].copy(); m
"""
MISTAKES = """
x + m
x * h[:2]
np.concatenate([x, m])
np.sum(x, axis=3)
np.sum(x, nonsense=1)
np.zeros(-1)
m.reshape(5)
x[6]
x[k + 1]
x[[0, -7]]
m[..., k]
x[k + 1] = 0
np.take(x, k + 1)
np.put(x, [6], 1)
np.add.at(x, [6], 1)
np.insert(x, 9, 0)
k += 0.5
np.linalg.inv(np.zeros((2, 2)))
np.linalg.cholesky(-np.eye(2))
x[:0].max()
bool(x)
np.nonsense
np.random.default_rng(0).normal(0, -1, 10**5)
np.random.default_rng(0).poisson(-np.ones(10**5))
np.random.default_rng(0).integers(5, 5, 10**5)
np.random.default_rng(0).choice(3, 10**5, p=[0.5, 0.1, 0.1])
np.random.default_rng(0).choice(3, 10**5, replace=False)
np.random.default_rng(0).normal(np.zeros(3), 1, 10**5)
np.random.default_rng(-1)
"""
# With `signal` and `ndi` inside `accelerate`, against SciPy's. They need whitecap's kernels.
ACCELERATED = """
signal.resample_poly(np.cos(-np.linspace(0, 10, 9999) ** 2 / 6), 2, 3, window=("kaiser", 0.5))
signal.sosfilt(signal.butter(2, 0.2, output="sos"), x) * signal.get_window("hann", 6)
signal.lfilter(signal.firwin(3, x[:1] * 0 + 0.3), 1, x)
signal.welch(np.tile(x, 100), nperseg=64)[1].argmax(), signal.find_peaks(x, height=-9)
ndi.gaussian_filter(m, 1), ndi.label(m > 0)[0], int(ndi.label(m > 0)[1]), float(ndi.mean(m))
ndi.uniform_filter(m, 3, output=m) is m
ndi.uniform_filter(h, 3, output=x) is x
signal.convolve(h, x), signal.convolve(x, h)
"""
DISTRIBUTIONS = {
    "beta": (2, 3), "binomial": (20, 0.3), "chisquare": (3,), "exponential": (2,), "f": (5, 20),
    "gamma": (2, 3), "geometric": (0.3,), "gumbel": (1, 2), "hypergeometric": (20, 30, 10),
    "integers": (-3, 9), "laplace": (1, 2), "logistic": (1, 2), "lognormal": (0.5, 0.5), "logseries": (0.6,),
    "negative_binomial": (5, 0.4), "noncentral_chisquare": (3, 2), "noncentral_f": (5, 20, 2),
    "normal": (1, 2), "pareto": (5,), "poisson": (30,), "power": (3,), "random": (), "rayleigh": (2,),
    "standard_exponential": (), "standard_gamma": (2,), "standard_normal": (), "standard_t": (5,),
    "triangular": (0, 1, 3), "uniform": (-1, 2), "vonmises": (0.5, 2), "wald": (1, 2), "weibull": (2,),
    "zipf": (3,), "choice": (7,), "standard_cauchy": (),
}  # fmt: skip
LARGE = 100_000


def ours():
    return importlib.import_module("whitecap.numpy")


def is_on_gpu(x):
    return type(x).__name__ == "GpuArray"


def evaluated(code, np, **more):
    """The last expression, and the arrays as the code left them. Only `h` is always on the host."""
    rng = numpy.random.default_rng(0)
    names = {
        "x": np.asarray(rng.normal(size=6)),
        "m": np.asarray(rng.normal(size=(3, 4))),
        "k": np.asarray([3, 1, 0, 5, 1, 2]),
        "h": rng.normal(size=6),
    }
    space = {"collections": collections, "copy": copy, "io": io, "pickle": pickle, "numpy": numpy}
    space |= {"np": np, **names, **more}
    statements, _, expression = code.rpartition("; ")
    exec(statements, space)
    try:
        compiled = compile(expression, "case", "eval")
    except SyntaxError:
        compiled = compile(expression, "case", "exec")
    return eval(compiled, space), names


def assert_alike(got, wanted):
    if isinstance(wanted, dict):
        assert_alike(list(got.items()), list(wanted.items()))
    elif isinstance(wanted, list | tuple):
        assert isinstance(got, list | tuple), type(got)
        for place, pair in enumerate(zip(got, wanted, strict=True)):
            try:
                assert_alike(*pair)
            except AssertionError as error:
                raise AssertionError(f"item {place}: {error}") from None
    elif isinstance(wanted, numpy.ndarray | numpy.generic | float):
        assert type(got) is type(wanted) or (is_on_gpu(got) and type(wanted) is numpy.ndarray), type(got)
        values = got.get() if is_on_gpu(got) else numpy.asarray(got)
        wanted = numpy.asarray(wanted)
        if wanted.dtype.kind in "fc":
            tolerance = 1e4 * numpy.finfo(wanted.dtype).eps if wanted.dtype.char in "dD" else 1e-6
            numpy.testing.assert_allclose(values, wanted, tolerance, tolerance, strict=True)
        else:
            numpy.testing.assert_array_equal(values, wanted, strict=True)
    else:
        assert (type(got), got) == (type(wanted), wanted), (got, wanted)


def fallbacks_during(action):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        result = action()
    return result, [each for each in caught if "runs on the host" in str(each.message)]


def compare(code, warns):
    """`warns` is how many warnings two runs give, or None for any number."""
    wanted = evaluated(code, numpy)
    (got, _), fallbacks = fallbacks_during(lambda: [evaluated(code, ours()) for _ in range(2)])
    assert_alike(got, wanted)
    assert [is_on_gpu(each) for each in got[1].values()] == [True, True, True, False]
    assert warns in (None, len(fallbacks)), [str(each.message) for each in fallbacks]
    assert all(each.filename in ("case", "<string>") for each in fallbacks if warns)
    if warns and type(wanted[0]) is numpy.ndarray:
        assert is_on_gpu(got[0])


def mistake(code):
    def error(np):
        with pytest.raises(Exception) as caught:  # noqa: PT011
            evaluated(code, np)
        return caught.type, str(caught.value)

    got, fallbacks = fallbacks_during(lambda: error(ours()))
    assert got == error(numpy)
    assert not fallbacks


def accelerated(code):
    from scipy import ndimage, signal

    import whitecap

    wanted = evaluated(code, numpy, signal=signal, ndi=ndimage)
    with whitecap.accelerate():
        got = evaluated(code, ours(), signal=signal, ndi=ndimage)
    assert_alike(got, wanted)
    first = got[0][0] if isinstance(got[0], tuple) else got[0]
    assert is_on_gpu(first) or not numpy.ndim(first), type(first)


def assert_same_distribution(got, wanted):
    """Two samples of one distribution differ by this much less than once in 10**8 times."""
    got, wanted = numpy.sort(numpy.asarray(got), None), numpy.sort(wanted, None)
    assert (got.shape, got.dtype) == (wanted.shape, wanted.dtype)
    gaps = numpy.searchsorted(got, wanted, "right") - numpy.searchsorted(wanted, wanted, "right")
    assert abs(gaps).max() / got.size < 4.5 / got.size**0.5, abs(gaps).max() / got.size


def distribution(name):
    def drawn(np):
        return getattr(np.random.default_rng(5), name)(*DISTRIBUTIONS[name], size=LARGE)

    got, fallbacks = fallbacks_during(lambda: drawn(ours()))
    assert is_on_gpu(got)
    assert all("curand" in str(each.message) for each in fallbacks), str(fallbacks[0].message)
    assert_same_distribution(got, drawn(numpy))
    numpy.testing.assert_array_equal(got, drawn(ours()))


def check_results_are_on_the_gpu():
    np = ours()
    host = numpy.ones(3)
    results = np.zeros(3), np.array([1]), np.sin(host), np.sin([1]), host * np.ones(3), numpy.sin(np.ones(3))
    assert all(map(is_on_gpu, results))
    assert type(np.asnumpy(results[0])) is type(numpy.asarray(results[0])) is numpy.ndarray
    assert np.asnumpy(host) is host
    with pytest.raises(ValueError, match="without a copy"):
        numpy.asarray(results[0], copy=False)


def check_every_name_is_there():
    for name in ("", ".fft", ".linalg", ".random", ".testing", ".lib", ".ma", ".polynomial", ".typing"):
        theirs, module = (importlib.import_module(f"{top}{name}") for top in ("numpy", "whitecap.numpy"))
        exec(f"from whitecap.numpy{name} import *", names := {})
        assert set(theirs.__all__) <= names.keys() & set(dir(module))
        assert all(callable(names[each]) == callable(getattr(theirs, each)) for each in theirs.__all__)
    assert all(getattr(ours(), name) is getattr(numpy, name) for name in ("float32", "dtype", "nan", "ma"))
    assert numpy.lib.stride_tricks.__name__ == "numpy.lib.stride_tricks"


def check_a_subclass_of_ndarray_is_numpys():
    np = ours()

    class Mine(np.ndarray):
        pass

    assert isinstance(numpy.ones(2).view(Mine), np.ndarray)
    assert not isinstance(np.ones(2), Mine)
    assert type(np.ndarray((2,))) is numpy.ndarray
    assert is_on_gpu(np.ones(2).view(np.ndarray))


def check_generators_keep_their_state():
    np = ours()
    for rng in (np.random.default_rng(1), np.random.RandomState(1), np.random.Generator(np.random.Philox(1))):
        assert isinstance(rng, numpy.random.Generator | numpy.random.RandomState)
        twin = pickle.loads(pickle.dumps(rng))
        first, second = rng.normal(size=LARGE), rng.normal(size=LARGE)
        assert not np.any(first == second)
        assert np.all(twin.normal(size=LARGE) == first)
    assert all(is_on_gpu(child.random(2)) for child in np.random.default_rng(1).spawn(2))
    np.random.seed(3)
    state, first = np.random.get_state(), np.random.randn(LARGE, 2)
    np.random.set_state(state)
    assert np.all(np.random.randn(LARGE, 2) == first)
    assert_same_distribution(first, numpy.random.default_rng(0).normal(size=(LARGE, 2)))


def check_large_draws_take_every_argument():
    for code in (
        "r.normal(np.arange(n) % 3, [2.0])",
        "r.poisson(np.full((2, n), 3.0))",
        "r.integers(1, 6, n, 'u1', endpoint=True)",
        "r.integers(0, np.arange(n) % 5 + 1)",
        "r.random(n, np.float32)",
        "r.standard_normal(out=np.empty(n))",
        "r.choice([1.5, 2.5, 4], (n, 1), p=[0.1, 0.3, 0.6])",
        "r.choice(2 * n, n, replace=False)",
        "r.multivariate_normal([0, 1], np.eye(2), n)[:, 1]",
        "np.random.randint(10, size=n)",
        "np.random.rand(n)",
    ):
        got, wanted = (evaluated(code, np, r=np.random.default_rng(2), n=LARGE)[0] for np in (ours(), numpy))
        assert is_on_gpu(got), code
        assert_same_distribution(got, wanted)


def check_large_shuffles():
    np = ours()
    rng, ordered, shuffled, host = (
        np.random.default_rng(0),
        np.arange(LARGE),
        np.arange(LARGE),
        numpy.arange(LARGE),
    )
    rng.shuffle(shuffled)
    rng.shuffle(host)
    for each in (
        shuffled,
        host,
        rng.permutation(LARGE),
        rng.permutation(ordered),
        np.random.permutation(LARGE),
    ):
        assert np.array_equal(np.sort(each), ordered)
        assert np.sum(each == ordered) < 20
    assert isinstance(rng.choice(ordered), numpy.integer)


def _in_a_worker(x):
    return ours().sin(x) + ours().ones(2)


def check_a_forked_worker_uses_the_host():
    with multiprocessing.get_context("fork").Pool(1) as pool:
        result = pool.apply_async(_in_a_worker, [ours().zeros(2)]).get(60)
    assert_alike(result, numpy.ones(2))


def check_matplotlib_draws_the_same_picture():
    figures = pytest.importorskip("matplotlib.figure")

    def picture(np):
        t, figure = np.arange(50) / 8, figures.Figure(figsize=(3, 2), dpi=40)
        left, right = figure.subplots(1, 2)
        left.plot(t, t % 2)
        left.scatter(t, -t, c=t)
        left.fill_between(t, t, 0)
        left.hist(t)
        right.imshow(np.outer(t, t))
        right.pcolormesh(t, t, np.outer(t, t))
        figure.savefig(file := io.BytesIO(), format="raw")
        return file.getvalue()

    assert picture(ours()) == picture(numpy)


def check_the_rest_of_scipy_takes_the_arrays():
    from scipy import fft, interpolate, linalg, special

    code = "special.erf(x), fft.dct(x), linalg.svdvals(m), interpolate.CubicSpline(np.arange(6), x)(h)"
    modules = {"fft": fft, "interpolate": interpolate, "linalg": linalg, "special": special}
    assert_alike(evaluated(code, ours(), **modules), evaluated(code, numpy, **modules))


def check_pandas_takes_the_arrays():
    pd = pytest.importorskip("pandas")
    code = "(x + pd.Series(h)).tolist(), np.sin(pd.Series(h)).tolist(), pd.DataFrame({'a': x}).a.tolist()"
    assert_alike(evaluated(code, ours(), pd=pd), evaluated(code, numpy, pd=pd))


def check_calls_are_logged():
    from whitecap._core import call_log

    call_log.active = log = call_log.CallLog()
    try:
        fallbacks_during(lambda: evaluated("np.sqrt(2), np.unstack(np.cos(x))", ours()))
    finally:
        call_log.active = None
    rows = [" ".join(line.split()[:-2]) for line in log.table()[-3:-1]]
    assert rows == ["numpy.cos gpu", "numpy.unstack host fallback"]


def check_fuse_traces_through_the_functions():
    import whitecap

    def with_module(np):
        return whitecap.fuse(lambda x: np.where(x > 0, np.cos(x), np.sqrt(2))).explain(numpy.ones(3))

    assert str(with_module(ours())) == str(with_module(numpy))


def on_a_real_gpu_whitecaps_functions_keep_the_kind():
    import cupy

    import whitecap

    np, host = ours(), numpy.arange(64.0)
    x = np.asarray(host)
    assert isinstance(x, cupy.ndarray)
    for call in (
        lambda x: whitecap.signal.resample_poly(x, 2, 3),
        lambda x: whitecap.ndimage.gaussian_filter(x, 1.0, output=x.copy()),
        lambda x: whitecap.stream.FIR([1.0, 2.0])(x),
    ):
        assert is_on_gpu(call(x))
        assert_alike(call(x), call(host))
    assert type(whitecap.convert(x, "cupy")) is cupy.ndarray
    assert is_on_gpu(np.sin(cupy.ones(2)))
    assert_alike((x + cupy.ones(64)).get(), host + 1)


def on_a_real_gpu_fuse_takes_the_functions():
    import whitecap

    np = ours()
    got = whitecap.fuse(lambda x: np.sum(np.cos(x[1:]) * 2, keepdims=True) + x)(np.arange(9.0))
    assert is_on_gpu(got)
    assert_alike(got, numpy.sum(numpy.cos(numpy.arange(1.0, 9)) * 2) + numpy.arange(9.0))


def on_a_real_gpu_scikit_image_takes_the_arrays():
    import whitecap

    filters, measure = (pytest.importorskip(f"skimage.{name}") for name in ("filters", "measure"))
    code = "f.gaussian(m, 1), f.sobel(m), s.label(m > f.threshold_otsu(m))"
    with whitecap.accelerate():
        got = evaluated(code, ours(), f=filters, s=measure)
    assert_alike(got, evaluated(code, numpy, f=filters, s=measure))


def cases(is_real):
    def each(lines, check, **options):
        return {code: functools.partial(check, code, **options) for code in lines.strip().splitlines()}

    prefixes = ("check_", "on_a_real_gpu_") if is_real else "check_"
    return {
        # First, since a function warns only once.
        **each(WITH_ONE_WARNING, compare, warns=1),
        **each(ON_THE_GPU, compare, warns=0),
        **each(MISTAKES, mistake),
        **each(ANYWHERE, compare, warns=None),
        **each("\n".join(DISTRIBUTIONS), distribution),
        **each(ACCELERATED * is_real, accelerated),
        **{name: check for name, check in globals().items() if name.startswith(prefixes)},
    }


def main(cupy, share, shares):
    if cupy == "strict":
        importlib.import_module("tests.drop_in.strict_cupy").install()
    for name, check in list(cases(cupy == "real").items())[int(share) :: int(shares)]:
        failure = None
        try:
            check()
        except pytest.skip.Exception:
            failure = "skipped"
        except (Exception, pytest.fail.Exception):
            failure = traceback.format_exc(-6)
        print(json.dumps([name, failure]), flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
