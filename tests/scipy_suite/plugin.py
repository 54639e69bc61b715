"""A pytest plugin that points SciPy's own tests at whitecap, on the array kind named in SUITE_KIND.

    SUITE_KIND=numpy pytest -p tests.scipy_suite.plugin -m "not slow" --pyargs scipy.signal.tests.test_upfirdn

Each line of a file in `expected_failures` is `kinds | package/file::test pattern | reason`, where kinds is
`all` or some of those in `tests/kinds.py`, and `*` is the only wildcard. Such tests must fail, unless the
reason starts with "Rounding:", since the last bits differ between machines and versions of an FFT.
"""

import functools
import inspect
import os
import re
import sys
from pathlib import Path

import numpy as np
import pytest
import scipy.ndimage
import scipy.signal
from scipy._lib._array_api import xp_capabilities_table

from tests import kinds
from whitecap import ndimage, signal

# The parameters that hold the user's data rather than coefficients.
_DATA = {
    "x", "y", "in1", "in2", "volume", "input", "im", "data", "signal", "t", "events", "Zxx", "Iin", "cj",
    "newx", "vector", "peaks", "labels", "mask", "markers", "coordinates", "arr", "index",
}  # fmt: skip
_FILLED = {"output", "distances", "indices"}  # arrays that the call writes to
_OTHER_DATA = {"order_filter": {"a"}}
# Functions that give a table where SciPy gives a list of coordinate tuples.
_POINTS = {"center_of_mass", "minimum_position", "maximum_position", "extrema"}
_raises, _warns = pytest.raises, pytest.warns
_calls = []


def _stand_in(name, ours, kind):
    signature = inspect.signature(ours)
    wrapped_type = type(kind.wrap(np.zeros(1)))

    def wrap(value):
        if isinstance(value, list | tuple | np.ndarray):
            array = np.asarray(value)
            if array.dtype.kind in "biufc" and array.dtype.char not in "gG":
                return kind.wrap(array)
        return value

    def unwrap(result):
        if isinstance(result, dict):
            return type(result)({key: unwrap(value) for key, value in result.items()})
        if isinstance(result, tuple | list):
            return type(result)(map(unwrap, result))
        return kind.unwrap(result)[()] if isinstance(result, wrapped_type) else result

    @functools.wraps(ours)
    def function(*args, **kwargs):
        _calls.append(name)
        if kind.name == "numpy":
            return ours(*args, **kwargs)
        bound = signature.bind(*args, **kwargs)
        given, wrapped = dict(bound.arguments), {}  # csd(x, x) must still get one array twice
        for parameter in _OTHER_DATA.get(name, _DATA).intersection(given):
            bound.arguments[parameter] = wrapped.setdefault(id(given[parameter]), wrap(given[parameter]))
        if name == "vectorized_filter" and callable(reduce := given["function"]):  # SciPy's are NumPy's
            bound.arguments["function"] = lambda windows, axis: reduce(kind.unwrap(windows), axis=axis)
        filled = {}
        for parameter in _FILLED.intersection(given):
            if isinstance(array := given[parameter], np.ndarray):
                bound.arguments[parameter] = twin = wrapped.setdefault(id(array), wrap(array))
                filled[id(twin)] = array, twin
        result = ours(*bound.args, **bound.kwargs)
        for array, twin in filled.values():
            array[...] = unwrap(twin)
        if id(result) in filled:
            return filled[id(result)][0]
        if name in _POINTS and np.ndim(given.get("index")):
            return _with_listed_points(unwrap(result))
        return kind.unwrap(result) if name == "vectorized_filter" else unwrap(result)

    return function


def _with_listed_points(result):
    if isinstance(result, tuple):
        return (*result[:2], *map(_with_listed_points, result[2:]))
    return list(map(tuple, result))


def _counting(cls):
    def count(self, *args, **kwargs):
        _calls.append(cls.__name__)
        initialise(self, *args, **kwargs)

    initialise, cls.__init__ = cls.__init__, count
    return cls


def pytest_configure(config):
    for mark in ("fail_asan", "array_api_backends"):
        config.addinivalue_line("markers", f"{mark}: SciPy's")
    signal._design.scipy_design()  # bound before the names change
    patches = pytest.MonkeyPatch()
    kind = kinds.kind_named(os.environ["SUITE_KIND"], patches)
    # Our messages are our own, so only types are checked.
    patches.setattr(pytest, "raises", lambda *args, match=None, **kwargs: _raises(*args, **kwargs))
    patches.setattr(pytest, "warns", lambda *args, match=None, **kwargs: _warns(*args, **kwargs))
    patches.setattr(pytest, "deprecated_call", lambda match=None: _warns(DeprecationWarning))
    _swap(scipy.signal, signal, set(signal._OURS) & set(scipy.signal.__all__), kind, patches)
    _swap(scipy.ndimage, ndimage, set(ndimage.__all__) & set(scipy.ndimage.__all__), kind, patches)


def _swap(package, replacement, names, kind, patches):
    inner = [module for name, module in sys.modules.items() if name.startswith(f"{package.__name__}._")]
    for name in names:
        theirs, ours = getattr(package, name), getattr(replacement, name)
        ours = _counting(ours) if inspect.isclass(theirs) else _stand_in(name, ours, kind)
        if theirs in xp_capabilities_table:
            xp_capabilities_table[ours] = xp_capabilities_table[theirs]
        for module in (package, *inner):
            found = vars(module).get(name)
            if callable(found) and inspect.unwrap(found) is inspect.unwrap(theirs):
                patches.setattr(module, name, ours)


def _name_of(item):
    return f"{item.path.parents[1].name}/{item.path.name}::{item.nodeid.partition('::')[2]}"


def pytest_collection_modifyitems(items):
    lines = [
        line
        for file in Path(__file__).with_name("expected_failures").glob("*.txt")
        for line in file.read_text().splitlines()
    ]
    for applies_to, pattern, reason in (map(str.strip, line.split(" | ")) for line in lines if line):
        if {"all", os.environ["SUITE_KIND"]}.intersection(applies_to.split()):
            matcher = re.compile(re.escape(pattern).replace(r"\*", ".*"))
            for item in items:
                if matcher.fullmatch(_name_of(item)):
                    item.add_marker(
                        pytest.mark.xfail(reason=reason, strict=not reason.startswith("Rounding:"))
                    )


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call(item):
    _calls.clear()
    try:
        return (yield)
    finally:
        item.user_properties.append(("reached", bool(_calls)))


def pytest_terminal_summary(terminalreporter):
    def reached(outcome):
        reports = terminalreporter.stats.get(outcome, [])
        return sum(("reached", True) in report.user_properties for report in reports)

    failed = reached("failed") + reached("xfailed")
    terminalreporter.write_line(f"passed on whitecap: {reached('passed')}; failed: {failed}")
