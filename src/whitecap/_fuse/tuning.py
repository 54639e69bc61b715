"""How much goes into one kernel. No limit depends on a size, which must not cause a compilation."""

MOST_ARRAYS = 32  # that a kernel reads or writes
MOST_STEPS = 256  # of a kernel
# Of one expression. They are lower, so that expressions with much in common still fit in a kernel together.
MOST_INLINED_LOADS = 27
MOST_INLINED_STEPS = 192

# Costs, in additions. An expression is stored if computing it again at each use would cost more.
STORE_COST = 24
BROADCAST_COST = 4
COSTLY_STEP = 8
CHEAP_OPS = frozenset(
    """load cast where real imag add subtract multiply divide negative positive absolute square conjugate
    maximum minimum less less_equal greater greater_equal equal not_equal logical_and logical_or logical_not
    bitwise_and bitwise_or bitwise_xor invert left_shift right_shift""".split()  # noqa: SIM905
)

KERNELS_SEARCHED = 8  # backward, for one that a store can join

# A tape of the first length ends at the next chance to end where the last one did; at the second, regardless.
LONG_TAPE, LONGEST_TAPE = 128, 512
MOST_CAPTURED_BYTES = 64 << 20  # in copies that a tape holds of arrays that are not traced
MOST_PLANS = 512

UNCHECKED_CALLS = 15  # after two in a row were unlike the one before, since the comparison takes time
