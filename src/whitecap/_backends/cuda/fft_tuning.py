"""Measured constants of the FFT kernels on the GPU. They change speed, never results beyond rounding."""

# The points that a thread may hold, by the bytes of a real number. A later entry serves the sizes that would
# otherwise need too large a team, or one more pass. Sizes with odd factors get half as many again.
SLOTS = {4: (16, 32), 8: (16,)}
MOST_WIDE_MEAN = 1024  # above this size, the sums would leave room for one block a processor
MOST_TEAM = 512
LEAST_THREADS = 128
SPARE_REGISTERS = {4: 48, 8: 96}  # beside those for points

# In instructions: a point's share of a pass, apart from its butterfly, and a thread's own setting up.
PASS_COST = 12
THREAD_COST = 60
LEAST_COALESCED_TEAM = 8

# A size with a large prime factor is convolved at one of these times a power of two.
CHIRP_ODD_FACTORS = (1, 3, 5)

# Each size is a kernel of its own, and an unusual one is worth compiling only for this many samples.
LEAST_FOR_ANY_SIZE = 2**17
LEAST_SIZE = 16

# Segments that a team takes in turn: at most when it stores each, and at most when it sums them in registers.
STORED_RUN = 4
SUMMED_RUN = 512
THREADS_PER_PROCESSOR = 1536
# Each share of a mean is written and read again, so a line that can keep this many teams busy gets no more.
LEAST_SHARES_IN_ONE_WAVE = 8

# Overlap-save goes past the usual largest block only if the taps fill more than half of it.
LEAST_BLOCK = 256
USUAL_BLOCK_BYTES = 32 << 10
MOST_BLOCK = 2**14

# Points that go through cuFFT at a time, which bounds the scratch.
BATCH_POINTS = 2**24
LEAST_CHUNK = 1024
