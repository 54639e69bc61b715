"""`whitecap info`."""

import platform
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

import typer

from .. import __version__
from . import _source_options as options
from ._machine import describe_cpu
from ._messages import one_line

# Versions come from package metadata, since importing these takes seconds and may fail.
_DISTRIBUTIONS = {
    "NumPy": ["numpy"],
    "SciPy": ["scipy"],
    "Numba": ["numba"],
    "CuPy": ["cupy", "cupy-cuda11x", "cupy-cuda12x", "cupy-cuda13x"],
    "PyTorch": ["torch"],
    "Dask": ["dask"],
}


def info(
    path: Annotated[
        Path | None, typer.Argument(metavar="[FILE]", readable=False, help=options.RECORDING_HELP)
    ] = None,
    checksum: Annotated[
        bool, typer.Option("--checksum", help="Verify the data against its SigMF hash.")
    ] = False,
    datatype: options.DatatypeOption = None,
    sample_rate: options.SampleRateOption = None,
    center: options.CenterOption = None,
) -> None:
    """Describe a recording. Without one, list the devices and libraries, and any trouble with the GPU."""
    if path is not None:
        from ._describe_recording import recording_rows

        rows = list(recording_rows(options.Source(path, datatype, sample_rate, center), checksum))
    elif checksum or any(given is not None for given in (datatype, sample_rate, center)):
        raise typer.BadParameter("these options describe a recording, so name one", param_hint="FILE")
    else:
        rows = _machine_rows()
    width = max(len(label) for label, _ in rows) + 2
    for label, value in rows:
        print(f"{label:<{width}}{one_line(value)}")


def _machine_rows() -> list[tuple[str, str]]:
    from .._core.settings import cache_directory

    return [
        ("whitecap", __version__),
        ("Python", f"{platform.python_version()} on {platform.system()} {platform.machine()}"),
        ("CPU", describe_cpu()),
        *_gpu_rows(),
        *((library, _installed_versions(library)) for library in _DISTRIBUTIONS),
        ("Cache", str(cache_directory())),
    ]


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
