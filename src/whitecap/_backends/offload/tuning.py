"""How host data is cut on its way through the GPU."""

# Each piece costs Python time that the lanes cannot share, so pieces grow while a lane still gets a few.
PIECE_BYTES = 7 << 20
MOST_GROWTH = 2
PIECES_IN_A_LANE = 2
MOST_STAGED_BYTES = 32 << 20  # of one page-locked buffer; a larger piece takes the driver's slower path
MOST_LANES = 16  # one core copies at a fraction of the bus's speed
LEAST_LANES = 3  # an upload, a kernel and a download at once
MOST_BYTES_IN_FLIGHT = 256 << 20
ARRAYS_IN_A_LANE = 4  # of a piece's size: its input with halos, its result and scratch
LEAST_HALOS_IN_A_PIECE = 4  # so that halos add no more than a quarter along each axis
