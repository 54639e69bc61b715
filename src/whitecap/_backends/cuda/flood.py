"""Launches `flood` on the GPU."""

from ..._core.arrays import Array
from ..._core.neighbours import Flood
from . import runs


def flood(out: Array, region: Array, seeds: Array | None, params: Flood) -> None:
    plan = runs.plan_for(region.shape, region.dtype, out.dtype, params.steps, params.from_outside)
    runs.forest_of(region, plan, seeds, params.complement_region).paint(out, params.complement_result)
