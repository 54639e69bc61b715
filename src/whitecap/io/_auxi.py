"""The WAV chunk in which radio programs mark IQ and note its centre frequency."""

import re
import struct

AUXI = b"auxi"
# Two Windows times, the centre, the ADC's rate, seven more words and the name of the next file.
_BINARY = struct.Struct("<32xII124x")
_CENTRE_BYTES = slice(32, 36)
# The text may be UTF-16 and is often not well formed, so an XML parser would refuse it.
_XML_CENTRE = re.compile(rb"""RadioCenterFreq\s*(?:=\s*["']|>)\s*(-?\d{1,18}(?:\.\d+)?)\s*["'<]""")
_XML_START = re.compile(rb"(?:\xef\xbb\xbf|\xff\xfe|\xfe\xff)?\s*<[?A-Za-z]")


def centre_in(body: bytes) -> float | None:
    text = body.replace(b"\0", b"")
    if _XML_START.match(text):
        found = _XML_CENTRE.search(text)
        return float(found[1]) if found else None
    if len(body) < _CENTRE_BYTES.stop:
        return None
    return float(int.from_bytes(body[_CENTRE_BYTES], "little")) or None


def auxi_body(centre: float | None, rate: int) -> bytes:
    """The binary form, which more programs read, unless it cannot hold the centre."""
    if centre is None or (centre == int(centre) and 0 < centre < 2**32):
        return _BINARY.pack(int(centre or 0), rate)
    hertz = f"{centre:.6f}".rstrip("0").rstrip(".")
    definition = f'<Definition RadioCenterFreq="{hertz}"/>'
    return f'<?xml version="1.0"?><SDR-XML-Root>{definition}</SDR-XML-Root>'.encode("utf-16-le")
