"""Measured constants of the CPU's recursive kernels."""

# Below this many samples times states, the scalar kernels finish before the vector kernel is set up.
LEAST_VECTOR_WORK = 400_000
LEAST_SEGMENT_STEPS = 512
VECTORS_PER_THREAD = 2
LEAST_VECTOR_STEPS = 8  # shorter lines spend longer moving their states into lanes than filtering
