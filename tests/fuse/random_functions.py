"""Random NumPy functions, with views, overlapping arguments, in-place updates and statements that raise.

Only values that involved no rounding are used again, so an answer cannot hinge on a last bit.
"""

import contextlib
import operator
import random
import warnings
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
import scipy.special

from whitecap._fuse.program import DTYPES

_DTYPES = sorted(DTYPES, key=str)
_SCALARS = [0, 1, 2, 3, -1, -2, 300, 0.5, -1.5, 2.0, True, 1j, np.float32(2), np.int8(-1), np.uint64(3)]
_UNARY = [
    np.negative, np.square, np.conjugate, np.floor, np.ceil, np.trunc, np.rint, np.invert, np.logical_not,
    np.isnan, np.real, np.imag, np.copy, np.zeros_like, np.ones_like, np.ravel, np.transpose, np.squeeze,
    np.flip, np.diff, np.round, np.atleast_2d, np.sort, np.cumsum,
]  # fmt: skip
_BINARY = [
    operator.add, operator.sub, operator.mul, operator.and_, operator.or_, operator.xor, operator.lt,
    operator.ge, operator.eq, operator.ne, np.maximum, np.minimum, np.logical_and, np.logical_xor,
]  # fmt: skip
_DIVISIONS = [operator.floordiv, operator.mod, operator.lshift, operator.rshift]
_UPDATES = [operator.iadd, operator.isub, operator.imul, operator.ixor]
_REDUCTIONS = [np.sum, np.sum, np.max, np.min, np.any, np.all, np.argmax, np.argmin, np.ptp, np.count_nonzero]
_ROUNDED = [np.exp, np.tanh, np.cos, np.absolute, np.mean, np.std, scipy.special.erf, scipy.special.expit]
ERRORS = (TypeError, ValueError, IndexError, OverflowError)


class Statement(NamedTuple):
    function: Callable
    operands: list[int]  # positions among the values
    constants: tuple[Any, ...] = ()
    is_rounded: bool = False


def _set(target, value, key):
    target[key] = value


def _set_to_constant(target, key, value):
    target[key] = value


def _set_where_positive(target, value):
    target[target.real > 0] = value


def _add_to_part(target, value, key):
    target[key] += value


def _reflected(x, function, scalar):
    return function(scalar, x)


def _reduced(x, function, axis, keepdims):
    return function(x, axis=axis, keepdims=keepdims)


def _cast(x, dtype):
    return x.astype(dtype)


def _maximum_into(first, second, out):
    return np.maximum(first, second, out=out)


