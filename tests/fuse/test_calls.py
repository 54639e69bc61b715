"""Functions as people write and call them: other calls, branches, containers, methods, threads, `explain`."""

import collections
import concurrent.futures
import inspect
import multiprocessing
import pickle
import sys
import threading

import numba
import numpy as np
import pytest
import scipy.ndimage
import scipy.signal

import whitecap
from tests import emulator
from whitecap._fuse import graph

from .devices import on

Pair = collections.namedtuple("Pair", "left right")
SCALE = 2.0


def grid():
    return np.random.default_rng(3).integers(1, 9, (4, 6)).astype(float)


@whitecap.fuse
def scaled(x, offset=0):
    """Times a global."""
    return x * SCALE + offset


class Model:
    gain = 3

    @whitecap.fuse
    def amplified(self, x):
        self.last = x * self.gain
        return self.last + 1

    @staticmethod
    @whitecap.fuse
    def doubled(x):
        return x * 2


BREAKS = {
    "functions": lambda x: np.cumsum(np.sort(x + 1, 0), 1) * 2 + np.roll(x, 1),
    "several results": lambda x: [each + 1 for each in (*np.modf(x / 2), *np.nonzero(x > 4))],
    "joining": lambda x: np.concatenate([x + 1, np.ones((1, 6)), x]) - np.stack(collections.deque([x[0]])),
    "products": lambda x: (x @ x.T) / 2 + np.einsum("ij,kj", x, x) + x.dot(x.T),
    "fancy indices": lambda x: (x[x > 4] + 1, x[[0, 2], ::2] * 2, x.ravel()[x.argmax()], x[: (x > 7).sum()]),
    "branches": lambda x: x + 1 if x.sum() > 3 and not (x < 0).any() else x - 1,
    "numbers": lambda x: (float(x.max()), int(x.min()), x.sum().item(), (x + 1).tolist(), round(x.mean())),
    "text": lambda x: (str(x + 1), repr(x.sum()), f"{x.mean():.2f}", 3 in x, [0] * x.argmin()),
    "iteration": lambda x: [sum(row) for row in x * 2],
    "options": lambda x: (x.sum(where=x > 2), x.max(initial=20), np.add.accumulate(x), x.ravel("F")),
    "missing on a GPU": lambda x: (
        np.apply_along_axis(np.sort, 0, x) + np.unwrap(x) + np.insert(x, 0, 1, 0)[1:]
    ),
    "like": lambda x: np.arange(6, like=x) * x,
    "scipy": lambda x: scipy.ndimage.maximum_filter(x * 2, 3) - x + scipy.signal.lfilter([1, 1], 1, x),
}


@pytest.mark.parametrize("name", BREAKS)
def test_other_calls(device, name):
    device.check(BREAKS[name], grid(), roundings=4)


@on("numpy-interpreted")
def test_a_users_ufunc_is_not_taken_for_numpys_of_the_same_name(device):
    @numba.vectorize(["f8(f8)"])
    def sign(x):
        return 1.0 if x >= 0 else -1.0

    device.check(lambda x: (sign(x - x) + 1, sign.ufunc(x - x) + 1), grid())


def test_a_result_goes_on_being_traced(device):
    device.check(lambda x: np.sort(x * 2 + 1) * 3 - 1, grid(), kernels=2)


@on("emulated-interpreted")
@pytest.mark.parametrize("flaw", ["missing", "other dtype"])
def test_the_host_answers_where_the_gpus_library_cannot(device, flaw, monkeypatch):
    def flawed(self, function, types, args, kwargs):
        if function in (np.cumsum, np.fill_diagonal) and flaw == "missing":
            return NotImplemented
        result = np.ndarray.__array_function__(self, function, types, args, kwargs)
        return result.astype("f4") if function is np.cumsum else result

    def function(x):
        np.fill_diagonal(x[1:], 0)
        return np.cumsum(x / 3) + 1

    monkeypatch.setattr(emulator.EmulatedArray, "__array_function__", flawed, raising=False)
    device.check(function, grid())
    assert "ran on the host" in whitecap.fuse(function).explain(device.put(grid()))


def test_whitecaps_own_functions_stay_on_the_device(device):
    def function(x, signal):
        return signal.upfirdn([1.0, 1.0], x * 2, axis=1)[:, 1:] + x

    x = device.put(grid())
    device.assert_same(whitecap.fuse(function)(x, whitecap.signal), function(grid(), scipy.signal))
    text = whitecap.fuse(function).explain(x, whitecap.signal)
    assert "2 kernels, 1 break" in text
    assert "upfirdn: it has kernels of its own" in text


