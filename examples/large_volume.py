"""Finds and measures the objects in a volume of any size: from TIFF files, through filter and label, to Zarr.

    python examples/large_volume.py                            # on a small volume that it makes up
    python examples/large_volume.py --files "scan/*.tif" --threshold 900 [--gpu] [--scheduler ADDRESS]

It needs the `images` extra, Zarr and Matplotlib, and `distributed` for a scheduler.
"""

import argparse
import contextlib
import tempfile
from pathlib import Path
from typing import Any

import dask
import dask.array as da
import numpy as np
import tifffile
import zarr

import whitecap
from whitecap import ndimage

SIGMA, THRESHOLD = 1.5, 1400


def segment(volume: da.Array, threshold: float) -> tuple[da.Array, da.Array]:
    return ndimage.label(ndimage.gaussian_filter(volume, SIGMA) > threshold)


def measure(volume: da.Array, labels: da.Array, count: int) -> dict[str, da.Array]:
    every = np.arange(1, count + 1)
    return {
        "voxels": ndimage.area(volume, labels, every),
        "brightness": ndimage.mean(volume, labels, every),
        "centre": ndimage.center_of_mass(volume, labels, every),
    }


def analyse(files: Any, store: Any, threshold: float, nframes: int, device: str = "cpu") -> zarr.Group:
    """Writes the labels and a table of the objects. It computes on whichever scheduler is current.

    No label is final until every chunk has been seen. In one graph, the volume would wait for that in memory,
    so the measurements are a second graph, which reads the files again.
    """
    volume, results = whitecap.io.imread(files, nframes, device), zarr.create_group(store)
    labels, count = segment(volume, threshold)
    saved = results.create_array("labels", shape=labels.shape, chunks=labels.chunksize, dtype=labels.dtype)
    _, count = dask.compute(da.store(_moved(labels, "cpu"), saved, lock=False, compute=False), count)
    (tables,) = dask.compute(measure(volume, _moved(da.from_zarr(saved), device), int(count)))
    for name, table in tables.items():
        results[name] = whitecap.convert(table, "numpy")
    return results


def _moved(x: da.Array, device: str) -> da.Array:
    """Zarr reads and writes host memory."""
    kind = "numpy" if device == "cpu" else "cupy"
    return x.map_blocks(whitecap.convert, kind, meta=whitecap.convert(np.empty(0, x.dtype), kind))


def specimen(shape: tuple[int, ...], seed: int = 0) -> np.ndarray:
    """Bright lumps in noise, as a 16-bit camera would see them. Opposite faces fit together."""
    rng = np.random.default_rng(seed)
    field = ndimage.gaussian_filter(rng.standard_normal(shape, np.float32), 3, mode="wrap")
    return rng.poisson(np.where(field > 1.8 * field.std(), 2000, 1000)).astype(np.uint16)


def main(arguments: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("store", nargs="?", default="large_volume.zarr", help="a new Zarr directory")
    parser.add_argument("picture", nargs="?", default="large_volume.png")
    parser.add_argument("--files", help="a TIFF file, or a pattern in quotes")
    parser.add_argument("--threshold", type=float, default=THRESHOLD)
    parser.add_argument("--nframes", type=int, default=16, help="frames in a chunk")
    parser.add_argument("--gpu", action="store_true", help="work on CuPy chunks")
    parser.add_argument("--scheduler", help="the address of a cluster; by default, threads do the work")
    options = parser.parse_args(arguments)
    store = Path(options.store).absolute()
    if store.exists():
        parser.error(f"{store} exists; remove it, or name another")

    with contextlib.ExitStack() as stack:
        if options.scheduler:
            from distributed import Client

            stack.enter_context(Client(options.scheduler))
        files = options.files
        if files is None:
            folder = Path(stack.enter_context(tempfile.TemporaryDirectory(dir=store.parent)))
            for number, frame in enumerate(specimen((96, 96, 160))):
                tifffile.imwrite(folder / f"z{number}.tif", frame)
            files = folder / "*.tif"
        results = analyse(files, store, options.threshold, options.nframes, "cuda" if options.gpu else "cpu")
        print(f"{results['voxels'].size:,} objects, of {results['voxels'][:].sum():,} voxels in all")
        _draw(whitecap.io.imread(files, options.nframes), da.from_zarr(results["labels"]), options.picture)


def _draw(volume: da.Array, labels: da.Array, picture: str) -> None:
    """A section across the chunks."""
    from matplotlib.figure import Figure

    row = volume.shape[1] // 2
    figure = Figure(figsize=(9, 3), layout="constrained")
    left, right = figure.subplots(1, 2)
    left.imshow(volume[:, row].compute(), cmap="gray")
    colours = np.ma.masked_equal(labels[:, row].compute(), 0) % 20
    right.imshow(colours, cmap="tab20", interpolation="nearest")
    for seam in np.cumsum(volume.chunks[0][:-1]):
        right.axhline(seam - 0.5, color="black", linewidth=0.5)
    left.set(title="A section across the frames", xticks=[], yticks=[])
    right.set(title="Its labels, and the seams between chunks", xticks=[], yticks=[])
    figure.savefig(picture, dpi=80)


if __name__ == "__main__":
    main()
