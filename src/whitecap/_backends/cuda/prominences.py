"""Launches `prominences` on the GPU."""

from ..._core.arrays import Array
from ..._core.peaks import Walk
from . import peaks_tuning as tuning
from .hierarchy import Walker, walk


def prominences(out: tuple[Array, ...], x: Array, peaks: Array, params: Walk) -> None:
    climbs = params.reach > tuning.MOST_DIRECT_BASE_REACH
    is_crowd = x.size <= tuning.MOST_SAMPLES_A_PEAK_IN_A_CROWD * params.peaks
    direct = tuning.DIRECT_READS_IN_A_CROWD if is_crowd else tuning.DIRECT_READS
    lanes, batch = tuning.CLIMBING_READS if climbs else direct
    stretch = tuning.STRETCH_BEFORE_CLIMBING if climbs else params.reach
    walker = Walker("prominences", (lanes, batch), 2 * lanes, climbs)
    walk(walker, out, x, [peaks], params, params.reach, stretch)
