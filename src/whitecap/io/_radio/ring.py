"""A page-locked ring between the thread that reads a radio and the one that wants its samples.

The consumer takes at most half at a time, so one half fills while the other is copied or uploaded. The
reader never waits and never overwrites: when the ring is full it drops what arrives, and notes a gap.
"""

import threading
import time
from collections import deque
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...memory import pinned
from .link import Link

_PACKET_SAMPLES = 2**17
_CLOSING_SECONDS = 5
_SIGNAL_CHECK_SECONDS = 0.1  # Ctrl-C ends no wait if it came just before, or went to another thread


class Gap(NamedTuple):
    position: int  # how many samples were delivered before it
    length: int | None  # how many were lost, if known


class Loss(NamedTuple):
    gap: Gap
    ring_was_full: bool


class Ring:
    def __init__(self, link: Link, capacity: int, timeout: float) -> None:
        self._link, self._timeout = link, timeout
        self._samples = pinned((capacity, *link.sample_shape), link.dtype)
        self.half = capacity // 2
        self._changed = threading.Condition()
        self._written = self._released = 0  # both count from the start of reception
        self._awaited = 0
        self._losses: deque[Loss] = deque()
        self._dropping = self._ended = self.closed = False
        self.failure: Exception | None = None
        self._reader = threading.Thread(target=self._run, name=f"whitecap {link.name}", daemon=True)
        self._reader.start()

    def wait_for(self, start: int, count: int) -> list[NDArray[Any]]:
        """Views of `count` samples, or fewer once reception has ended. They hold until `release`."""
        with self._changed:
            self._awaited = start + count
            while not (self._written >= self._awaited or self._ended or self.closed):
                self._changed.wait(_SIGNAL_CHECK_SECONDS)
            count = 0 if self.closed else min(count, self._written - start)
        return [part for part in self._views(start, count) if len(part)]

    def release(self, position: int) -> None:
        with self._changed:
            self._released = position

    def losses_before(self, position: int) -> list[Loss]:
        found = []
        with self._changed:
            while self._losses and self._losses[0].gap.position < position:
                found.append(self._losses.popleft())
        return found

    def close(self) -> None:
        with self._changed:
            self.closed = True
            self._changed.notify_all()
        if threading.current_thread() is not self._reader:  # the garbage collector runs on any thread
            self._reader.join(_CLOSING_SECONDS)

    def _run(self) -> None:
        try:
            try:
                self._receive()
            finally:
                self._link.close()
        except Exception as error:
            self.failure = error
        finally:
            with self._changed:
                self._ended = True
                self._changed.notify_all()

    def _receive(self) -> None:
        packet = np.empty((min(_PACKET_SAMPLES, self.half), *self._link.sample_shape), self._link.dtype)
        last_arrival = time.monotonic()
        while not self.closed:
            asked_at = time.monotonic()
            count, lost = self._link.read(packet)
            if count:
                self._store(packet[:count], lost)
                last_arrival = time.monotonic()
            elif asked_at - last_arrival > self._timeout:
                raise TimeoutError(f"{self._link.name}: stalled: no samples came for {self._timeout:g} s")

    def _store(self, packet: NDArray[Any], lost: int | None) -> None:
        free = len(self._samples) - (self._written - self._released)
        # Resuming only at half empty makes a few long gaps, with usable stretches between them.
        kept = 0 if self._dropping and free < self.half else min(len(packet), free)
        self._dropping = kept < len(packet)
        first, second = self._views(self._written, kept)
        first[...], second[...] = packet[: len(first)], packet[len(first) : kept]
        with self._changed:
            if lost != 0:
                self._lose(lost, ring_was_full=False)
            self._written += kept
            if self._dropping:
                self._lose(len(packet) - kept, ring_was_full=True)
            if self._written >= self._awaited:
                self._changed.notify_all()

    def _views(self, start: int, count: int) -> tuple[NDArray[Any], NDArray[Any]]:
        first = self._samples[start % len(self._samples) :][:count]
        return first, self._samples[: count - len(first)]

    def _lose(self, length: int | None, ring_was_full: bool) -> None:
        if self._losses and self._losses[-1].gap.position == self._written:
            (_, earlier), was_full = self._losses.pop()
            length = None if length is None or earlier is None else earlier + length
            ring_was_full |= was_full
        self._losses.append(Loss(Gap(self._written, length), ring_was_full))
