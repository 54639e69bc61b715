"""Numba's lock around all use of LLVM.

Once this is imported, a fork waits for the lock. A child could otherwise inherit it held, by a thread that it
lacks, and LLVM halfway through that thread's work.
"""

import os

from numba.core.compiler_lock import global_compiler_lock

COMPILER_LOCK = global_compiler_lock

if hasattr(os, "register_at_fork"):
    os.register_at_fork(
        before=COMPILER_LOCK.acquire,
        after_in_parent=COMPILER_LOCK.release,
        after_in_child=COMPILER_LOCK.release,
    )