@on("numpy-interpreted", "cupy")
def test_a_python_kernel_writes_to_a_traced_array(device):
    @whitecap.kernel
    def successor(i, values, out):
        out[i] = values[i] + 1

    @whitecap.fuse
    def function(x):
        out = np.zeros_like(x)
        earlier = out + 1
        successor[x.shape](x * 2, out)
        return out + earlier

    device.assert_same(function(device.put(grid()[0])), grid()[0] * 2 + 2)


def test_fused_functions_call_each_other(device):
    device.check(lambda x: scaled(scaled(x), offset=x), grid(), kernels=1)
    device.check(lambda x: whitecap.fuse(lambda y: (y + x) * (x + y))(np.ones(6)), grid())


def test_globals_and_closures_are_never_stale(device, monkeypatch):
    x, choice = device.put(grid()), np.floor
    function = whitecap.fuse(lambda x: choice(scaled(x) / 4))
    device.assert_same(function(x), np.floor(grid() / 2))
    monkeypatch.setitem(globals(), "SCALE", 1)
    choice = np.ceil
    device.assert_same(function(x), np.ceil(grid() / 4))


def test_containers_and_keywords(device):
    @whitecap.fuse
    def function(pair, numbers, *, state):
        state["total"] = state["total"] + pair.left * pair.right[0]
        state["log"].append(pair.left.sum())
        return Pair(numbers * 2, state)

    x = device.put(grid())
    state = {"total": x, "log": []}
    result = function(Pair(x, [x]), [1, 2], state=state)
    assert result.left == [1, 2, 1, 2]
    assert result.right is state
    device.assert_same(state["total"], grid() + grid() ** 2)
    device.assert_same(state["log"], [grid().sum()])
    assert len(device.spy.launched) == 1


def test_host_arrays_beside_the_data(device):
    row = np.ones(6)
    result = whitecap.fuse(lambda x, row: x + row.__iadd__(x.sum(0)))(device.put(grid()), row)
    device.assert_same(result, grid() + 1 + grid().sum(0))
    np.testing.assert_array_equal(row, 1 + grid().sum(0))


def test_a_list_that_the_function_fills(device):
    log = []
    whitecap.fuse(lambda x, log: log.append(x * 2))(device.put(grid()), log)
    device.assert_same(log, [grid() * 2])


CHANGES = {
    "removed": lambda x, items, named: (items.pop(0), named.pop("a")),
    "inserted": lambda x, items, named: (items.insert(1, x + 1), named.update(c=[x + 2], b=x + 3)),
    "moved": lambda x, items, named: (items.reverse(), named.update(a=named.pop("a"))),
    "renamed": lambda x, items, named: (items.clear(), named.update(c=named.pop("b"))),
}


@on("numpy-interpreted")
@pytest.mark.parametrize("first", [1, np.ones(2)], ids=["of numbers", "of arrays"])
@pytest.mark.parametrize("change", CHANGES.values(), ids=CHANGES)
def test_changes_to_lists_and_dicts_reach_the_caller(device, first, change):
    ours, theirs = (([first, 2, 3], {"a": first, "b": 2}) for _ in range(2))
    whitecap.fuse(change)(grid(), *ours)
    change(grid(), *theirs)
    device.assert_same(ours, theirs)
    assert list(ours[1]) == list(theirs[1])


@on("numpy-interpreted")
@pytest.mark.parametrize("first", [0, np.zeros(())], ids=["of numbers", "of arrays"])
def test_threads_gather_results_in_one_list_and_dict(device, first):
    all_inside, log, results = threading.Barrier(8, timeout=60), [first], {0: first}

    @whitecap.fuse
    def function(x, turn, log, results):
        all_inside.wait()
        log.append(x * turn)
        results[turn] = x * turn

    with concurrent.futures.ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda turn: function(grid(), turn, log, results), range(1, 9)))
    expected = [first, *(grid() * turn for turn in range(1, 9))]
    device.assert_same([sorted(log, key=np.sum), results], [expected, dict(enumerate(expected))])


