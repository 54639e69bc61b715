import copy
import pickle

import numpy as np
import pytest

from benchmarks import radar_formulas as formulas
from tests import kinds
from tests.oracle import noise
from whitecap.radar import KalmanFilter

on_leaves = kinds.on(*kinds.LEAVES)
in_memory = kinds.on(*kinds.LEAVES, "torch", "torch_cuda")


def model(points, n, m, k):
    def spread(size, seed):
        root = noise((points, size, size), seed=seed)
        return root @ root.mT / size + np.eye(size)

    shapes = {"x": (n, 1), "F": (n, n), "H": (m, n), "B": (n, k)}
    plain = {name: noise((points, *shape), seed=ord(name)) / n**0.5 for name, shape in shapes.items()}
    return plain | {"P": spread(n, 1), "Q": spread(n, 2), "R": spread(m, 3)}


def filters_of(kind, matrices, dtype="f4"):
    points, m, n = matrices["H"].shape
    filters = KalmanFilter(n, m, matrices["B"].shape[2], points, dtype)
    for name, value in matrices.items():
        setattr(filters, name, kind.wrap(value))
    return filters


def assert_state(kind, filters, expected, dtype="f4"):
    for actual, wanted in zip((filters.x, filters.P), expected, strict=True):
        allowed = 200 * np.finfo(dtype).eps * abs(wanted).max()
        np.testing.assert_allclose(
            kind.unwrap(actual), wanted.astype(dtype), rtol=0, atol=allowed, strict=True
        )


def test_one_dimension():
    filters = KalmanFilter(1, 1)
    filters.H = 1
    assert filters.predict() is None
    assert filters.update(3) is None
    assert (filters.x.item(), filters.P.item(), filters.z.item()) == pytest.approx((2, 2 / 3, 3))


def test_defaults():
    filters = KalmanFilter(3, 2, points=4)
    identities = {"P": 3, "Q": 3, "F": 3, "R": 2, "_alpha_sq": 1}
    expected = {"x": np.zeros((3, 1)), "H": np.zeros((2, 3))} | {
        name: np.eye(n) for name, n in identities.items()
    }
    for name, matrix in expected.items():
        np.testing.assert_array_equal(getattr(filters, name), np.array([matrix] * 4, "f4"), strict=True)
    assert (filters.B, filters.z.shape, filters.dim_x, filters.dim_z, filters.dim_u) == (
        None,
        (4, 2, 1),
        3,
        2,
        0,
    )


@on_leaves
@pytest.mark.parametrize(
    ("points", "n", "m", "k", "dtype"),
    [(150, 4, 2, 1, "f4"), (11, 5, 7, 2, "f8"), (3, 16, 3, 1, "f4"), (9, 64, 2, 1, "f8")],
    ids=["a thread", "a team in a warp", "a team of warps", "in scratch"],
)
def test_steps_with_control_and_fading(kind, points, n, m, k, dtype):
    given = model(points, n, m, k)
    filters, u, z = filters_of(kind, given, dtype), noise((points, k, 1)), noise((points, m, 1))
    filters._alpha_sq = fading = np.linspace(1, 1.1, points).reshape(-1, 1, 1)
    x, P = formulas.kalman_predict(given["x"], fading * given["P"], given["F"], given["Q"])
    x = x + given["B"] @ u
    filters.predict(kind.wrap(u))
    assert_state(kind, filters, (x, P), dtype)
    filters.update(z)
    assert_state(kind, filters, formulas.kalman_update(x, P, z, given["H"], given["R"]), dtype)
    np.testing.assert_array_equal(kind.unwrap(filters.z), z.astype(dtype))


@in_memory
def test_overrides_last_one_call_and_may_be_shared_scalar_or_strided(kind):
    given, z = model(21, 4, 2, 1), noise((2, 21)).T
    filters, F, H = filters_of(kind, given), given["F"][0].T, given["H"][:1]
    filters.predict(F=kind.wrap(F), Q=0.5)
    filters.update(kind.wrap(z), 2, H)
    filters.update(None)
    filters.predict()
    state = formulas.kalman_predict(given["x"], given["P"], F, 0.5 * np.eye(4))
    state = formulas.kalman_update(*state, z[..., None], H, 2 * np.eye(2))
    assert_state(kind, filters, formulas.kalman_predict(*state, given["F"], given["Q"]))


