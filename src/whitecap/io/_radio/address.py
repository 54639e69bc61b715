"""The text that names a radio. Nothing here connects to one."""

from typing import NamedTuple
from urllib.parse import urlsplit

_RTL_TCP_HOST, _RTL_TCP_PORT = "127.0.0.1", 1234  # where the server listens unless told otherwise


class RtlTcpAddress(NamedTuple):
    host: str
    port: int

    def __str__(self) -> str:
        return f"rtl_tcp://{f'[{self.host}]' if ':' in self.host else self.host}:{self.port}"


class SoapyAddress(NamedTuple):
    arguments: dict[str, str]

    def __str__(self) -> str:
        return "soapy:" + ",".join(f"{key}={value}" for key, value in self.arguments.items())


def names_a_radio(text: str) -> bool:
    return text.lower().startswith(("rtl_tcp:", "soapy:"))


def parse_address(url: str) -> RtlTcpAddress | SoapyAddress:
    if not isinstance(url, str):
        raise TypeError(f"a radio is named by a string, not by {type(url).__name__}")
    if not names_a_radio(url):
        raise ValueError(f"{url!r} names no radio; write rtl_tcp://HOST:PORT or soapy:driver=NAME")
    scheme, _, rest = url.strip().partition(":")
    parse = _soapy if scheme.lower() == "soapy" else _rtl_tcp
    return parse(url, rest.removeprefix("//"))


def _rtl_tcp(url: str, rest: str) -> RtlTcpAddress:
    malformed = ValueError(f"{url!r} must be rtl_tcp://HOST:PORT, with a port from 1 to 65535")
    try:
        parts = urlsplit(f"//{rest}")
        host, port = parts.hostname or _RTL_TCP_HOST, parts.port
        host.encode("idna")
    except ValueError:
        raise malformed from None
    if port == 0 or parts.path.strip("/") or parts.query or parts.fragment or "@" in parts.netloc:
        raise malformed
    return RtlTcpAddress(host, port or _RTL_TCP_PORT)


def _soapy(url: str, rest: str) -> SoapyAddress:
    pairs = (entry.partition("=") for entry in rest.split(",") if entry.strip())
    arguments = {key.strip(): value.strip() for key, _, value in pairs}
    # Without a driver, SoapySDR would search every bus and network, and take whatever answered first.
    if not arguments.get("driver"):
        raise ValueError(f"{url!r} names no driver; write it like soapy:driver=rtlsdr,serial=00000001")
    return SoapyAddress(arguments)
