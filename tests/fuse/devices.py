"""Where the tests of tracing run. Most use an emitter made of NumPy, which compiles nothing."""

import copy
import itertools
import weakref

import numpy as np
import pytest

import whitecap
from tests import emulator, kinds
from whitecap._backends.cuda import runtime
from whitecap._fuse import place, tuning
from whitecap._fuse.forms import array_at, form
from whitecap._fuse.program import DTYPES, REDUCTIONS

from . import reference

INTERPRETED = ("numpy-interpreted", "emulated-interpreted")
USUAL = (*INTERPRETED, "cupy")


class Interpreter:
    """Has the ufuncs of a real emitter, and holds the planner to all that `program.py` promises emitters."""

    def __init__(self, real, revisits):
        self.supports, self.source, self._revisits = real.supports, real.source, revisits

    def revisits_rows(self, loop):
        return self._revisits

    def prepare(self, program, loop):
        steps, per_row = program.steps, program.per_row()
        dtypes = [step.dtype for step in steps if step.op == "load"]
        inputs, outer = len(dtypes), len(loop.shape) - loop.reduced
        dtypes += [steps[position].dtype for position in program.stored]
        assert len(dtypes) == len(loop.strides) <= tuning.MOST_ARRAYS
        assert len(steps) <= tuning.MOST_STEPS
        assert 0 not in loop.shape
        assert bool(loop.reduced) == any(step.op in REDUCTIONS for step in steps)
        uses_reduction = []
        for step, is_per_row in zip(steps, per_row, strict=True):
            uses_reduction.append(step.op in REDUCTIONS or any(uses_reduction[arg] for arg in step.args))
            assert self._revisits or is_per_row or not uses_reduction[-1]
        for position, strides in zip(program.stored, loop.strides[inputs:], strict=True):
            assert not loop.reduced or per_row[position] != any(strides[outer:])

        def run(addresses, scalars):
            arrays = []
            for address, dtype, strides in zip(addresses, dtypes, loop.strides, strict=True):
                assert address % dtype.itemsize == 0
                in_bytes = tuple(stride * dtype.itemsize for stride in strides)
                arrays.append(array_at(address, form(dtype, loop.shape, in_bytes, 0, True, False)))
            for (at, out), (other_at, other) in itertools.product(enumerate(arrays), repeat=2):
                if at >= inputs and at != other_at and np.shares_memory(out, other):
                    assert other_at < inputs
                    assert not loop.reduced
                    assert out.__array_interface__ == other.__array_interface__
            values = reference.evaluate(program, loop.shape, loop.reduced, arrays[:inputs], scalars)
            for out, value in zip(arrays[inputs:], [each.copy() for each in values], strict=True):
                out[...] = value

        return run


class Spy:
    def __init__(self, emitter):
        self.supports, self.revisits_rows, self.source = (
            emitter.supports,
            emitter.revisits_rows,
            emitter.source,
        )
        self._prepare, self.prepared, self.launched = emitter.prepare, [], []

    def prepare(self, program, loop):
        kernel = self._prepare(program, loop)
        self.prepared.append(program)

        def run(addresses, scalars):
            self.launched.append((program, loop))
            kernel(addresses, scalars)

        return run


class Device:
    def __init__(self, name, monkeypatch):
        kind_name, _, interpreted = name.partition("-")
        self.kind, self.is_gpu = kinds.kind_named(kind_name, monkeypatch), kind_name != "numpy"
        monkeypatch.setattr(place, "_places", {})
        home = place.place_of(self.kind.wrap(np.zeros(1)))
        real = home.emitter
        self.spy = home.emitter = Spy(
            Interpreter(real, revisits=interpreted != "once") if interpreted else real
        )
        if name == "emulated":
            _undo_first_runs(monkeypatch)

    def put(self, x):
        return self.kind.wrap(copy.copy(x)) if isinstance(x, np.ndarray) else x

    def get(self, x):
        return self.kind.unwrap(x) if hasattr(x, "shape") else x

    def check(self, function, *args, kernels=None, roundings=0, **kwargs):
        """The fused function gives what the plain one does, and leaves its arguments in the same state."""
        theirs, ours = [copy.copy(x) for x in args], [self.put(x) for x in args]
        with np.errstate(all="ignore"):
            expected = function(*theirs, **kwargs)
            self.spy.launched.clear()
            result = whitecap.fuse(function)(*ours, **kwargs)
        self.assert_same([result, ours], [expected, theirs], roundings)
        assert kernels in (None, len(self.spy.launched))
        return result

    def assert_same(self, actual, expected, roundings=0):
        if isinstance(expected, tuple | list | dict):
            assert (type(actual), len(actual)) == (type(expected), len(expected))
            for key in expected if isinstance(expected, dict) else range(len(expected)):
                self.assert_same(actual[key], expected[key], roundings)
        elif isinstance(expected, np.ndarray | np.number | np.bool):
            if (
                self.is_gpu
                and expected.dtype in DTYPES
                and type(expected) in (np.ndarray, expected.dtype.type)
            ):
                assert type(actual) is type(self.put(np.zeros(1)))
                actual = self.get(actual)
            else:
                assert type(actual) is type(expected)
            assert (actual.shape, actual.dtype.name) == (expected.shape, expected.dtype.name)
            if roundings and expected.dtype.kind in "fc":
                allowed = roundings * float(np.finfo(expected.dtype).eps)
                scale = float(np.abs(expected[np.isfinite(expected)]).max(initial=0))
                np.testing.assert_allclose(actual, expected, rtol=0, atol=allowed * scale)
            else:
                np.testing.assert_array_equal(actual, expected)
        else:
            assert (type(actual), actual) == (type(expected), expected)


def _undo_first_runs(monkeypatch):
    """The emulator runs a kernel twice, and in between it restores only the arrays that it allocated."""
    addressed, before, load = weakref.WeakValueDictionary(), [], emulator._load

    def address(x):
        addressed[id(x)] = x
        return x.ctypes.data

    def launch(instance, *args):
        is_second = args[-1]
        for array, values in before if is_second else ():
            array[...] = values
        before[:] = [] if is_second else [(x, x.copy()) for x in addressed.values() if x.flags.writeable]
        return load(instance)(*args)

    monkeypatch.setattr(runtime, "address", address)
    monkeypatch.setattr(emulator, "_load", lambda instance: lambda *args: launch(instance, *args))


def on(*names):
    """Run a test's `device` fixture on only these."""
    return pytest.mark.parametrize("device", names, indirect=True)
