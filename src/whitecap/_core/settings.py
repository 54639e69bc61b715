"""What the environment decides: the device, threads and the cache's place."""

import os
from pathlib import Path


def chosen_device() -> str:
    """WHITECAP_DEVICE: "auto", "cpu" or "cuda"."""
    chosen = os.environ.get("WHITECAP_DEVICE", "").strip() or "auto"
    if chosen.lower() not in ("auto", "cpu", "cuda"):
        raise ValueError(f"WHITECAP_DEVICE must be auto, cpu or cuda, not {chosen!r}")
    return chosen.lower()


def cpu_threads() -> int:
    """WHITECAP_NUM_THREADS, or else the number of cores that this process may use."""
    chosen = os.environ.get("WHITECAP_NUM_THREADS", "").strip()
    if not chosen:
        return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    if not chosen.isdecimal() or int(chosen) < 1:
        raise ValueError(f"WHITECAP_NUM_THREADS must be a positive whole number, not {chosen!r}")
    return int(chosen)


def cache_directory() -> Path:
    """Where compiled kernels are kept."""
    if chosen := os.environ.get("WHITECAP_CACHE_DIR"):
        return Path(chosen)
    return Path(os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache"), "whitecap")
