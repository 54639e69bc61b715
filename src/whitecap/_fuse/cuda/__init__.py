"""The emitter for GPUs: a few generated steps inside the loops of kernels/fused_*.cuh."""

from ..program import Loop, Program
from .form import form_of
from .launcher import prepare
from .steps import instance_of
from .ufuncs import supports

__all__ = ["prepare", "revisits_rows", "source", "supports"]


def revisits_rows(loop: Loop) -> bool:
    """Rows too long for one block take a launch for each sweep, of the same compiled kernel."""
    return True


def source(program: Program, loop: Loop) -> str:
    return instance_of(program, form_of(program, loop)).generated
