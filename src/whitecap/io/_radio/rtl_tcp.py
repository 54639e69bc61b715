"""A client of rtl_tcp: a greeting, five-byte commands that get no reply, then unframed cu8."""

import socket
import struct
from contextlib import ExitStack
from enum import IntEnum
from typing import Any

from numpy.typing import NDArray

from .._rates import figure
from .address import RtlTcpAddress
from .link import Arrival, Settings

_MAGIC, _GREETING_BYTES = b"RTL0", 12
_RATES = ((225_001, 300_000), (900_001, 3_200_000))
_MOST_DECIBELS, _MOST_PPM = 60, 1000  # beyond any tuner and any crystal
_POLL_SECONDS = 0.05


class _Command(IntEnum):
    FREQUENCY = 1
    RATE = 2
    MANUAL_GAIN = 3
    GAIN = 4
    PPM = 5


class RtlTcpLink:
    dtype = "uint8"
    sample_shape: tuple[int, ...] = (2,)

    def __init__(self, address: RtlTcpAddress, settings: Settings) -> None:
        self.name = str(address)
        self.sample_rate = float(round(settings.sample_rate))
        self.center_frequency = float(round(settings.center_frequency))
        self._check(settings)
        self._half_sample = b""
        with ExitStack() as on_failure:
            self._socket = on_failure.enter_context(self._connect(address, settings.timeout))
            self._expect_greeting(settings.timeout)
            self._send(settings)
            self._socket.settimeout(_POLL_SECONDS)
            on_failure.pop_all()

    def read(self, into: NDArray[Any]) -> Arrival:
        space = into.data.cast("B")
        kept = len(self._half_sample)
        space[:kept] = self._half_sample
        try:
            received = self._socket.recv_into(space[kept:])
        except TimeoutError:
            return Arrival(0)
        except OSError as error:
            raise self._broken(error) from error
        if received == 0:
            raise ConnectionError(f"{self.name}: the server closed the connection")
        count = (kept + received) // 2
        self._half_sample = bytes(space[2 * count : kept + received])
        return Arrival(count)

    def close(self) -> None:
        self._socket.close()

    def _check(self, settings: Settings) -> None:
        """The server never says that it refused a setting, so its limits are applied here."""
        if not any(low <= self.sample_rate <= high for low, high in _RATES):
            rates = " or ".join(f"{low:,} to {high:,}" for low, high in _RATES)
            cause = f"the sample rate must be {rates}, not {figure(settings.sample_rate)}"
        elif self.center_frequency >= 2**32:
            cause = f"the protocol cannot tune above 4.29 GHz, as {figure(self.center_frequency)} Hz needs"
        elif abs(settings.gain or 0) > _MOST_DECIBELS:
            cause = f"the gain is in decibels, and no tuner reaches {settings.gain:g}"
        elif abs(settings.ppm) > _MOST_PPM:
            cause = f"the correction must be within {_MOST_PPM} ppm, not {settings.ppm:g}"
        elif settings.antenna is not None:
            cause = "there is no choice of antenna"
        else:
            return
        raise ValueError(f"{self.name}: {cause}")

    def _connect(self, address: RtlTcpAddress, timeout: float) -> socket.socket:
        try:
            return socket.create_connection(address, timeout)
        except ConnectionRefusedError:
            raise ConnectionRefusedError(
                f"{self.name}: the connection was refused; is rtl_tcp running, and listening on that address?"
            ) from None
        except TimeoutError:
            raise TimeoutError(f"{self.name}: the host did not answer within {timeout:g} s") from None
        except OSError as error:
            raise ConnectionError(f"{self.name}: cannot connect: {error.strerror or error}") from error

    def _expect_greeting(self, timeout: float) -> None:
        greeting = b""
        while len(greeting) < _GREETING_BYTES:
            try:
                part = self._socket.recv(_GREETING_BYTES - len(greeting))
            except TimeoutError:
                raise TimeoutError(
                    f"{self.name}: no greeting came within {timeout:g} s; rtl_tcp serves one client at a "
                    "time, so another may be connected"
                ) from None
            except OSError as error:
                raise self._broken(error) from error
            if not part:
                raise ConnectionError(f"{self.name}: the server closed the connection before its greeting")
            greeting += part
            if not _MAGIC.startswith(opening := greeting[: len(_MAGIC)]):
                raise ConnectionError(
                    f"{self.name}: this is no rtl_tcp server: it began with {opening.hex(' ').upper()}, "
                    f"not with the greeting {_MAGIC.decode()}"
                )

    def _send(self, settings: Settings) -> None:
        # A server keeps its last client's settings, so the defaults are sent too.
        commands = {
            _Command.RATE: self.sample_rate,
            _Command.PPM: settings.ppm,
            _Command.FREQUENCY: self.center_frequency,
            _Command.MANUAL_GAIN: settings.gain is not None,
        }
        if settings.gain is not None:
            commands[_Command.GAIN] = 10 * settings.gain
        words = (struct.pack(">BI", command, round(value) % 2**32) for command, value in commands.items())
        try:
            self._socket.sendall(b"".join(words))
        except OSError as error:
            raise self._broken(error) from error

    def _broken(self, error: OSError) -> ConnectionError:
        return ConnectionError(f"{self.name}: the connection was closed: {error.strerror or error}")
