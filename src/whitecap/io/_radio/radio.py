"""`open_radio`, and the blocks that it hands out."""

import math
import os
import threading
import weakref
from collections.abc import Iterator
from contextlib import ExitStack
from typing import Any, Self

import numpy as np

from ..._core.warning import warn
from ..._interop import gpu, page_locked
from ..._ops.widen import widen
from .._arguments import checked_rate, finite_number, whole_number
from .._sample_format import SampleFormat
from .address import RtlTcpAddress, parse_address
from .link import Link, Settings
from .ring import Gap, Loss, Ring
from .rtl_tcp import RtlTcpLink
from .soapy import SoapyLink

# Long enough to sit out the first compilation of a receiver's kernels.
_DEFAULT_BACKLOG_SECONDS, _DEFAULT_BACKLOG_BYTES = 20, 2**27
_MOST_BACKLOG_BYTES = 2**34
_LONGEST_TIMEOUT = 86400
_MOST_WARNINGS = 10


class GapWarning(UserWarning):
    """A radio's samples were lost, and reception went on."""


def open_radio(
    url: str,
    sample_rate: float,
    center_frequency: float,
    *,
    gain: float | None = None,
    ppm: float = 0.0,
    antenna: str | None = None,
    backlog: float | None = None,
    timeout: float = 5.0,
) -> "Radio":
    """Tune a receiver and start to receive.

    `url` is "rtl_tcp://HOST:PORT", or "soapy:driver=NAME,..." with SoapySDR's device arguments. `gain` is in
    decibels, or None for the device's automatic gain. `ppm` corrects its crystal. `backlog` is how many
    seconds the reader may fall behind before samples are dropped: by default 20, or what 128 MiB holds.
    `timeout` is how many seconds the radio may be silent.
    """
    address = parse_address(url)
    settings = Settings(
        float(checked_rate(sample_rate)),
        finite_number(center_frequency, "center_frequency"),
        None if gain is None else finite_number(gain, "gain"),
        finite_number(ppm, "ppm"),
        antenna,
        min(_seconds(timeout, "timeout"), _LONGEST_TIMEOUT),
    )
    if settings.center_frequency < 0:
        raise ValueError(f"center_frequency must not be negative, but it is {center_frequency}")
    kind: Any = RtlTcpLink if isinstance(address, RtlTcpAddress) else SoapyLink
    capacity = _capacity(kind, settings.sample_rate, backlog)
    gpu.is_usable()  # the first probe takes a second, in which a streaming radio would go unread
    with ExitStack() as on_failure:
        link = kind(address, settings)
        on_failure.callback(link.close)
        ring = Ring(link, capacity, settings.timeout)
        on_failure.pop_all()
    return Radio(link, ring)


def _seconds(value: Any, name: str) -> float:
    if finite_number(value, name) <= 0:
        raise ValueError(f"{name} must be above 0 seconds, not {value}")
    return float(value)


def _capacity(kind: type[Link], sample_rate: float, backlog: float | None) -> int:
    sample_bytes = np.dtype(kind.dtype).itemsize * math.prod(kind.sample_shape)
    if backlog is None:
        samples = min(_DEFAULT_BACKLOG_SECONDS * sample_rate, _DEFAULT_BACKLOG_BYTES / sample_bytes)
    elif (samples := _seconds(backlog, "backlog") * sample_rate) * sample_bytes > _MOST_BACKLOG_BYTES:
        raise ValueError(
            f"backlog is in seconds, and {backlog:g} would pass the limit of {_MOST_BACKLOG_BYTES >> 30} GiB"
        )
    return max(round(samples), 2)


