"""Imports point down the architecture's list, and importing costs nothing."""

import ast
import subprocess
import sys
from pathlib import Path

import pytest

import whitecap

PACKAGE = Path(whitecap.__file__).parent
LAYERS = """cli _accelerate numpy compat io nn stream radar ndimage signal memory _kernel _fuse _ops _backends
_interop _core""".split()  # noqa: SIM905
SOURCES = sorted(path.relative_to(PACKAGE) for path in PACKAGE.glob("*/**/*.py"))
# Only these may import SciPy's signal package: filter design, and the demo's comparison.
SCIPY_USERS = ("signal/_design/", "signal/windows.py", "cli/_demo.py")


def imports_of(source):
    for node in ast.walk(ast.parse((PACKAGE / source).read_text())):
        if isinstance(node, ast.Import):
            yield from (alias.name.split(".") for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            parent = ["whitecap", *source.parts][: -node.level] if node.level else []
            module = node.module.split(".") if node.module else []
            yield from ([*parent, *module, alias.name] for alias in node.names)


@pytest.mark.parametrize("source", SOURCES, ids=str)
def test_imports_point_down(source):
    allowed = LAYERS[LAYERS.index(source.parts[0]) :]
    for name in imports_of(source):
        assert name[0] != "whitecap" or name[1] in [*allowed, "__version__"], name
        assert name[0] != "cupyx" or name[1:] == ["errstate"]  # the rest are the peers
        assert name[:2] != ["scipy", "ndimage"]
        assert name[:2] != ["scipy", "signal"] or source.as_posix().startswith(SCIPY_USERS)


def test_libraries_are_imported_only_when_needed():
    code = """
import sys, whitecap
heavy = {"numpy", "numba", "scipy.signal", "cupy", "torch", "dask"}
print(sorted(heavy & set(sys.modules)))
whitecap.ndimage, whitecap.radar, whitecap.signal, whitecap.stream
print(sorted(heavy & set(sys.modules)))
whitecap.signal.resample_poly([1.0, 2.0], 2, 3)
print(sorted(heavy & set(sys.modules)))
"""
    lines = subprocess.run(
        [sys.executable, "-c", code], capture_output=True, text=True, check=True
    ).stdout.splitlines()
    assert lines == ["[]", "['numpy']", "['numba', 'numpy']"]


@pytest.mark.parametrize(
    "module",
    [whitecap.io, whitecap.memory, whitecap.ndimage, whitecap.radar, whitecap.signal, whitecap.stream],
)
def test_only_promised_names_are_public(module):
    assert [name for name in dir(module) if not name.startswith("_")] == sorted(module.__all__)
