"""Tiles for the sliding minimum and maximum. Measured on an H100; any choice here gives the same answer."""

WIDTHS = (64, 128, 192, 256)  # of a tile, in threads
BOX_COLUMN_BYTES = 128  # of a thread's outputs, which are in registers
PATCH_COLUMN_BYTES = 128
BOX_REGISTERS, PATCH_REGISTERS = 80, 100  # of a thread, at most
TILE_COST = 4  # besides its width, in columns

# Longer windows take the long kernel, an axis at a time.
MOST_BOX_EXTENT = 88
MOST_BOX_HALO = 128
LONG_GROUP = 17
LONG_ROUND_BYTES, LONG_ABREAST_BYTES = 1024, 128  # of a cell for each thread, and for each line of a tile
LONG_SHARED_BYTES, LONG_MOST_ROUNDS = 72 << 10, 4

# Samples of one or two bytes go a word at a time, within these bounds.
LEAST_WORD_WIDTH, MOST_WORD_EXTENT, MOST_WORD_HALO = 128, 200, 256
WORD_WIDTHS, WORD_ROWS = (64, 128, 256), 32
WORD_REGISTERS = {1: 128, 2: 80}  # by the size of a sample

MOST_PATCH_ROWS, MOST_PATCH_HALO = 33, 96
LEVEL_COST = 4.0  # of a table of chords, in look-ups

# Small boxes on small images go as patches, so that fewer kernels are compiled.
MOST_SMALL_SIZE, MOST_SMALL_POPULATION = 4096, 256
