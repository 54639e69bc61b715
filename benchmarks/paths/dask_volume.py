"""The pipeline of examples/large_volume.py on two workers, with volumes far beyond their memory limit."""

import math
import shutil
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import scipy.ndimage

from ..tables import table_line

_WORKER_BYTES = 10**9  # the libraries take 40% of it, and from 70% on Dask spills
_UNIT, _NFRAMES = (64, 400, 488), 32  # a volume is this specimen over and over, in a file each
_UNITS = 10 * math.ceil(4 * 2 * _WORKER_BYTES / (10 * 2 * math.prod(_UNIT)))


def lines(device: Any) -> Iterator[str]:
    if device.name != "cpu":
        return
    import tifffile

    from examples import large_volume

    with tempfile.TemporaryDirectory() as name:
        folder, unit = Path(name), large_volume.specimen(_UNIT)
        if sys.platform != "linux" or shutil.disk_usage(folder).free < 1.5 * _UNITS * unit.nbytes:
            yield "| TIFF to Zarr | not run: it needs Linux, and 12 GB in the temporary folder | | |"
            return
        files = [folder / f"{number}.tif" for number in range(_UNITS)]
        for file in files:
            tifffile.imwrite(file, unit)
        two, three = (_totals_by_scipy(np.tile(unit, (count, 1, 1))) for count in (2, 3))
        for count, target in ((_UNITS // 10, ""), (_UNITS, "10 times the time, in the same memory")):
            seconds, peak, spilled, found = _on_a_new_cluster(files[:count], folder / f"{count}")
            totals = found["voxels"].size, found["voxels"][:].sum()
            np.testing.assert_array_equal(totals, two + (count - 2) * (three - two))
            path = f"TIFF to Zarr, {count * unit.nbytes / 1e9:.1f} GB and {totals[0]:,} objects"
            yield table_line(
                f"{path}, on two workers of {_WORKER_BYTES / 1e9:.0f} GB",
                f"{seconds:.1f} s, {peak / 1e6:.0f} MB at a worker's peak, {spilled / 1e6:.0f} MB spilled",
                "",
                target,
            )


def _totals_by_scipy(volume: np.ndarray) -> np.ndarray:
    """The objects and their voxels. Each further unit adds as many as the third."""
    from examples.large_volume import SIGMA, THRESHOLD

    mask = scipy.ndimage.gaussian_filter(volume, SIGMA) > THRESHOLD
    return np.array([scipy.ndimage.label(mask)[1], mask.sum()])


def _on_a_new_cluster(files: list[Path], folder: Path) -> tuple[float, int, int, Any]:
    import dask

    from examples.large_volume import THRESHOLD, analyse
    from tests.cluster import two_workers

    with dask.config.set(scheduler="sync"):  # compiles, which would set the workers' peak
        analyse(files[:2], folder / "compiling", THRESHOLD, _NFRAMES)
    # A worker that cannot get back under the limit should fail the run, not pause it for ever.
    with dask.config.set({"distributed.worker.memory.pause": False}), two_workers(_WORKER_BYTES) as client:
        analyse(files[:2], folder / "loading", THRESHOLD, _NFRAMES)
        workers, start = set(client.nthreads()), time.perf_counter()
        found = analyse(files, folder / "timed", THRESHOLD, _NFRAMES)
        seconds, usage = time.perf_counter() - start, client.run(_peak_and_spilled)
    assert set(usage) == workers, "a worker was restarted"
    peaks, spills = zip(*usage.values(), strict=True)
    return seconds, max(peaks), sum(spills), found


def _peak_and_spilled(dask_worker: Any) -> tuple[int, int]:
    peak = 1024 * int(Path("/proc/self/status").read_text().split("VmHWM:")[1].split()[0])
    return peak, dask_worker.data.cumulative_metrics.get(("disk-write", "bytes"), 0)
