"""Measured constants of the CPU's labelling and distance kernels. They change speed, never results."""

# What a pixel costs, in multiplications.
RUN_COST = 8
DISTANCE_COST = 40

# Strided lines that are copied together: two cache lines of doubles.
LINES_ABREAST = 16
