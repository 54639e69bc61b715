"""What an integer sample stands for: (value - zero level) / full scale, which lies in [-1, 1)."""


def full_scale(bits: int) -> int:
    return 1 << (bits - 1)


def zero_level(kind: str, bits: int) -> int:
    """The stored value that means silence. `kind` is NumPy's letter: "u", "i" or "f"."""
    return full_scale(bits) if kind == "u" else 0