@in_memory
def test_the_first_array_of_another_kind_moves_the_filters(kind):
    filters, z = KalmanFilter(4, 2, points=3), kind.wrap(np.ones((3, 2, 1), "f4"))
    filters.H = np.eye(2, 4)
    filters.update(z)
    filters.F = np.eye(4)
    for name in "xPFQHRz":
        assert type(getattr(filters, name)) is type(z)
        assert getattr(filters, name).device == z.device
    np.testing.assert_array_equal(kind.unwrap(filters.x)[:, :, 0], [[0.5, 0.5, 0, 0]] * 3)


@in_memory
def test_steps_work_in_place_but_spare_the_callers_arrays(kind):
    filters, start = KalmanFilter(4, 2, points=3), kind.wrap(np.ones((3, 4, 1), "f4"))
    filters.x = start
    x, P = filters.x, filters.P
    filters.F[1] *= 3
    filters.P *= 2
    filters.predict()
    assert (filters.x is x, filters.P is P) == (True, True)
    np.testing.assert_array_equal(kind.unwrap(x)[:, 0, 0], [1, 3, 1])
    np.testing.assert_array_equal(kind.unwrap(P)[:, 0, 0], [3, 19, 3])
    np.testing.assert_array_equal(kind.unwrap(start), 1)


@on_leaves
@pytest.mark.parametrize(("n", "m", "dtype"), [(4, 2, "f4"), (5, 7, "f8"), (2, 21, "f8")])
def test_the_solver_pivots_and_a_singular_filter_spoils_only_itself(kind, n, m, dtype):
    if kind.name == "emulated" and m > 20:
        pytest.skip("only the CPU has another path for this size")
    given, z = model(4, n, m, 1), noise((4, m, 1))
    given["H"][:, 0], given["R"][:2] = 0, np.roll(np.eye(m), 1, axis=0) * 3
    expected = formulas.kalman_update(given["x"], given["P"], z, given["H"], given["R"])
    given["R"][3] = 0
    filters = filters_of(kind, given, dtype)
    filters.update(z)
    assert np.isnan(kind.unwrap(filters.x)[3]).all()
    filters.x[3], filters.P[3] = (kind.wrap(each[3].astype(dtype)) for each in expected)
    assert_state(kind, filters, expected, dtype)


@kinds.on("numpy", "cupy", "torch")
@pytest.mark.parametrize(
    "duplicate", [copy.copy, copy.deepcopy, lambda each: pickle.loads(pickle.dumps(each))]
)
def test_a_copy_steps_on_its_own(kind, duplicate):
    given = model(3, 4, 2, 1)
    filters = filters_of(kind, given)
    twin = duplicate(filters)
    twin.predict()
    assert_state(kind, filters, (given["x"], given["P"]))
    assert_state(kind, twin, formulas.kalman_predict(*(given[name] for name in "xPFQ")))


@pytest.mark.parametrize(
    ("call", "error", "words"),
    [
        (lambda filters: KalmanFilter(0, 1), ValueError, "dim_x"),
        (lambda filters: KalmanFilter(1, 0), ValueError, "dim_z"),
        (lambda filters: KalmanFilter(1, 1, -1), ValueError, "dim_u"),
        (lambda filters: KalmanFilter(1, 1, points=0), ValueError, "points"),
        (lambda filters: KalmanFilter(1, 1, dtype=int), TypeError, "float32 or float64"),
        (lambda filters: KalmanFilter(1, 1).predict(1), ValueError, "dim_u=0"),
        (lambda filters: filters.predict(1), ValueError, "control matrix"),
        (
            lambda filters: setattr(filters, "H", np.ones((5, 2, 2))),
            ValueError,
            r"H must be shaped \(5, 2, 4\)",
        ),
        (lambda filters: setattr(filters, "F", 2), ValueError, "F must be shaped"),
        (lambda filters: setattr(filters, "P", None), TypeError, "None"),
        (lambda filters: setattr(filters, "x", np.ones(4, complex)), TypeError, "real"),
        (lambda filters: filters.update(np.ones((4, 2, 1))), ValueError, "z must be shaped"),
        (lambda filters: filters.update([1, 2], R=np.eye(3)), ValueError, "R must be shaped"),
    ],
)
def test_errors_name_the_cause(call, error, words):
    with pytest.raises(error, match=words):
        call(KalmanFilter(4, 2, 1, 5))


@kinds.on("torch", "dask")
def test_gradients_and_dask_are_refused(kind):
    z = kind.wrap(np.ones(1))
    with pytest.raises(NotImplementedError, match=r"detach|compute"):
        KalmanFilter(1, 1).update(z.requires_grad_() if kind.name == "torch" else z)
