"""Measured constants of the CPU's labelling kernels. They change speed, never results."""

PIXEL_COST = 8  # in multiplications
