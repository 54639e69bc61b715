"""Which ufuncs the kernels have, what they are called there, and roughly what they cost."""

from typing import NamedTuple

from ..._core.arrays import DType
from ..program import DTYPES


class Function(NamedTuple):
    name: str
    work: int  # instructions, for float32


def _ours(ops: str, work: int) -> dict[str, Function]:
    return {op: Function(f"np_{op}", work) for op in ops.split()}


def _from_c(ops: str, work: int) -> dict[str, Function]:
    return {op: Function(op.replace("arc", "a"), work) for op in ops.split()}


_FUNCTIONS = {
    **_ours("add subtract multiply square negative positive absolute sign deg2rad rad2deg", 1),
    **_ours("equal not_equal less less_equal greater greater_equal isnan isinf isfinite signbit", 1),
    **_ours("logical_and logical_or logical_xor logical_not where real imag copysign", 1),
    **_ours("bitwise_and bitwise_or bitwise_xor invert bitwise_count left_shift right_shift", 1),
    **_ours("maximum minimum fmax fmin clip heaviside", 3),
    **_ours("divide reciprocal ldexp nextafter spacing gcd lcm", 10),
    **_ours("power expit hypot", 25),
    **_ours("floor_divide remainder fmod logaddexp logaddexp2 ndtr", 50),
    **_from_c("floor ceil trunc rint conjugate", 1),
    **_from_c("sqrt exp exp2", 10),
    **_from_c("cbrt expm1 log log2 log10 log1p sinh cosh tanh erf", 25),
    **_from_c("sin cos tan arcsin arccos arctan arctan2 arcsinh arccosh arctanh erfc", 50),
}
_SYNONYMS = {"fabs": "absolute", "radians": "deg2rad", "degrees": "rad2deg", "float_power": "power"}
_ROUNDINGS = {"floor", "ceil", "trunc"}
_NOT_FOR_COMPLEX = {"erf", "erfc", "ndtr"}
# The others see float16 as float32, and their results are rounded.
TAKE_HALVES = {"where", "signbit", "copysign", "nextafter", "spacing"}


def supports(op: str, dtypes: tuple[DType, ...]) -> bool:
    if op in _NOT_FOR_COMPLEX and dtypes[0].kind == "c":
        return False
    return _SYNONYMS.get(op, op) in _FUNCTIONS and DTYPES.issuperset(dtypes)


def function_for(op: str, result: DType) -> Function:
    return _FUNCTIONS["positive" if op in _ROUNDINGS and result.kind != "f" else _SYNONYMS.get(op, op)]