class RandomFunction:
    def __init__(self, seed, length):
        self._random = random.Random(seed)
        side, rank = self._random.randint(2, 5), self._random.choice([1, 2, 2, 3])
        self._shape = tuple(self._random.choice([side, side, side + 1]) for _ in range(rank))
        rng = np.random.default_rng(seed)
        self.buffers = [self._buffer(rng) for _ in range(2)]
        self._layouts = [self._layout() for _ in range(3)]
        self.statements = []
        values = self.arguments(self.buffers)
        while len(self.statements) < length:
            statement = self._statement(values)
            if statement and (found := self._trial(statement)):
                self.statements.append(statement)
                values = found
        self._returned = [
            at for at in range(len(values)) if at >= len(values) - 2 or self._random.random() < 0.4
        ]

    def _buffer(self, rng):
        dtype, shape = self._random.choice(_DTYPES), (2 * max(self._shape) + 2,) * len(self._shape)
        values = rng.integers(0 if dtype.kind in "bu" else -3, 2 if dtype.kind == "b" else 4, (2, *shape))
        buffer = (values[0] + 1j * values[1] if dtype.kind == "c" else values[0]).astype(dtype)
        if dtype.kind == "f" and self._random.random() < 0.3:
            buffer[rng.random(shape) < 0.05] = np.nan
        return buffer

    def _layout(self):
        axes = self._random.sample(range(len(self._shape)), len(self._shape))
        choices = [slice(None), slice(1, None), slice(1, None, 2), slice(None, None, -1)]
        return self._random.randrange(2), axes, tuple(self._random.choice(choices) for _ in axes)

    def arguments(self, buffers):
        """Views of the buffers, which may overlap."""
        return [
            buffers[which].transpose(axes)[key][tuple(map(slice, self._shape))]
            for which, axes, key in self._layouts
        ]

    def _key(self, shape):
        choices = [
            slice(None),
            slice(1, None),
            slice(-1),
            slice(1, -1),
            slice(None, None, -1),
            slice(None, None, 2),
            0,
            -1,
        ]
        key = [self._random.choice(choices) for _ in shape[: self._random.randint(1, 3)]]
        if self._random.random() < 0.2:
            key.insert(self._random.randint(0, len(key)), self._random.choice([None, ...]))
        return tuple(key)

    def _statement(self, values):
        choose = self._random.choice
        arrays = [at for at, x in enumerate(values) if isinstance(x, np.ndarray | np.generic)]
        arrays = [at for at in arrays if at < 3 or not self.statements[at - 3].is_rounded]
        first, second, third = (
            choose(arrays[-4:] if self._random.random() < 0.5 else arrays) for _ in range(3)
        )
        x, y, key, scalar = values[first], values[second], self._key(values[first].shape), choose(_SCALARS)
        axes = [None, *range(x.ndim), tuple(range(0, x.ndim, 2))]
        dtype, is_integral = choose(_DTYPES), x.dtype.kind in "biu" and y.dtype.kind in "biu"
        is_small = not (np.abs(x.astype(complex)) > 8).any()
        return choose([
            Statement(choose(_UNARY), [first]),
            *[Statement(choose(_BINARY), [first, second])] * 3,
            is_integral and Statement(choose(_DIVISIONS), [first, second]),
            Statement(choose(_BINARY), [first], (scalar,)),
            Statement(_reflected, [first], (choose(_BINARY), scalar)),
            Statement(operator.pow, [first], (2,)),
            Statement(np.where, [third, first, second]),
            Statement(np.clip, [first], (choose([-1, 0, -0.5, None]), choose([2, 1.5, 1000]))),
            _casts_plainly(x, dtype) and Statement(_cast, [first], (dtype,)),
            *[Statement(operator.getitem, [first], (key,))] * 2,
            Statement(np.reshape, [first], (choose([-1, (-1, 2), (1, -1), x.shape[::-1]]),)),
            *[Statement(_reduced, [first], (choose(_REDUCTIONS), choose(axes), choose([True, False])))] * 2,
            Statement(choose(_UPDATES), [first, second]),
            Statement(choose(_UPDATES), [first], (scalar,)),
            Statement(_add_to_part, [first, second], (key,)),
            Statement(_maximum_into, [first, second, third]),
            *[_casts_plainly(y, x.dtype) and Statement(_set, [first, second], (key,))] * 2,
            _casts_plainly(scalar, x.dtype) and Statement(_set_to_constant, [first], (key, scalar)),
            Statement(_set_where_positive, [first], (choose([0, 2]),)),
            is_small and Statement(choose(_ROUNDED), [first], is_rounded=True),
            Statement(operator.truediv, [first], (choose([3, 0.7]),), is_rounded=True),
        ])  # fmt: skip

    def _trial(self, statement):
        """The values after one more statement; None if it rounds where it must not, and for most errors."""
        statements = [*self.statements, statement]
        arguments = self.arguments([each.copy() for each in self.buffers])
        try:
            with quietly():
                values = _run(statements, arguments)
        except Warning:
            return None
        if isinstance(values[-1], type) and self._random.random() < 0.9:
            return None
        exact = values[:3] + [
            x for x, each in zip(values[3:], statements, strict=True) if not each.is_rounded
        ]
        return values if all(map(_is_exact, exact)) else None

    def __call__(self, *arguments):
        values = _run(self.statements, arguments)
        return [values[at] for at in self._returned]


@contextlib.contextmanager
def quietly():
    """Floating-point flags are ignored, and any other warning is an error."""
    with np.errstate(all="ignore"), warnings.catch_warnings():
        warnings.simplefilter("error")
        yield


def _run(statements, arguments):
    values = list(arguments)
    for function, operands, constants, _ in statements:
        try:
            values.append(function(*(values[at] for at in operands), *constants))
        except ERRORS as error:
            values.append(next(each for each in ERRORS if isinstance(error, each)))
    return values


def _casts_plainly(x, dtype):
    """C leaves undefined what becomes of a float beyond an integer's range."""
    x = np.asarray(x)
    return x.dtype.kind not in "fc" or dtype.kind not in "iu" or bool(((x.real >= 0) & (x.real < 100)).all())


def _is_exact(x):
    if not isinstance(x, np.ndarray | np.generic) or x.dtype.kind not in "fc":
        return True
    parts = np.array([x.real, x.imag], float)
    is_small = (np.abs(parts) <= 32) & (parts * 2 == np.rint(parts * 2))
    return bool((is_small | (np.isnan(parts) & (x.dtype.kind == "f"))).all())
