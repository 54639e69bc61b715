"""What the stages of `sample` share. Their tables have a row of `CHUNK` entries for each tap of each axis."""

import numpy as np

# For each position: all taps are coefficients, some are `cval`, or the output is `cval`.
PLAIN, PARTLY_FILLED, FILLED = 0, 1, 2
ALL_FILLED = 4  # of a chunk, whose tables are then left unfinished

_SCRATCH = "offsets weights starts sums chosen states"
_STAGES = "find bring_near locate sum sum_rows sum_slowly fill store"  # 0 for one that the call does not need
_SIZES = "positions outer inner plane_bytes stored_bytes result_bytes width chunk chunks band planes"
JOB = np.dtype(
    [
        *((name, "i8") for name in f"x points y {_SCRATCH} {_STAGES} {_SIZES}".split()),
        *(
            (name, "i8")
            for name in (
                "rank",
                "taps",
                "mode",
                "exact",
                "result_rank",
                "lengths",
                "shape",
                "origin",
                "slopes",
            )
        ),
        *((name, "f8") for name in ("half", "cval", "margin")),
        *((name, "u8") for name in ("most_negative", "most_positive")),
        ("sums_far_taps", "i8"),
        ("is_separable", "i8"),  # whether the last coordinate depends on the output's column alone
        ("any_state", "i8"),  # the union of the chunk's states
        ("is_inside", "i8"),  # whether no tap along the latest axis needs the boundary
    ]
)
AXIS = np.dtype(
    [
        *((name, "i8") for name in ("number", "length", "stride", "period", "turn")),
        # The input holds `held` samples from `first` on, and those up to `stop` before it wraps around.
        *((name, "i8") for name in ("first", "stop", "held")),
        *((name, "f8") for name in ("start", "lead", "limit")),
    ]
)
