"""Plans the transforms of kernels/block_fft.cuh and chirp_fft.cuh: radices, teams and tables."""

import functools
import math
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..._core.arrays import DType
from ..._core.integers import power_of_two
from ..._core.lines import Lines
from ..._core.memo import ArrayMemo, frozen
from ..._core.segments import complex_dtype
from . import fft_tuning as tuning
from . import runtime
from .compiler import Instance
from .runtime import Launch, Limits
from .signal import cpp_type

_SMALL_PRIMES = 2 * 3 * 5 * 7 * 11 * 13 * 17 * 19 * 23 * 29 * 31
_SECTOR_BYTES = 32
PROCESSOR_REGISTERS, _MOST_REGISTERS, _MOST_RESIDENT_THREADS = 65536, 255, 1024
_TEAMS = (1, 2, 4, 8, 16, *range(32, 1025, 32))
_tables = ArrayMemo()


class BlockFft(NamedTuple):
    real: DType
    radices: tuple[int, ...]
    team: int
    abreast: int = 1
    resident: int = 1  # blocks that must fit a processor's registers
    chirped: int = 0  # the size, if the radices only convolve with a chirp
    least_threads: int = tuning.LEAST_THREADS

    @property
    def points(self) -> int:
        return math.prod(self.radices)

    @property
    def size(self) -> int:
        return self.chirped or self.points

    @property
    def threads(self) -> int:
        group = self.team * self.abreast
        return group * max(1, self.least_threads // group)

    @property
    def slots(self) -> int:
        return max(_slots(self.points, self.team, radix) for radix in self.radices)

    def registers(self, copies: float = 1) -> int:
        """Of a thread that keeps this many copies of its points."""
        for_points = int(copies * self.slots * self.real.itemsize) // 2
        return min(for_points + tuning.SPARE_REGISTERS[self.real.itemsize], _MOST_REGISTERS)

    @property
    def back(self) -> "BlockFft":
        """The plan that takes points in the slots where this one leaves them."""
        is_own_way_back = self.chirped or self.slots * self.team == self.size
        return self if is_own_way_back else self._replace(radices=self.radices[::-1])

    @property
    def _plain(self) -> "BlockFft":
        return self._replace(chirped=0)

    @property
    def pitch(self) -> int:
        """Room for the padding of the first trade, either way round."""
        firsts = {self.radices[0], self._plain.back.radices[0]}
        return self.points + max(self.points // radix if radix % 4 == 0 else 1 for radix in firsts)

    @property
    def shared_bytes(self) -> int:
        return self.threads // self.team * self.pitch * 2 * self.real.itemsize

    @property
    def cpp(self) -> str:
        if self.chirped:
            plain = self._plain
            return f"ChirpFft<{_listed(plain.cpp, plain.back.cpp, self.size, len(plain._turns()))}>"
        team = _listed(cpp_type(self.real), self.team, self.abreast, self.threads, self.resident, self.pitch)
        return f"BlockFft<Team<{team}>, {_listed(self.slots, *self.radices)}>"

    def launch(self, file: str, kernel: str, *arguments: object, teams: int) -> Launch:
        """Of a kernel whose first template argument is this transform."""
        instance = Instance(file, f"{kernel}<{_listed(self.cpp, *arguments)}>")
        return Launch(instance, -(-teams * self.team // self.threads), self.threads, self.shared_bytes)

    def twiddles(self) -> Any:
        """On the GPU: the tables that the transform reads."""
        make = self._chirp_tables if self.chirped else lambda: self._roots(self._turns())
        return runtime.compact(_tables.get((self.real, self.radices, self.team, self.chirped), make))

    def _turns(self) -> NDArray[Any]:
        """For each pass, [radix][points that earlier passes have joined]."""
        spans = [(radix, math.prod(self.radices[:done])) for done, radix in enumerate(self.radices)]
        turns = [np.outer(np.arange(radix), np.arange(span)) / (radix * span) for radix, span in spans]
        return np.concatenate(turns, axis=None)

    def _chirp_tables(self) -> NDArray[Any]:
        size, plain, lags = self.size, self._plain, np.arange(1 - self.size, self.size)
        around = np.zeros(self.points, complex)
        around[lags] = np.exp(1j * np.pi * (lags**2 % (2 * size)) / size)
        roots = (self._roots(each._turns()) for each in (plain, plain.back))
        tables = around[:size].conj(), np.fft.fft(around, norm="forward"), *roots
        return frozen(np.concatenate(tables).astype(complex_dtype(self.real)))

    def half_turn(self) -> Any:
        """On the GPU: the roots that unpack a real transform of twice this size."""
        size = self.size
        return runtime.compact(
            _tables.get((self.real, size), lambda: self._roots(np.arange(size) / (2 * size)))
        )

    def _roots(self, turns: NDArray[Any]) -> NDArray[Any]:
        return frozen(np.exp(-2j * np.pi * turns).astype(complex_dtype(self.real)))


def block_fft(
    size: int,
    real: DType,
    lines: Lines | None,
    itemsize: int,
    limits: Limits,
    copies: float = 1,
    *,
    wide: bool = False,
    run_bytes: int = _SECTOR_BYTES,
) -> BlockFft | None:
    """A plan for a kernel that keeps `copies` of its points in registers, or None if no team can hold it.

    A `wide` kernel does little else, so it can afford more points a thread where that saves a pass.
    Where lines interleave, teams go abreast until they read `run_bytes` together.
    """
    choice, chirped = _choice(size, real, wide), 0
    if choice is None:  # half of a chirp's points are padding, of which no copy is kept
        choice, chirped, copies = _choice(_chirp_size(size), real, wide), size, max(1.5, copies / 2 + 0.5)
    if choice is None or BlockFft(real, *choice).shared_bytes > limits.shared_bytes:
        return None
    plan = BlockFft(real, *choice, chirped=chirped)
    interleaved = 1 if lines is None else min(lines.bundle, run_bytes // itemsize)
    while 2 * plan.abreast <= interleaved and 2 * plan.abreast * plan.team <= tuning.MOST_TEAM:
        wider = plan._replace(abreast=2 * plan.abreast)
        if wider.shared_bytes > limits.shared_bytes:
            break
        plan = wider
    resident = min(
        min(PROCESSOR_REGISTERS // plan.registers(copies), _MOST_RESIDENT_THREADS) // plan.threads,
        limits.shared_bytes // plan.shared_bytes,
    )
    return plan._replace(resident=max(resident, 1))


def _choice(size: int, real: DType, wide: bool) -> tuple[tuple[int, ...], int] | None:
    snug = size & (size - 1) == 0
    choices = (_cheapest(size, slots if snug else slots * 3 // 2) for slots in tuning.SLOTS[real.itemsize])
    fewest_passes = wide and snug
    return min(filter(None, choices), key=lambda each: len(each[0]) if fewest_passes else 0, default=None)


def _chirp_size(size: int) -> int:
    return min(odd * 2 * power_of_two((2 * size - 2) // odd) for odd in tuning.CHIRP_ODD_FACTORS)


def is_worth_compiling(size: int, samples: int) -> bool:
    return size >= tuning.LEAST_SIZE and (size & (size - 1) == 0 or samples >= tuning.LEAST_FOR_ANY_SIZE)


def _listed(*arguments: object) -> str:
    return ", ".join(str(each).lower() if isinstance(each, bool) else str(each) for each in arguments)


def _slots(size: int, team: int, radix: int) -> int:
    return -(-size // (radix * team)) * radix


@functools.lru_cache(maxsize=256)
def _cheapest(size: int, most_slots: int) -> tuple[tuple[int, ...], int] | None:
    """The radices and the team that take the fewest instructions, counting those of idle threads."""
    if size > most_slots * tuning.MOST_TEAM or pow(_SMALL_PRIMES, size.bit_length(), size):
        return None

    def cost(choice: tuple[tuple[int, ...], int]) -> int:
        radices, team = choice
        passes = sum(
            _slots(size, team, radix) * (3 * math.log2(radix) + tuning.PASS_COST) for radix in radices
        )
        return round(max(team, math.sqrt(team * tuning.LEAST_COALESCED_TEAM)) * (passes + tuning.THREAD_COST))

    choices = [
        (radices, team)
        for radices in _factorisations(size, most_slots)
        for team in _TEAMS
        if team <= min(size // radices[-1] + 31, size, tuning.MOST_TEAM)
        and all(_slots(size, team, radix) <= most_slots for radix in radices)
    ]
    return min(choices, key=cost, default=None)


def _factorisations(size: int, largest: int) -> Iterator[tuple[int, ...]]:
    """Into radices that never grow, those that start largest first."""
    for radix in range(min(size, largest), 1, -1):
        if size % radix == 0:
            rests = [()] if radix == size else _factorisations(size // radix, radix)
            yield from ((radix, *rest) for rest in rests)
