"""Whether a GPU can be used, and if not, why and what to install."""

import ctypes
import importlib.util
import os
import sys

_OLDEST_CUDA = 12
_NEWEST_CUDA = 13
OLDEST_ARCHITECTURE = 75
_REPAIR_THE_DRIVER = "see whether `nvidia-smi` works; an upgraded driver needs a restart of the machine"
# The errors that no package cures.
_REMEDIES = {
    "cudaErrorCompatNotSupportedOnDevice": _REPAIR_THE_DRIVER,
    "cudaErrorInsufficientDriver": _REPAIR_THE_DRIVER,
    "cudaErrorSystemDriverMismatch": _REPAIR_THE_DRIVER,
    "cudaErrorSystemNotReady": _REPAIR_THE_DRIVER,
    "cudaErrorUnknown": _REPAIR_THE_DRIVER,
    "cudaErrorStubLibrary": "take the CUDA toolkit's stubs folder out of the library path",
    "cudaErrorInitializationError": "a forked child cannot use its parent's GPU, so start workers by spawn",
    "cudaErrorDevicesUnavailable": "another process may hold it exclusively",
    "cudaErrorMemoryAllocation": "other processes may have filled its memory",
}


def driver_cuda_version() -> tuple[int, int] | None:
    """The newest CUDA that the NVIDIA driver supports, or None without a driver.

    Needs only the standard library, so the set-up can run this file before anything is installed.
    """
    version = ctypes.c_int()
    try:
        driver = ctypes.CDLL("nvcuda.dll" if sys.platform == "win32" else "libcuda.so.1")
        if driver.cuDriverGetVersion(ctypes.byref(version)) != 0:
            return None
    except (OSError, AttributeError):
        return None
    return version.value // 1000, version.value % 1000 // 10


def matching_extra() -> str | None:
    """The package extra that suits the driver, or None if there is no supported driver."""
    version = driver_cuda_version()
    if version is None or version[0] < _OLDEST_CUDA:
        return None
    return f"cuda{min(version[0], _NEWEST_CUDA)}"


def install_advice() -> str:
    return f'run `pip install ".[{matching_extra() or f"cuda{_NEWEST_CUDA}"}]"` in the whitecap checkout'


def gpu_problem() -> str | None:
    """None if kernels can run on the current GPU; otherwise the reason and its remedy, in one line."""
    version = driver_cuda_version()
    if version is None:
        return f"no NVIDIA driver was found; with an NVIDIA GPU, install its driver, then {install_advice()}"
    if version[0] < _OLDEST_CUDA:
        return (
            f"the NVIDIA driver supports only CUDA {version[0]}.{version[1]}; "
            f"update it to one for CUDA {_OLDEST_CUDA} or later"
        )
    if importlib.util.find_spec("cupy") is None:
        return f"CuPy is not installed; {install_advice()}"
    try:
        return _problem_with_cupy(version[0])
    except Exception as error:  # a broken CUDA install fails in many ways, and each is a finding
        detail = " ".join(str(error).split()) or type(error).__name__
        if "cudaErrorNoDevice" in detail:
            visible = os.environ.get("CUDA_VISIBLE_DEVICES")
            return "the NVIDIA driver sees no GPU" + (
                "" if visible is None else f"; CUDA_VISIBLE_DEVICES is set to {visible!r}"
            )
        remedy = _REMEDIES.get(detail.partition(":")[0]) or install_advice()
        return f"CuPy cannot use the GPU ({detail}); {remedy}"


def _problem_with_cupy(driver_major: int) -> str | None:
    import cupy

    built_for = cupy.cuda.runtime.runtimeGetVersion() // 1000
    if built_for > driver_major:
        return (
            f"CuPy is built for CUDA {built_for} but the driver supports only CUDA {driver_major}; "
            f"run `pip uninstall cupy-cuda{built_for}x`, then {install_advice()}"
        )
    architecture = int(cupy.cuda.Device().compute_capability)
    if architecture < OLDEST_ARCHITECTURE:
        return f"the GPU is sm_{architecture}, and whitecap needs sm_{OLDEST_ARCHITECTURE} (Turing) or newer"
    cupy.arange(2).get()  # needs memory, NVRTC and the CUDA headers
    return None


def gpu_descriptions() -> list[str]:
    """Name, architecture and memory of each visible GPU. Call it only if `gpu_problem` finds none."""
    import cupy

    runtime = cupy.cuda.runtime
    cards = [runtime.getDeviceProperties(index) for index in range(runtime.getDeviceCount())]
    return [
        f"{card['name'].decode()}, sm_{card['major']}{card['minor']}, "
        f"{card['totalGlobalMem'] / 2**30:.0f} GiB"
        for card in cards
    ]


if __name__ == "__main__":
    print(matching_extra() or "")
