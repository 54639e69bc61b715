"""Tiles for binary morphology. Measured on an H100; any choice here gives the same answer."""

STEP_COST = 14  # a launch, counted in neighbours
TILE_WARPS, TILE_RUN = 8, 16
MOST_RIM = 24  # rows at each end of a tile that are computed and thrown away
MOST_WASTE = 4  # words in all tiles for each word of the image
