"""Labels, hole filling and distance transforms."""

from typing import Any

import numpy as np

from ..images import blobs, cube, cucim, opencv, peer
from ..row import Maker, Row


def _speckle(density: float, **size: Any) -> Maker:
    return lambda device: np.random.default_rng(0).random(cube(device, **size), np.float32) < density


def _as(dtype: str, make: Maker) -> Maker:
    return lambda device: make(device).astype(dtype)


def _labels(make: Maker, rank: int = 2, corners: bool = False) -> dict[str, Any]:
    structure = np.ones((3,) * rank, bool) if corners else None
    peers = {
        "cuda": cucim(lambda measure, x: measure.label(x, connectivity=rank if corners else 1), "measure")
    }
    if rank == 2:
        peers["cpu"] = opencv(
            lambda cv2, x: cv2.connectedComponents(x.view("u1"), connectivity=4 + 4 * corners)
        )
    return {"call": lambda ndimage, x: ndimage.label(x, structure), "inputs": (make,), "peers": peers}


def _holes(make: Maker) -> dict[str, Any]:
    return {"call": lambda ndimage, x: ndimage.binary_fill_holes(x), "inputs": (make,)}


def _distances(make: Maker, sampling: Any = None, is_plane: bool = True) -> dict[str, Any]:
    def call(ndimage: Any, x: Any) -> Any:
        return ndimage.distance_transform_edt(x, sampling)

    peers = {"cuda": {"cucim": peer("cucim.core.operations.morphology", call)}}
    if is_plane and sampling is None:
        peers["cpu"] = opencv(
            lambda cv2, x: cv2.distanceTransform(x.view("u1"), cv2.DIST_L2, cv2.DIST_MASK_PRECISE)
        )
    return {
        "call": call,
        "inputs": (make,),
        "peers": peers,
    }


def _row(name: str, cuda: float, cpu: float, **described: Any) -> Row:
    return Row(name, targets={"cuda": cuda, "cpu": cpu}, package="ndimage", **described)


_fill_holes = _row("fill_holes", 5, 3, **_holes(blobs(0.3, scale=0.5)))
_label_2d = _row("label_2d", 5, 1, **_labels(blobs(0.5)))
_label_3d = _row("label_3d", 3, 2, **_labels(blobs(1, rank=3), 3))
_edt = _row("edt", 3, 1.2, **_distances(blobs(-1)))

HEADLINE = [_fill_holes, _label_2d, _label_3d, _edt]
FAMILIES = [
    _fill_holes.variant("odd size, float32", **_holes(_as("f4", blobs(-0.2, scale=0.5, trim=37)))),
    _fill_holes.variant("volume", **_holes(blobs(-1, rank=3, scale=0.5))),
    _label_2d.variant("odd size, corners", **_labels(blobs(0.5, trim=37), corners=True)),
    _label_2d.variant("dense noise", **_labels(_speckle(0.6))),
    _label_2d.variant("one giant object", **_labels(blobs(-1))),
    _label_3d.variant("odd size, corners", **_labels(blobs(1, rank=3, trim=7), 3, corners=True)),
    _label_3d.variant("dense noise", **_labels(_speckle(0.35, rank=3), 3)),
    _edt.variant("odd size, far features", **_distances(_speckle(0.99999, trim=37))),
    _edt.variant("sampling", **_distances(blobs(-1), (0.7, 1.3))),
    _edt.variant("volume", **_distances(blobs(-1, rank=3, scale=0.7), is_plane=False)),
]


def _mask(data: Any, threshold: float, *shape: int) -> Any:
    return data.derived(f"above {threshold}", lambda field: field > threshold, *shape or (-1, 1024))


NAMESAKES = {
    "ndimage.label": lambda ndimage, data: ndimage.label(_mask(data, 0.5)),
    "ndimage.binary_fill_holes": lambda ndimage, data: ndimage.binary_fill_holes(_mask(data, 0.3)),
    "ndimage.binary_propagation": lambda ndimage, data: ndimage.binary_propagation(
        _mask(data, 2), mask=_mask(data, 0.3)
    ),
    "ndimage.distance_transform_edt": lambda ndimage, data: ndimage.distance_transform_edt(_mask(data, -1)),
    "ndimage.distance_transform_cdt": lambda ndimage, data: ndimage.distance_transform_cdt(_mask(data, -1)),
    # SciPy's time grows with the square of the size.
    "ndimage.distance_transform_bf": lambda ndimage, data: ndimage.distance_transform_bf(
        _mask(data, -1, 128, 128)
    ),
}