class Radio:
    """A receiver that is running. `sample_rate` and `center_frequency` are those that it took."""

    def __init__(self, link: Link, ring: Ring) -> None:
        self._link, self._ring = link, ring
        self._gaps: list[Gap] = []
        self._position = 0
        self._upload: Any = None  # the event after which the GPU has read the samples last taken
        self._taking = threading.Lock()
        self._process = os.getpid()
        self._finalizer = weakref.finalize(self, _close, ring, self._process)

    @property
    def sample_rate(self) -> float:
        return self._link.sample_rate

    @property
    def center_frequency(self) -> float:
        return self._link.center_frequency

    @property
    def gaps(self) -> list[Gap]:
        """The `position` and `length` of each loss in the blocks handed out so far."""
        return list(self._gaps)

    def blocks(self, n: int, *, device: Any = None, raw: bool = False) -> Iterator[Any]:
        """New arrays of `n` complex64 samples, until `close`. A later call goes on where this one stopped.

        With `raw`, rtl_tcp's bytes come unscaled, with shape (n, 2). If the radio fails, a last, shorter
        block holds what had arrived, and then the error is raised.
        """
        if self._ring.closed:
            raise ValueError(f"{self._link.name} is closed")
        return self._blocks(whole_number(n, "n", 1), gpu.number_of(device), raw)

    def close(self) -> None:
        """Stop receiving and let go of the device. Loops over `blocks` end, on any thread."""
        self._finalizer()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_exception: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"<radio {self._link.name}, {self.sample_rate:.10g} S/s at {self.center_frequency:.10g} Hz>"

    def _blocks(self, n: int, gpu_number: int | None, raw: bool) -> Iterator[Any]:
        while True:
            if os.getpid() != self._process:
                raise RuntimeError(f"{self._link.name} belongs to the process that opened it, not to a fork")
            with self._taking, ExitStack() as context:
                xp: Any = np
                if gpu_number is not None:
                    xp = gpu.cupy()
                    context.enter_context(xp.cuda.Device(gpu_number))
                block = self._take(xp, n)
                ended = len(block) < n
                for loss in self._ring.losses_before(self._position + ended):
                    self._report(loss)
                if not raw and block.ndim == 2 and len(block):
                    widening = SampleFormat(block.dtype.kind, block.itemsize).widening
                    block = widen(block, widening).view(np.complex64)[:, 0]
            if len(block):
                yield block
            if ended:
                if self._ring.failure is not None and not self._ring.closed:
                    raise self._ring.failure
                return

    def _take(self, xp: Any, n: int) -> Any:
        block = xp.empty((n, *self._link.sample_shape), self._link.dtype)
        filled = 0
        while filled < n:
            self._release_taken()
            parts = self._ring.wait_for(self._position, min(n - filled, self._ring.half))
            if not parts:
                return block[:filled]
            for part in parts:
                self._copy(xp, part, block[filled : filled + len(part)])
                filled += len(part)
                self._position += len(part)
        if xp is np:
            self._release_taken()
        return block

    def _copy(self, xp: Any, part: Any, target: Any) -> None:
        if xp is np:
            target[...] = part
            return
        page_locked.lend(part, gpu.current())
        target.set(part)  # returns before the copy has run
        self._upload = xp.cuda.get_current_stream().record()

    def _release_taken(self) -> None:
        if self._upload is not None:
            self._upload.synchronize()
            self._upload = None
        self._ring.release(self._position)

    def _report(self, loss: Loss) -> None:
        self._gaps.append(loss.gap)
        if len(self._gaps) > _MOST_WARNINGS:
            return
        position, length = loss.gap
        amount = "samples" if length is None else f"{length:,} samples ({length / self.sample_rate:.3g} s)"
        cause = "they were not read in time" if loss.ring_was_full else "the device overflowed"
        message = f"{self._link.name}: a gap at sample {position:,}: {amount} were lost, because {cause}"
        if len(self._gaps) == _MOST_WARNINGS:
            message += "; later gaps get no warning"
        warn(message, GapWarning)


def _close(ring: Ring, process: int) -> None:
    if os.getpid() == process:  # a forked child has no reader thread, and must leave the device alone
        ring.close()
