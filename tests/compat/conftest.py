import gc
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import pytest

from tests import emulator, kinds
from tests.emulator.standin_cupy import StandInGpu
from whitecap._interop import gpu
from whitecap.signal._extras import wavelets


class Machine(NamedTuple):
    array_type: type
    wrap: Callable
    unwrap: Callable

    def fetch(self, result):
        """A result on the host, having checked that it lay where cuSignal would put it."""
        assert type(result) is self.array_type
        return self.unwrap(result)


@pytest.fixture(params=kinds.LEAVES)
def machine(request, monkeypatch):
    """One without a GPU, one with the emulator for a GPU, and one with a real GPU."""
    kind = kinds.kind_named(request.param, monkeypatch)
    if kind.name == "numpy":
        monkeypatch.setattr(gpu, "problem", lambda: "the test hides it")
    if kind.name == "emulated":
        standin = StandInGpu().install(monkeypatch)
        gpu.cupy().empty = lambda shape, dtype=float: gpu.cupy().ndarray(shape, dtype)
        monkeypatch.setattr(wavelets, "_maker", wavelets._maker.__wrapped__)
        yield Machine(emulator.EmulatedArray, standin.array, lambda x: x.get())
        gc.collect(1)
    else:
        yield Machine(type(kind.wrap(np.zeros(1))), kind.wrap, kind.unwrap)
