"""Constants of the GPU's filter bank. They change speed, never results beyond rounding.

They follow from counts of registers and instructions.
"""

# What a thread keeps in registers: a run of sums, a stage of taps, and the samples under both.
RUN_BYTES = 128
STAGE_BYTES = 64
REGISTERS = 128

# Several blocks share a processor, so that some load while others transform. Wide rows need larger ones.
THREADS = (128, 256)
TILE_BYTES_PER_THREAD = 288

# With shorter runs than this allows, each sample is loaded so often that a second pass costs less.
MOST_LOADS_PER_SAMPLE = 5
# A smaller team's stores are gathered in the tile first.
LEAST_STORED_BYTES = 64

# In instructions: a load, a run's setting up, and a point's share of each pass of the FFT.
LOAD_COST = 6
RUN_COST = 60
PASS_COST = 20
# A tile is passed over for a larger one only if that is cheaper by this factor.
WORTHWHILE = 1.03
