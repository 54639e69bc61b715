"""Measured constants of the CPU's distance transforms. They change speed, never results."""

PIXEL_COST = 40  # in multiplications
LINES_ABREAST = 16  # strided ones that are copied together: two cache lines of doubles
SHORT_ROW = 16  # a raster scan over shorter rows than this is worth transposing the image
