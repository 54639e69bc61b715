"""Whole-number arithmetic for cutting work into tiles."""


def ceil_div(numerator: int, denominator: int) -> int:
    return -(-numerator // denominator)


def round_up(value: int, unit: int) -> int:
    return ceil_div(value, unit) * unit


def even_share(total: int, most: int) -> int:
    """The size of the fewest equal parts, none above `most`, that cover `total`."""
    return ceil_div(total, ceil_div(total, most))


def power_of_two(limit: int) -> int:
    """The largest one within the limit, and at least 1."""
    return 1 << max(limit, 1).bit_length() - 1
