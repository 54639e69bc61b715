"""`whitecap.kernel`: per-element Python functions, compiled by Numba for the CPU and numba-cuda for a GPU.

A call takes a `snapshot` of all that the function reads, finds its arrays' `placement`, and `packing` turns
the arguments into words. `compilation` wraps the function in one of the `loops`, for the `cpu` or the `gpu`.
The `operators`, the `vocabulary` of functions and the `arrays` are our own, put in place by `rewriting`, so
that both compilers get the same program. The simplest calls on the CPU go a shorter way, in `compact`.
"""

from .decorator import Kernel as Kernel
from .decorator import kernel as kernel
