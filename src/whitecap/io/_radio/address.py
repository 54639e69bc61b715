"""The text that names a radio. Nothing here connects to one."""

import re
from contextlib import suppress
from typing import NamedTuple

from .._problems import abridged

_RTL_TCP_HOST, _RTL_TCP_PORT = "127.0.0.1", 1234  # where the server listens unless told otherwise
_LONGEST_HOST = 254
# A host of digits alone is a port without its colon, which the resolver would take for an IPv4 address.
_HOST_AND_PORT = re.compile(
    r"(?:\[(?P<ipv6>[0-9a-fA-F]*:[0-9a-fA-F:.]+(?:%[\w.-]+)?)\]|(?!\d+(?![\w.-]))(?P<name>[\w.-]*))"
    r"(?::(?P<port>[0-9]{0,5}))?/*"
)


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
        raise _malformed(url, "names no radio; write rtl_tcp://HOST:PORT or soapy:driver=NAME")
    scheme, _, rest = url.strip().partition(":")
    if not rest.isprintable():
        raise _malformed(url, "has an invisible character in it")
    parse = _soapy if scheme.lower() == "soapy" else _rtl_tcp
    return parse(url, rest.removeprefix("//"))


def _rtl_tcp(url: str, rest: str) -> RtlTcpAddress:
    if parts := _HOST_AND_PORT.fullmatch(rest):
        host, port = parts["ipv6"] or parts["name"] or _RTL_TCP_HOST, int(parts["port"] or _RTL_TCP_PORT)
        with suppress(UnicodeError):
            if len(host.encode("idna")) <= _LONGEST_HOST and 0 < port < 2**16:
                return RtlTcpAddress(host, port)
    raise _malformed(url, "must be rtl_tcp://HOST:PORT, with a port from 1 to 65535")


def _soapy(url: str, rest: str) -> SoapyAddress:
    arguments: dict[str, str] = {}
    for entry in filter(str.strip, rest.split(",")):
        key, _, value = map(str.strip, entry.partition("="))
        if arguments.setdefault(key, value) != value:
            raise _malformed(url, f"gives {abridged(key)} twice, with different values")
    # Without a driver, SoapySDR would search every bus and network, and take whatever answered first.
    if not arguments.get("driver"):
        raise _malformed(url, "names no driver; write it like soapy:driver=rtlsdr,serial=00000001")
    return SoapyAddress(arguments)


def _malformed(url: str, fault: str) -> ValueError:
    return ValueError(f"{abridged(repr(url))} {fault}")
