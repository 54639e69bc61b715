"""These only parse: nothing here may connect."""

import pytest

from whitecap.io._radio.address import parse_address


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("rtl_tcp://", "rtl_tcp://127.0.0.1:1234"),
        ("rtl_tcp://:99", "rtl_tcp://127.0.0.1:99"),
        ("rtl_tcp://attic", "rtl_tcp://attic:1234"),
        ("RTL_TCP://attic:7/", "rtl_tcp://attic:7"),
        ("rtl_tcp:attic:7", "rtl_tcp://attic:7"),
        ("rtl_tcp://[::1]:7", "rtl_tcp://[::1]:7"),
        ("soapy:driver=a, remote=tcp://b:1,", "soapy:driver=a,remote=tcp://b:1"),
        ("rtl_tcp://127.0.0.1", "rtl_tcp://127.0.0.1:1234"),
        ("rtl_tcp://[fe80::1%eth0]", "rtl_tcp://[fe80::1%eth0]:1234"),
        ("soapy://driver=a", "soapy:driver=a"),
    ],
)
def test_urls_as_people_type_them(typed, meant):
    assert str(parse_address(typed)) == meant


@pytest.mark.parametrize(
    ("typed", "cause"),
    [
        ("attic:1234", "names no radio"),
        ("rtl_tcp://attic:0", "port from 1"),
        ("rtl_tcp://attic:65536", "port from 1"),
        ("rtl_tcp://attic:x", "port from 1"),
        ("rtl_tcp://attic?gain=3", "HOST:PORT"),
        ("rtl_tcp://at..tic", "HOST:PORT"),
        ("rtl_tcp://[::1", "HOST:PORT"),
        ("rtl_tcp://1234", "HOST:PORT"),
        ("rtl_tcp://[::1]7", "HOST:PORT"),
        ("rtl_tcp://at tic", "HOST:PORT"),
        ("rtl_tcp://at\ttic", "invisible"),
        ("soapy:driver=a\0b", "invisible"),
        ("soapy:driver=a,driver=b", "driver twice"),
        ("soapy:", "names no driver"),
        ("soapy:serial=1", "names no driver"),
    ],
)
def test_malformed_urls_name_the_cause(typed, cause):
    with pytest.raises(ValueError, match=cause):
        parse_address(typed)
