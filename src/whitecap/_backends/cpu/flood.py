"""`flood` on the CPU."""

import numpy as np

from ..._core.arrays import Array
from ..._core.neighbours import Flood, rows_of
from .runs import forest_of


def flood(out: Array, region: Array, seeds: Array | None, params: Flood) -> None:
    rows, dry = rows_of(region.shape, params.steps, params.from_outside), int(params.complement_result)
    forest = forest_of(region, rows, seeds, params.complement_region)
    forest.paint(out.view(np.uint8), outside=1 - dry, step=0, background=dry)
