"""A child made by `fork` inherits no threads, and no lock that one of them held."""

import os

import pytest

from tests.processes import printed

pytestmark = pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")

_IN_A_CHILD = """
import os, signal
def in_a_child(work):
    if os.fork() == 0:
        signal.alarm(120)  # a child that hangs must not outlive the test
        work()
        os._exit(0)
    assert os.wait()[1] == 0
"""


def test_after_first_use_and_at_exit():
    code = """
import atexit
from tests.hard_use.programs import use_each_compiler
use_each_compiler()
in_a_child(lambda: (use_each_compiler(), in_a_child(use_each_compiler)))
atexit.register(use_each_compiler)
"""
    assert printed(_IN_A_CHILD + code, WHITECAP_NUM_THREADS="3") == ["right"] * 4


def test_while_another_thread_compiles():
    code = """
import threading, time, numpy as np
from numba.core.compiler_lock import global_compiler_lock
from whitecap import signal as whitecap_signal
whitecap_signal.fm_demod(np.ones(3, "c16"))
compiling = threading.Event()
def compile_slowly():
    with global_compiler_lock:
        compiling.set()
        time.sleep(0.3)
threading.Thread(target=compile_slowly).start()
compiling.wait()
in_a_child(lambda: print(*whitecap_signal.fm_demod(np.ones(3, "c8")), flush=True))
"""
    assert printed(_IN_A_CHILD + code) == ["0.0", "0.0"]
