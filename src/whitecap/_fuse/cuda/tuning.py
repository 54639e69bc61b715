"""The constants that shape fused kernels."""

THREADS = 256
MOST_THREADS = 1024  # of a team, if the program is light enough for the registers that this leaves
LIGHT_WORK = 160  # about the instructions for an item of such a program
ITEM_BYTES = 32  # of the widest array, that a thread has in flight
MOST_ITEMS = 16
MOST_LOADED_BYTES = 192  # by a thread from all arrays together, which it holds in registers
MOST_WORK = 1400  # about the instructions of all a thread's items, which bounds the time to compile

ROW_LANES = 64  # along the rows of a tile that has several, whose stencils then share lines of cache
TRANSPOSED_LANES = 16  # along the output's rows, where an input runs the other way

TILES_PER_ROW = 4  # which a team aims for: fewer make more to merge, more leave the cache less chance
COALESCING_MEMBERS = 8  # which a team has even if that leaves a short row fewer tiles
COLUMN_LANES = 32  # neighbouring columns that a block reduces together
SPLIT_THREADS = 512  # of a block that has part of a row
FILLING_THREADS = 4096  # for each processor
SPLIT_FROM_TILES = 12  # in a row; fewer take less time than another launch
