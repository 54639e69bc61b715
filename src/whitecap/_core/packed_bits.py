"""Binary morphology as steps over an image of packed bits.

The image lies in one flat array of words, with the border's value in the gaps between its rows and planes and
in a guard at each end. A neighbour is then a fixed distance away in any rank, and no step tests for an edge:
a second array marks the live bits, which are those inside the image and the mask, and only they change.
"""

import math
from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from .arrays import Array, DType, Shape
from .integers import ceil_div, round_up
from .memo import frozen
from .ranking import element_strides
from .window import Window, last_spanned

BLOCK_WORDS = 128  # the body and the guards are whole blocks
_FIRST_BATCH, _LONGEST_BATCH = 24, 768  # of iterations between two tests for change
_RADIX = 4  # of the steps that build up a box


class Rule(NamedTuple):
    """An output is true if all under `ones` are true and all under `zeros` are false, or else the reverse."""

    ones: Window | None
    zeros: Window | None
    inverted: bool = False
    iterations: int | None = 1  # None is until nothing changes

    def windows(self) -> list[tuple[Window, int]]:
        """Each with the word that turns its wanted value into ones."""
        return [(window, flip) for window, flip in ((self.ones, 0), (self.zeros, -1)) if window is not None]


class Morphing(NamedTuple):
    rules: tuple[Rule, ...]  # applied in turn
    border: bool


class Layout(NamedTuple):
    lengths: Shape  # of the axes that count rows
    spaced: Shape  # the same with their gaps
    width: int  # samples in a row
    pitch: int  # words in a row and its gap
    guard: int
    body: int

    @property
    def total(self) -> int:
        return self.body + 2 * self.guard


class Reach(NamedTuple):
    rows: int
    bits: int


class Step(NamedTuple):
    terms: NDArray[np.int64]  # for each neighbour its distance in rows, words and bits, and its flip; flat
    inverted: bool
    iterations: int | None
    reach: Reach

    @property
    def neighbours(self) -> int:
        return len(self.terms) // 4


def value_bits(dtype: DType) -> int:
    """As a signed word, the bits that are all clear in a zero sample: a float's sign is not among them."""
    return (1 << 8 * dtype.itemsize - 1) - 1 if dtype.kind == "f" else -1


def steps_of(
    shape: Shape, params: Morphing, masked: bool, word_bits: int, step_cost: int
) -> tuple[Layout, list[Step]]:
    """`step_cost` is what a further step costs the device, counted in neighbours."""
    parts = [part for rule in params.rules for part in _parts(shape, rule, masked, step_cost)]
    reach = np.abs(np.concatenate([part.offsets for part in parts])).max(axis=0, initial=0).tolist()
    along = last_spanned(tuple(each + 1 for each in reach))
    width, scale = math.prod(shape[along:]), math.prod(shape[along + 1 :])
    spaced = tuple(shape[axis] + (reach[axis] if axis else 0) for axis in range(along))
    pitch = ceil_div(width + (reach[along] * scale if along else 0), word_bits)

    steps, farthest = [], 0
    for offsets, flips, inverted, iterations in parts:
        rows = offsets[:, :along] @ np.array(element_strides(spaced), np.int64)
        bits = offsets[:, along] * scale
        terms = frozen(np.stack([rows, *np.divmod(bits, word_bits), flips], axis=1).ravel())
        step_reach = Reach(*(int(np.abs(each).max(initial=0)) for each in (rows, bits)))
        steps.append(Step(terms, inverted, iterations, step_reach))
        farthest = max(farthest, step_reach.rows * pitch + step_reach.bits // word_bits + 1)
    counted = [axis for axis in range(along) if spaced[axis] > 1]
    lengths, spaced = (tuple(sizes[axis] for axis in counted) for sizes in (shape, spaced))
    guard, body = (round_up(words, BLOCK_WORDS) for words in (farthest, math.prod(spaced) * pitch))
    return Layout(lengths, spaced, width, pitch, guard, body), steps


class _Part(NamedTuple):
    offsets: NDArray[np.int64]
    flips: NDArray[np.int64]
    inverted: bool
    iterations: int | None


def _parts(shape: Shape, rule: Rule, masked: bool, step_cost: int) -> list[_Part]:
    windows = rule.windows()
    window, flip = windows[0]
    if len(windows) == 1 and window.members is None and rule.iterations is not None and not masked:
        lines = list(_box_in_lines(shape, window, rule.iterations))
        if 0 < sum(len(line) + step_cost for line in lines) < rule.iterations * window.population + step_cost:
            return [_Part(line, np.full(len(line), flip), rule.inverted, 1) for line in lines]
    offsets = np.concatenate([window.offsets() for window, _ in windows])
    flips = np.concatenate([np.full(window.population, flip) for window, flip in windows])
    lengths = np.array(shape)  # all that is farther is border too
    return [_Part(offsets.clip(-lengths, lengths), flips, rule.inverted, rule.iterations)]


def _box_in_lines(shape: Shape, box: Window, iterations: int) -> Iterator[NDArray[np.int64]]:
    """Offsets of steps that add up to a repeated box. Each looks one way, so the border can stay as it is."""
    for axis, (length, extent, centre) in enumerate(zip(shape, box.extents, box.centres, strict=True)):
        for sign, reach in ((-1, centre), (1, extent - 1 - centre)):
            covered, wanted = 1, min(reach * iterations, length) + 1
            while covered < wanted:
                distances = sorted({min(each * covered, wanted - covered) for each in range(_RADIX)})
                line = np.zeros((len(distances), len(shape)), np.int64)
                line[:, axis] = [sign * distance for distance in distances]
                covered += distances[-1]
                yield line


def iterate(iterations: int | None, advance: Callable[[int], None], images: Array) -> None:
    """Iterates by `advance(count)`, which leaves its last two states in `images[0]` and `images[1]`.

    Only long runs ask whether anything still changes, and seldom, since a GPU makes the host wait for that.
    """
    batch, done, kept, kept_at = _FIRST_BATCH, 0, None, _LONGEST_BATCH
    while iterations is None or iterations - done > _LONGEST_BATCH:
        advance(batch)
        advance(1)
        if (images[0] == images[1]).all():
            return
        done, batch = done + batch + 1, min(2 * batch, _LONGEST_BATCH)
        if iterations is None:
            if kept is not None and (images[0] == kept).all():
                raise ValueError("the image goes round in a cycle and never settles; give iterations >= 1")
            if done > kept_at:  # a copy at doubling intervals catches a cycle of any length
                kept, kept_at = images[0].copy(), 2 * done
    if iterations > done:
        advance(iterations - done)
