import numpy as np

from tests.cuda.compiling import assert_compiles
from tests.emulator import LIMITS
from whitecap._backends.cuda import rank
from whitecap._backends.cuda.compiler import Instance
from whitecap._core.ranking import Ranking


def test_kernels_compile():
    boxes = {(9,): "f4", (301,): "u1", (9001,): "f8", (3, 3): "i8", (15, 15): "i2"}
    plans = [
        rank.plan_for((10_000,) * len(extents), Ranking(extents, None, 4, np.dtype(dtype)), LIMITS)
        for extents, dtype in boxes.items()
    ]
    others = {
        "marks.cu": [
            "mark_peaks<float>", "mark_within<bool>", "mark_extrema<short>", "list_peaks<double>",
            "gather_marked<true>",
        ],
        "peak_walks.cu": ["build_levels<double>", "prominences<float, 2, 8>", "widths<double>"],
        "peak_spacing.cu": ["space_peaks<false>", "space_peaks<true>"],
    }  # fmt: skip
    instances = [plan.launch.instance for plan in plans]
    instances += [Instance(file, name) for file, names in others.items() for name in names]
    assert_compiles(instances, "rank_*.cu", *others)
