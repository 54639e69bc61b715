"""Facts about the host."""

import platform
from pathlib import Path


def describe_cpu() -> str:
    from .._core.settings import cpu_threads

    model = _field("/proc/cpuinfo", "model name") or platform.processor() or platform.machine()
    threads = cpu_threads()
    return f"{model}, {threads} thread{'' if threads == 1 else 's'}"


def available_memory() -> int | None:
    """Bytes that can be taken without swapping or passing a container's limit, where the system says."""
    limits = []
    if available := _field("/proc/meminfo", "MemAvailable"):
        limits.append(int(available.split()[0]) * 1024)
    for path in ("/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes"):
        limits += [int(line) for line in _lines(path) if line.isdigit()]
    return min(limits, default=None)


def _field(path: str, name: str) -> str | None:
    return next((line.partition(":")[2].strip() for line in _lines(path) if line.startswith(name)), None)


def _lines(path: str) -> list[str]:
    try:
        return Path(path).read_text().splitlines()
    except OSError:
        return []
