"""Short accounts of why a kernel does not compile, at the user's line."""

import linecache
import re
import traceback
from collections.abc import Iterable
from types import CodeType
from typing import Any

from numba.core.errors import TypingError

_COLOURS = re.compile(r"\x1b\[[0-9;]*m")
_PLACE = re.compile(r"During: .* at (.+) \((\d+)\)$|^File \"(.+)\", line (\d+)", re.MULTILINE)
NEEDS_MEMORY = "whole-array arithmetic, masks and lists need new memory, which a kernel lacks; write a loop"
NEEDS_ARRAY = "a number is used as an array"
ESCAPES = "a function cannot return an array that it made; pass it one to fill"
READ_ONLY = "it writes to an array that is read-only"
_NUMBER = r"(?:u?int|float|bool|complex)\d*"
# What Numba says, and what we say instead. The first match wins.
_REASONS = {
    r"<<(.+?)>>": r"\1",
    r"Cannot modify readonly|cannot write to a read-only": READ_ONLY,
    r"Only accept returning of array": ESCAPES,
    r"NRT|'_allocate'": NEEDS_MEMORY,
    rf">>> (?:static_)?(?:[gs]etitem|len|enumerate|zip)\({_NUMBER}[,)]": NEEDS_ARRAY,
    rf"(?:getiter with parameters \(|'(?:ndim|shape|size)' of type ){_NUMBER}": NEEDS_ARRAY,
    r">>> (.+)": r"there is no \1",
    r"(Cannot unify .+? for '[^.']+)": r"\1'",
}


class WriteRefused(ValueError):
    pass


class ArrayWanted(TypeError):
    pass


def is_from_compiler(error: Exception) -> bool:
    """By name, since numba-cuda has classes of its own."""
    names = {kind.__name__ for kind in type(error).__mro__}
    return bool(names & {"NumbaError", "UnsupportedBytecodeError", "NotImplementedError"}) or "NRT" in str(
        error
    )


def refusal(reason: str, place: Any = None) -> Exception:
    """For the compiler's passes to raise. The marks let `explained` find the reason in Numba's report."""
    return TypingError(f"<<{reason}>>", place)


def at_line(file: str, line: int) -> str:
    return f'\n  File "{file}", line {line}\n    {linecache.getline(file, line).strip()}'.rstrip()


def cannot_compile(name: str, reason: str, file: str, line: int) -> str:
    return f"kernel {name} cannot be compiled: {reason}{at_line(file, line)}"


def explained(error: Exception, name: str, codes: Iterable[CodeType]) -> Exception:
    """`codes` are those of the kernel, and then of the functions that it calls."""
    report, codes = _COLOURS.sub("", str(error)), list(codes)
    reason = next(
        (match.expand(ours) for theirs, ours in _REASONS.items() if (match := re.search(theirs, report))),
        next((line for line in report.splitlines() if line.strip() and "Failed in" not in line), repr(error)),
    )
    reason = re.sub(r"<built-in function (\w+)>|Literal\[(\w+)\]\(.*?\)", r"\1\2", reason)
    mentioned = [(match[1] or match[3], int(match[2] or match[4])) for match in _PLACE.finditer(report)]
    # numba-cuda lets some errors pass without a place, which is then that of the constraint being solved.
    constraints = [frame.f_locals.get("constraint") for frame, _ in traceback.walk_tb(error.__traceback__)]
    mentioned += [
        (each.loc.filename, each.loc.line) for each in reversed(constraints) if hasattr(each, "loc")
    ]
    places = (
        (code.co_filename, line)
        for file, line in mentioned  # innermost first; Numba shortens some paths
        for code in codes
        if code.co_filename.endswith(file.lstrip("./")) and line in _lines_of(code)
    )
    place = next(places, (codes[0].co_filename, codes[0].co_firstlineno))
    kind = {READ_ONLY: WriteRefused, NEEDS_ARRAY: ArrayWanted}.get(reason, TypeError)
    return kind(cannot_compile(name, reason, *place))


def _lines_of(code: CodeType) -> set[int | None]:
    inner = (_lines_of(each) for each in code.co_consts if isinstance(each, CodeType))
    return {line for _, _, line in code.co_lines()}.union(*inner)
