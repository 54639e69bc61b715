"""Constants of the cepstra's, the Volterra terms' and the mirror filter's kernels. They change only speed."""

THREADS = 256
POINTWISE_OUTPUTS = 4  # of one thread

# One warp unwraps a span of a line. A line has so few spans that one warp soon adds up their turns.
LEAST_SPAN = 256
MOST_SPANS = 8192

VOLTERRA_THREADS = 128
VOLTERRA_OUTPUTS = {4: 4, 8: 4, 16: 2}  # of one thread, by the bytes of a sum
