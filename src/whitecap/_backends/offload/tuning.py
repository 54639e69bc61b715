"""How host data is cut on its way through the GPU."""

PIECE_BYTES = 8 << 20  # under a millisecond on the bus, and still far more than the cost of a call
MOST_STAGED_BYTES = (
    4 * PIECE_BYTES
)  # of one page-locked buffer; a larger piece takes the driver's slower path
MOST_LANES = 8  # one core copies at a fraction of the bus's speed
LEAST_LANES = 3  # an upload, a kernel and a download at once
MOST_BYTES_IN_FLIGHT = 256 << 20
LEAST_HALOS_IN_A_PIECE = 4  # so that halos add no more than a quarter along each axis
