"""SoapySDR devices, through its own binding. Drivers ignore settings silently, so each one is read back."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

from numpy.typing import NDArray

from .._rates import figure
from .address import SoapyAddress
from .link import Arrival, Settings

# How far a clock divider, a synthesiser or a gain stage may round. Beyond this, the request was ignored.
_RATE_SLACK, _TUNING_SLACK = 1e-3, 1e-2  # both as parts of the sample rate
_GAIN_SLACK_DECIBELS = 6
_SHORTEST_WAIT, _LONGEST_WAIT = 0.002, 0.1


def _binding() -> Any:
    try:
        import SoapySDR
    except ImportError as error:
        raise ImportError(
            f"SoapySDR's Python binding cannot be imported ({error}). pip does not have it: run "
            "`conda install -c conda-forge soapysdr`, or `apt install python3-soapysdr` and link it into "
            "this environment as docs/live-radios.md shows",
            name="SoapySDR",
        ) from error
    return SoapySDR


class SoapyLink:
    dtype = "complex64"  # every driver offers it, whereas their integers differ in full scale
    sample_shape: tuple[int, ...] = ()

    def __init__(self, address: SoapyAddress, settings: Settings) -> None:
        self.name = str(address)
        self._soapy = soapy = _binding()
        self._receiver = (soapy.SOAPY_SDR_RX, 0)
        with ExitStack() as undo:
            with self._attempt("open the device"):
                self._device = device = soapy.Device(address.arguments)
            undo.callback(device.close)
            with self._attempt("apply the settings"):
                self._apply(settings)
            with self._attempt("start receiving"):
                self._stream = device.setupStream(soapy.SOAPY_SDR_RX, soapy.SOAPY_SDR_CF32, [0])
                undo.callback(device.closeStream, self._stream)
                self._packet = device.getStreamMTU(self._stream) or 1024
                if status := device.activateStream(self._stream):
                    raise RuntimeError(soapy.errToStr(status))
                undo.callback(device.deactivateStream, self._stream)
            self._undo = undo.pop_all()
        # Some drivers sleep out the whole wait unless a packet is ready, so a long one would starve them.
        wait = min(max(self._packet / self.sample_rate, _SHORTEST_WAIT), _LONGEST_WAIT)
        self._wait_microseconds = round(wait * 1e6)
        self._overflowed = False
        self._clock = _Clock(self.sample_rate)

    def read(self, into: NDArray[Any]) -> Arrival:
        soapy, count = self._soapy, min(len(into), self._packet)
        # The binding takes a bare address, and would write past a strided or narrower array.
        assert into.flags.c_contiguous
        assert into.dtype == self.dtype
        with self._attempt("receive"):
            result = self._device.readStream(self._stream, [into], count, timeoutUs=self._wait_microseconds)
            if result.ret in (soapy.SOAPY_SDR_OVERFLOW, soapy.SOAPY_SDR_CORRUPTION):
                self._overflowed = True
            elif result.ret < 0 and result.ret != soapy.SOAPY_SDR_TIMEOUT:
                raise RuntimeError(f"the driver reports {soapy.errToStr(result.ret)}")
        if result.ret <= 0:
            return Arrival(0)
        stamp = result.timeNs if result.flags & soapy.SOAPY_SDR_HAS_TIME else None
        lost = self._clock.lost_before(stamp, result.ret, self._overflowed)
        self._overflowed = bool(result.flags & soapy.SOAPY_SDR_END_ABRUPT)
        return Arrival(result.ret, lost)

    def close(self) -> None:
        self._undo.close()

    @contextmanager
    def _attempt(self, action: str) -> Iterator[None]:
        try:
            yield
        except RuntimeError as error:  # the binding's form of every C++ exception
            cause = str(error)
            if "no match" in cause:
                cause = "no driver module of that name is installed, or it found no such device"
            raise ConnectionError(f"{self.name}: cannot {action}: {cause}") from error

    def _apply(self, settings: Settings) -> None:
        if self._device.getNumChannels(self._soapy.SOAPY_SDR_RX) == 0:
            raise self._refusal("the device has no receiving channel")
        if settings.antenna is not None:
            self._set_antenna(settings.antenna)
        self.sample_rate = self._set_rate(settings.sample_rate)
        if settings.ppm:
            self._set_correction(settings.ppm)
        self.center_frequency = self._tune(settings.center_frequency)
        if self._device.hasGainMode(*self._receiver):
            self._device.setGainMode(*self._receiver, settings.gain is None)
        if settings.gain is not None:
            self._set_gain(settings.gain)

    def _set_antenna(self, antenna: str) -> None:
        if antenna not in (names := self._device.listAntennas(*self._receiver)):
            raise self._refusal(f"there is no antenna {antenna!r}; it has {', '.join(names) or 'no choice'}")
        self._device.setAntenna(*self._receiver, antenna)
        if (actual := self._device.getAntenna(*self._receiver)) != antenna:
            raise self._refusal(f"the device ignored the antenna {antenna!r}, and uses {actual!r}")

    def _set_rate(self, wanted: float) -> float:
        # A driver may read back a rate that it does not have, so its list is consulted first.
        ranges, slack = self._device.getSampleRateRange(*self._receiver), wanted * _RATE_SLACK
        offered = [min(max(wanted, each.minimum()), each.maximum()) for each in ranges]
        nearest = min(offered, key=lambda rate: abs(rate - wanted), default=wanted)
        if abs(nearest - wanted) > slack:
            raise self._refusal(f"there is no sample rate of {figure(wanted)}; it offers {_listed(ranges)}")
        self._device.setSampleRate(*self._receiver, nearest)
        return self._taken("sample rate", wanted, self._device.getSampleRate(*self._receiver), slack, "S/s")

    def _set_correction(self, ppm: float) -> None:
        if not self._device.hasFrequencyCorrection(*self._receiver):
            raise self._refusal("the device has no frequency correction")
        self._device.setFrequencyCorrection(*self._receiver, ppm)
        self._taken("correction", ppm, self._device.getFrequencyCorrection(*self._receiver), 1, "ppm")

    def _tune(self, wanted: float) -> float:
        self._device.setFrequency(*self._receiver, wanted)
        actual = self._device.getFrequency(*self._receiver)
        ranges = self._device.getFrequencyRange(*self._receiver)
        return self._taken("frequency", wanted, actual, self.sample_rate * _TUNING_SLACK, "Hz", ranges)

    def _set_gain(self, wanted: float) -> None:
        limits = self._device.getGainRange(*self._receiver)
        if not limits.minimum() <= wanted <= limits.maximum():
            raise self._refusal(f"there is no gain of {wanted:g} dB; it offers {_listed([limits])} dB")
        self._device.setGain(*self._receiver, wanted)
        self._taken("gain", wanted, self._device.getGain(*self._receiver), _GAIN_SLACK_DECIBELS, "dB")

    def _taken(
        self, setting: str, wanted: float, actual: float, slack: float, unit: str, ranges: Any = ()
    ) -> float:
        if abs(actual - wanted) <= slack:
            return actual
        raise self._refusal(
            f"the device ignored the {setting} {figure(wanted)} {unit}, and is at {figure(actual)}"
            + (f"; it offers {_listed(ranges)}" if ranges else "")
        )

    def _refusal(self, cause: str) -> ValueError:
        return ValueError(f"{self.name}: {cause}")


def _listed(ranges: Any) -> str:
    ends = (dict.fromkeys([each.minimum(), each.maximum()]) for each in ranges)
    return " or ".join(" to ".join(map(figure, pair)) for pair in ends)


class _Clock:
    """Tells from the device's timestamps how many samples went missing, whether or not it said so."""

    def __init__(self, sample_rate: float) -> None:
        self._sample_rate = sample_rate
        self._stamp: int | None = None
        self._since_stamp = 0

    def lost_before(self, stamp: int | None, count: int, overflowed: bool) -> int | None:
        ahead = 0
        if stamp is not None and self._stamp is not None:
            ahead = round((stamp - self._stamp) * self._sample_rate / 1e9) - self._since_stamp
        # Some drivers repeat a packet's stamp on its later fragments, which says nothing new.
        if overflowed or stamp not in (None, self._stamp):
            self._stamp, self._since_stamp = stamp, 0
        self._since_stamp += count
        return ahead if ahead > 0 else None if overflowed else 0
