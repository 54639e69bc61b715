"""`whitecap info`."""

import platform
from collections.abc import Iterator

from .. import __version__
from ._machine import describe_cpu

# Versions come from package metadata, since importing these takes seconds and may fail.
_DISTRIBUTIONS = {
    "NumPy": ["numpy"],
    "SciPy": ["scipy"],
    "Numba": ["numba"],
    "CuPy": ["cupy", "cupy-cuda11x", "cupy-cuda12x", "cupy-cuda13x"],
    "PyTorch": ["torch"],
    "Dask": ["dask"],
}


def info() -> None:
    """List the devices and libraries found, and why the GPU is unusable if it is."""
    from .._core.settings import cache_directory

    rows = [
        ("whitecap", __version__),
        ("Python", f"{platform.python_version()} on {platform.system()} {platform.machine()}"),
        ("CPU", describe_cpu()),
        *_gpu_rows(),
        *((library, _installed_versions(library)) for library in _DISTRIBUTIONS),
        ("Cache", str(cache_directory())),
    ]
    for label, value in rows:
        print(f"{label:<10}{value}")


def _gpu_rows() -> Iterator[tuple[str, str]]:
    from .._interop import probe

    if problem := probe.gpu_problem():
        yield "GPU", f"not usable: {problem}"
    else:
        yield from ((f"GPU {index}", card) for index, card in enumerate(probe.gpu_descriptions()))
    if version := probe.driver_cuda_version():
        yield "Driver", f"supports CUDA {version[0]}.{version[1]}"


def _installed_versions(library: str) -> str:
    from importlib import metadata

    found = []
    for name in _DISTRIBUTIONS[library]:
        try:
            version = metadata.version(name)
        except metadata.PackageNotFoundError:
            continue
        found.append(version if len(_DISTRIBUTIONS[library]) == 1 else f"{version} ({name})")
    return ", ".join(found) or "not installed"
