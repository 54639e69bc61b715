"""Measured constants of the CPU kernels. They change speed, never results beyond rounding."""

import llvmlite.binding
import numba


def _has_wide_registers() -> bool:
    features = numba.config.CPU_FEATURES
    if features is None:
        features = llvmlite.binding.get_host_cpu_features().flatten()
    return "+avx512f" in features.split(",")


# Two registers with AVX2 or AVX-512, four with NEON: six such sums hide the multiplier's latency.
VECTOR_BYTES = 128 if _has_wide_registers() else 64

# Waking a thread costs about as much as this many multiplications, and moving a sample this many.
MULTIPLIES_PER_THREAD = 3_000_000
MULTIPLIES_PER_MOVE = 10
RUNS_PER_THREAD = 4

# Vectors of samples and of sums that a thread holds. Together they stay near the L1 cache's size.
TILE_SAMPLES = 256
TILE_OUTPUTS = 240

# With fewer windows than this over each sample, outputs have nothing to share.
LEAST_OVERLAP = 0.25
# A window this many times as long as the signal is not worth running over its zeros.
MOST_OUTSIDE = 4
