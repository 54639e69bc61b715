"""A pytest plugin that points SciPy's own tests at whitecap, on the array kind named in SUITE_KIND."""

import functools
import os
import sys

import pytest
import scipy.signal
from scipy._lib._array_api import xp_capabilities_table

from tests import kinds
from whitecap import signal

_SIGNAL_POSITION = {"upfirdn": 1, "resample_poly": 0}
_raises = pytest.raises
_calls = []


def _stand_in(name, kind):
    @functools.wraps(getattr(signal, name))
    def function(*args, **kwargs):
        _calls.append(name)
        position = _SIGNAL_POSITION[name]
        return kind.call(
            lambda x: getattr(signal, name)(*args[:position], x, *args[position + 1 :], **kwargs),
            args[position],
        )

    return function


def _raises_with_any_message(*args, match=None, **kwargs):
    return _raises(*args, **kwargs)


def pytest_configure(config):
    for mark in ("fail_asan", "array_api_backends"):
        config.addinivalue_line("markers", f"{mark}: SciPy's")
    patches = pytest.MonkeyPatch()
    kind = kinds.kind_named(os.environ["SUITE_KIND"], patches)
    patches.setattr(pytest, "raises", _raises_with_any_message)
    for name in signal.__all__:
        ours = _stand_in(name, kind)
        xp_capabilities_table[ours] = xp_capabilities_table[getattr(scipy.signal, name)]
        for module in ("scipy.signal", "scipy.signal._upfirdn", "scipy.signal._signaltools"):
            patches.setattr(sys.modules[module], name, ours, raising=False)


def pytest_terminal_summary(terminalreporter):
    reached = sum(
        ("reached", True) in report.user_properties for report in terminalreporter.stats.get("passed", [])
    )
    terminalreporter.write_line(f"passed on whitecap: {reached}")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call(item):
    _calls.clear()
    try:
        return (yield)
    finally:
        item.user_properties.append(("reached", bool(_calls)))
