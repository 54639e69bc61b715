"""Constants of the radar kernels on the GPU. They change speed, never results beyond rounding."""

# Columns are read in the longest of these runs of bytes that keeps a block this small, so that one block's
# loads overlap another's arithmetic.
COLUMN_RUN_BYTES = (128, 64, 32)
MOST_COLUMN_THREADS = 256

# A CFAR thread's consecutive outputs, by the bytes of a real number. In a line they are odd in number, so
# that threads read different banks.
CFAR_THREADS = 256
CFAR_ROWS = 32
CFAR_RUN_IN_PLANES = {4: 16, 8: 8}
CFAR_RUN_IN_LINES = {4: 15, 8: 9}
CFAR_LEAST_LINE = 1024
CFAR_SHARED_BYTES = 72 << 10
# A window is compiled in if its reach fits the registers, and the array repays a kernel of its own.
CFAR_MOST_HELD_REACH_BYTES = 192
CFAR_LEAST_HELD_CELLS = 1 << 20

COVARIANCE_BLOCKS_PER_PROCESSOR = 2
COVARIANCE_LEAST_SHARES_FOR_A_WARP = 32  # which then joins one element

# A Kalman filter's step takes one thread while its matrices, inputs and all, come to so many bytes.
KALMAN_THREAD_BYTES = 1536
KALMAN_THREADS = 128
KALMAN_ELEMENTS_PER_MEMBER = 4
KALMAN_SHARED_BYTES = 32 << 10  # a block takes fewer filters to stay within this
KALMAN_SCRATCH_BYTES = 256 << 20
