"""What the names that radio programs give their files say about the samples."""

import re
from datetime import datetime
from fractions import Fraction
from pathlib import Path
from typing import NamedTuple

from ._rates import HIGHEST_HERTZ, PREFIX_EXPONENTS

RAW_DATATYPES = {
    ".cu8": "cu8",
    ".cs8": "ci8",
    ".ci8": "ci8",
    ".cu16": "cu16_le",
    ".cs16": "ci16_le",
    ".ci16": "ci16_le",
    ".sc16": "ci16_le",
    ".cs32": "ci32_le",
    ".ci32": "ci32_le",
    ".cf32": "cf32_le",
    ".fc32": "cf32_le",
    ".cfile": "cf32_le",
    ".complex": "cf32_le",
    ".cf64": "cf64_le",
    # These count the bits of I and Q together.
    ".complex16u": "cu8",
    ".complex16s": "ci8",
    ".complex32u": "cu16_le",
    ".complex32s": "ci16_le",
}
# These need a datatype to be read. Programs disagree on whether .f32 and its like are real or complex.
UNTYPED_SUFFIXES = dict.fromkeys((".raw", ".bin", ".iq", ".dat")) | {
    ".f32": "f32_le",
    ".s16": "i16_le",
    ".u8": "u8",
}
_OTHER_AUDIO = (".aac", ".aif", ".aiff", ".flac", ".m4a", ".mp3", ".ogg", ".opus", ".w64")
_OTHER_DATA = (".csv", ".h5", ".hdf5", ".json", ".mat", ".npy", ".npz", ".png", ".txt")
_PACKED = (".7z", ".bz2", ".gz", ".tar", ".xz", ".zip", ".zst")
FOREIGN_SUFFIXES = (*_OTHER_AUDIO, *_OTHER_DATA, *_PACKED)

_GQRX = re.compile(r"(?:^|[\W_])gqrx_(\d{8}_\d{6})_(\d+)_(\d+)_fc(?: ?\(\d+\))?$", re.I)
# Universal Radio Hacker writes its decimal points as underscores.
_URH = re.compile(r"-(\d+(?:_\d+)?)([kmg]?)hz-(\d+(?:_\d+)?)([kmg]?)sps", re.I | re.A)
_QUANTITY = re.compile(r"(?<![^\W_])(?<!\d[.,])(\d+(?:\.\d+)?) ?([kmg]?)(hz|sps|)(?![^\W_])", re.I | re.A)
_UTC_TIME = re.compile(r"(?<!\d)(\d{8}_\d{6})Z", re.I)
_TUNED_IQ_WAV = re.compile(r"(?:SDRSharp|HDSDR|HackRF)_.*Hz_(?:IQ|RF)|SDRuno_|baseband_\d+Hz_\d\d-", re.I)
_IQ_WAV = re.compile(r"[_.-]IQ$", re.I)
_AUDIO_WAV = re.compile(r"Hz_AF(?![^\W_])|(?<![^\W_])audio_\d+Hz_\d\d-", re.I)


class Hints(NamedTuple):
    datatype: str | None = None
    sample_rate: Fraction | None = None
    center_frequency: float | None = None
    start_time: str | None = None
    is_iq: bool | None = None


def raw_hints(path: Path) -> Hints:
    suffix = path.suffix.lower()
    datatype = RAW_DATATYPES.get(suffix)
    # Anything after "_fc" marks a file derived from gqrx's, whose rate and type may both differ.
    if gqrx := _GQRX.search(path.stem):
        datatype = "cf32_le" if suffix == ".raw" else datatype
        return _tuned(datatype, _hertz(gqrx[3]), _hertz(gqrx[2]), _utc(gqrx[1]))
    if urh := _URH.search(path.stem):
        centre, rate = (_hertz(urh[at].replace("_", "."), urh[at + 1]) for at in (1, 3))
        return _tuned(datatype, rate, centre, None)
    # To rtl_433 a bare M is the centre and a bare k the rate. Alone, either could be the other.
    centres, stated_rates = _quantities(path, "hz", bare=("M",)), _quantities(path, "sps")
    rates = stated_rates or (_quantities(path, "sps", bare=("k", "K")) if len(centres) == 1 else set())
    if len(rates) != 1:
        return Hints(datatype)
    return Hints(datatype, rates.pop(), _only(centres), _utc_in(path))


def wav_hints(path: Path) -> Hints:
    """Only in a radio program's name is a frequency the centre: elsewhere it may be the rate, or a tone."""
    if _AUDIO_WAV.search(path.stem):
        return Hints(start_time=_utc_in(path), is_iq=False)
    if _TUNED_IQ_WAV.search(path.stem):
        return Hints(center_frequency=_only(_quantities(path, "hz")), start_time=_utc_in(path), is_iq=True)
    return Hints(is_iq=True if _IQ_WAV.search(path.stem) else None)


def _quantities(path: Path, wanted_unit: str, bare: tuple[str, ...] = ()) -> set[Fraction]:
    """The numbers in the name that have this unit, or no unit and one of the prefixes in `bare`."""
    return {
        hertz
        for digits, prefix, unit in _QUANTITY.findall(path.stem)
        if (unit.lower() == wanted_unit if unit else prefix in bare) and (hertz := _hertz(digits, prefix))
    }


def _hertz(digits: str, prefix: str = "") -> Fraction | None:
    """None for a number that is too large to be a rate or a frequency."""
    hertz = Fraction(digits) * 10 ** PREFIX_EXPONENTS[prefix.lower()]
    return hertz if hertz <= HIGHEST_HERTZ else None


def _tuned(datatype: str | None, rate: Fraction | None, centre: Fraction | None, start: str | None) -> Hints:
    return Hints(datatype, rate or None, None if centre is None else float(centre), start)


def _only(frequencies: set[Fraction]) -> float | None:
    return float(next(iter(frequencies))) if len(frequencies) == 1 else None


def _utc_in(path: Path) -> str | None:
    found = _UTC_TIME.search(path.stem)
    return _utc(found[1]) if found else None


def _utc(stamp: str) -> str | None:
    try:
        return f"{datetime.strptime(stamp, '%Y%m%d_%H%M%S').isoformat()}Z"
    except ValueError:
        return None