def test_methods_and_escaped_values(device):
    model, x = Model(), device.put(grid())
    device.assert_same([model.amplified(x), model.doubled(x)], [grid() * 3 + 1, grid() * 2])
    escaped = model.last
    escaped[0] += 1
    expected = grid() * 3
    expected[0] += 1
    np.testing.assert_array_equal(np.asarray(escaped), expected)
    np.testing.assert_array_equal(pickle.loads(pickle.dumps(escaped)), expected)
    device.assert_same(
        [escaped * 2, np.sum(escaped, 0), scaled(escaped)], [expected * 2, expected.sum(0), expected * 2]
    )
    device.assert_same(whitecap.fuse(lambda x: escaped - x - escaped)(x), -grid())


def _plain(x):
    return x + 1


@on("numpy-interpreted")
@pytest.mark.parametrize(
    "function", [scaled, whitecap.fuse(_plain), Model().amplified, whitecap.fuse(np.exp)]
)
def test_pickling(device, function):
    restored = pickle.loads(pickle.dumps(function))
    assert "1 kernel" in restored.explain(grid())
    np.testing.assert_array_equal(restored(grid()), function(grid()))


def test_it_looks_like_the_function():
    assert (scaled.__name__, scaled.__doc__) == ("scaled", "Times a global.")
    assert str(inspect.signature(scaled)) == "(x, offset=0)"
    assert scaled(3) == 6
    with pytest.raises(TypeError, match="fuse takes a function, not 3"):
        whitecap.fuse(3)


@on("numpy", "cupy")
def test_threads(device):
    def call(size):
        return device.get(scaled(device.put(np.arange(size + 2.0)), size))

    with concurrent.futures.ThreadPoolExecutor(4) as pool:
        for size, result in enumerate(pool.map(call, range(60))):
            np.testing.assert_array_equal(result, np.arange(size + 2) * 2 + size)


@on("numpy-interpreted")
@pytest.mark.filterwarnings("ignore:.*fork")
@pytest.mark.skipif("fork" not in multiprocessing.get_all_start_methods(), reason="there is no fork")
def test_a_fork_while_another_thread_plans(device, monkeypatch):
    is_planning, has_forked, nodes_of = threading.Event(), threading.Event(), graph.nodes_of

    def slowly(roots):
        if not is_planning.is_set():
            is_planning.set()
            has_forked.wait(60)
        return nodes_of(roots)

    def in_child():
        sys.exit(scaled(np.ones(3)).tolist() != [2, 2, 2])

    monkeypatch.setattr(graph, "nodes_of", slowly)
    child = multiprocessing.get_context("fork").Process(target=in_child, daemon=True)
    with concurrent.futures.ThreadPoolExecutor(1) as pool:
        pool.submit(scaled, grid())
        assert is_planning.wait(60)
        child.start()
        has_forked.set()
    child.join(30)
    assert child.exitcode == 0


@on("numpy-interpreted")
def test_threads_inside_the_function(device):
    def function(x):
        with concurrent.futures.ThreadPoolExecutor(4) as pool:
            return list(pool.map(lambda turn: float((x * turn + 1).sum()), range(40)))

    device.check(function, grid())


@on("numpy-interpreted")
def test_a_failed_kernel_never_leaves_wrong_values(device, monkeypatch):
    @whitecap.fuse
    def function(x):
        y = x + 1
        with pytest.raises(MemoryError):
            float(y.sum())
        return y

    def prepare(program, loop):
        raise MemoryError

    monkeypatch.setattr(device.spy, "prepare", prepare)
    with pytest.raises(RuntimeError, match="an error stopped the kernels"):
        function(grid())


def test_explain(device):
    def step(u, model):
        u[1:] += u[:-1] * 0.5
        model.gain = 0
        return np.sort(u).sum(1)

    x, model = device.put(grid()), Model()
    text = whitecap.fuse(step).explain(x, model)
    place, line = "GPU 0" if device.is_gpu else "the CPU", step.__code__.co_firstlineno + 3
    assert text.splitlines() == [
        "step: 3 kernels, 1 break",
        f"kernel 1 on {place}, over 3 x 6",
        "    t1: float64 = u[+6] + (u * 0.5)",
        f"kernel 2 on {place}, over 3 x 6",
        "    u[+6]: float64 = t1",
        f"break at {__file__}:{line}: sort: it has no kernel",
        f"kernel 3 on {place}, over 4 rows of 6",
        "    t3: float64 = sum(t2)",
    ]
    assert len(text.source) > len(text)
    assert model.gain == 3
    device.assert_same(x, grid())


def test_explain_on_a_method(device):
    model = Model()
    assert "x * 3.0" in model.amplified.explain(device.put(grid()))
    assert not hasattr(model, "last")
