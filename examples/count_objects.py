"""Finds and measures the objects in photographs: smooth, threshold, fill holes, open, label, measure.

    python examples/count_objects.py [--gpu] [picture.png]

It needs Matplotlib, and scikit-image for its photographs.
"""

import argparse
from types import ModuleType
from typing import Any, NamedTuple

import numpy as np
import skimage.data

import whitecap


class Recipe(NamedTuple):
    sigma: float
    background_size: int  # wider than any object
    contrast: int  # of an object over the background
    openings: int


class Objects(NamedTuple):
    labels: Any
    areas: Any
    centres: Any
    brightness: Any
    boxes: list[tuple[slice, slice]]


PHOTOGRAPHS = {
    "Coins": (skimage.data.coins, Recipe(1.5, 81, 46, 3)),
    "Galaxies": (lambda: skimage.data.hubble_deep_field()[..., 1], Recipe(2, 61, 35, 2)),
}


def find(image: Any, recipe: Recipe, ndimage: ModuleType = whitecap.ndimage) -> Objects:
    """The same code serves `scipy.ndimage`, and any kind of array that whitecap takes."""
    smooth = ndimage.gaussian_filter(image, recipe.sigma)
    bright = ndimage.white_tophat(smooth, recipe.background_size) > recipe.contrast
    mask = ndimage.binary_opening(ndimage.binary_fill_holes(bright), iterations=recipe.openings)
    labels, count = ndimage.label(mask)
    every = np.arange(1, count + 1)
    return Objects(
        labels,
        ndimage.sum_labels(mask, labels, every),
        ndimage.center_of_mass(image, labels, every),
        ndimage.mean(image, labels, every),
        ndimage.find_objects(labels),
    )


def main(arguments: list[str] | None = None) -> None:
    from matplotlib.figure import Figure

    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("picture", nargs="?", default="count_objects.png")
    parser.add_argument("--gpu", action="store_true", help="work on CuPy arrays")
    options = parser.parse_args(arguments)
    there = back = np.asarray
    if options.gpu:
        import cupy

        there, back = cupy.asarray, cupy.asnumpy

    figure = Figure(figsize=(9, 4), layout="constrained")
    for axes, (name, (load, recipe)) in zip(figure.subplots(1, 2), PHOTOGRAPHS.items(), strict=True):
        objects = find(there(load()), recipe)
        summary = f"{name}: {len(objects.boxes)}, of median area {np.median(back(objects.areas)):.0f} pixels"
        print(summary)
        axes.imshow(np.ma.masked_equal(back(objects.labels), 0) % 20, cmap="tab20", interpolation="nearest")
        axes.plot(*back(objects.centres).T[::-1], "k.", markersize=1)
        axes.set(title=summary, xticks=[], yticks=[])
    figure.savefig(options.picture, dpi=80)


if __name__ == "__main__":
    main()
