import pytest

from whitecap._backends.cuda import compiler
from whitecap._interop import probe


def assert_compiles(instances, *patterns):
    """The instances cover the kernel files that match, and build for the oldest and the newest GPU."""
    nvrtc = pytest.importorskip("cupy", reason="NVRTC comes with the cuda12 and cuda13 extras").cuda.nvrtc
    files = {file.name for pattern in patterns for file in compiler.KERNELS.glob(pattern)}
    assert files <= {instance.file for instance in instances}
    for instance in instances:
        for architecture in (probe.OLDEST_ARCHITECTURE, max(nvrtc.getSupportedArchs())):
            assert (
                instance.file not in files or compiler.build(instance, architecture).image[:4] == b"\x7fELF"
            )
