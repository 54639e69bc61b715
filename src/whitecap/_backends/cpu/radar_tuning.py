"""Measured constants of the radar kernels on the CPU. They change speed, never results beyond rounding."""

# A pulse whose tile is larger than this is correlated in blocks, if the template is at most this part of it.
WHOLE_PULSE_BYTES = 512 << 10
LEAST_PULSE_PER_TEMPLATE = 8

# Columns are transformed in tiles side by side, so that each row is read in a longer run.
PANEL_BYTES = 256 << 10
MOST_TILES_ABREAST = 16

# CFAR goes down strips of so many columns.
STRIP_COLUMNS = 1024

COVARIANCE_BLOCK_BYTES = 256 << 10
LEAST_COVARIANCE_BLOCK = 2048  # samples

# Past this many states or inputs, a Kalman filter's products are faster in BLAS than in lanes.
MOST_LANE_DIMENSION = 20
