"""Tiles for the sliding minimum and maximum. Measured on an H100; any choice here gives the same answer."""

WIDTHS = (64, 128, 192, 256)  # of a tile, in threads
BOX_COLUMN_BYTES = 128  # of a thread's outputs, which are in registers
PATCH_COLUMN_BYTES = 128
BOX_REGISTERS, PATCH_REGISTERS = 80, 100  # of a thread, at most
TILE_COST = 4  # besides its width, in columns

MOST_TURNS = 4  # tiles that a block takes down a strip, keeping the rows that they share
LEAST_BLOCKS = 16  # for each processor, before it takes more than one

# Longer windows take the long kernel, an axis at a time.
MOST_BOX_EXTENT = 96
MOST_BOX_HALO = 128
LONG_GROUP, LONG_THREADS = 16, 128
MOST_MIDDLE = 8  # groups that a thread reads itself

# Samples of one or two bytes go a word at a time, within these bounds.
LEAST_WORD_WIDTH, MOST_WORD_EXTENT, MOST_WORD_HALO = 128, 200, 256
WORD_WIDTHS, WORD_ROWS = (64, 128, 256), 32
WORD_REGISTERS = {1: 128, 2: 80}  # by the size of a sample

MOST_PATCH_ROWS, MOST_PATCH_HALO = 33, 96
LEVEL_COST = 4.0  # of a table of chords, in look-ups

# Small boxes on small images go as patches, so that fewer kernels are compiled.
MOST_SMALL_SIZE, MOST_SMALL_POPULATION = 4096, 256
