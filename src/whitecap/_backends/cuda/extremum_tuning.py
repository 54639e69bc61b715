"""Tiles for the sliding minimum and maximum. Measured on an H100; any choice here gives the same answer."""

WIDTHS = (64, 128, 192, 256)  # of a tile, in threads
TILE_COST = 4  # besides its width, in columns

# Tables are by the size of a sample. Longer windows take the long kernel, an axis at a time.
BOX_ROWS, LEAST_BOX_ROWS = 32, 4
BOX_REGISTERS = {1: 80, 2: 80, 4: 64, 8: 128}  # of a thread, at most
MOST_BOX_EXTENT = {1: 170, 2: 88, 4: 76, 8: 56}
MOST_BOX_HALO = 128
USUAL_BOX_WIDTH, HALOS_IN_WIDTH = {4: 256, 8: 192}, 6  # only a wide halo repays a wider tile

LONG_GROUP = 17
LONG_ROUND_BYTES, LONG_ABREAST_BYTES = 1024, 128  # of a cell for each thread, and for each line of a tile
LONG_SHARED_BYTES, LONG_MOST_ROUNDS = 110 << 10, 4
LONG_WINDOWS = 1.5  # in a tile if there is room, so that few samples are staged twice

# Samples of one or two bytes go a word at a time, within these bounds.
LEAST_WORD_WIDTH, MOST_WORD_HALO = 128, 256
WORD_WIDTHS = (64, 128, 256)
WORD_REGISTERS = {1: 128, 2: 80}

PATCH_COLUMN_BYTES, PATCH_REGISTERS = 128, 100  # of a thread's outputs, and of all that it holds
MOST_PATCH_ROWS, MOST_PATCH_HALO = 33, 96
LEVEL_COST = 4.0  # of a table of chords, in look-ups

# Small boxes on small images go as patches, so that fewer kernels are compiled.
MOST_SMALL_SIZE, MOST_SMALL_POPULATION = 4096, 256
