"""Measured constants of fused CPU kernels. They change speed, never results beyond rounding."""

# Beyond these, more lanes only slow compiling. The second holds where elements are moved one by one.
MOST_LANES = 32
MOST_LANES_APART = 16

# The cost of an element, in the pool's multiplications.
PLAIN_STEP = 2
COSTLY_STEP = 40
MOVE_APART = 12  # on top of a move, and up to twice as much once each element has a cache line to itself
# The cost of starting on a run of elements, and of merging the lanes of a reduction at a row's end.
RUN_START = 100
FOLD = 400
TYPICAL_LANES = 16
# Smaller loops choose their lanes' axis by strides alone, so that new sizes share a compilation.
LEAST_SHAPED = 1 << 14

CACHE_LINE = 64
TILE = 1 << 14  # elements, where nothing has to stay in the cache
TILE_BYTES = 16 << 10  # of states, or of cache lines that will be read again: half of the L1 cache
LEAST_SHARED_TILE = 256  # tiles shrink to this to give threads work, where rows cannot be cut

# Rows are cut until there are this many items of work, but into pieces no smaller than this.
ENOUGH_ITEMS = 64
LEAST_PIECE = 1 << 15  # elements
LEAST_PIECE_LENGTH = 128  # along the row
LONGEST_SHARED_PIECE = 1 << 13  # where rows are interleaved, so that the next finds the piece in the cache
# A kernel goes over a row several times if it is no longer than this, or if there are this many items.
LONGEST_REVISITED = 1 << 16
LEAST_REVISITED_ITEMS = 16

KEPT_KERNELS = 256
