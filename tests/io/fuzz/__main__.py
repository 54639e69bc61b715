"""`python -m tests.io.fuzz COUNT [FIRST]` runs the cases of those seeds, and prints each that fails."""

import random
import resource
import signal
import sys
import tempfile
import traceback
from functools import partial
from pathlib import Path

from tests.io import files
from tests.io.fuzz import checks, inputs
from whitecap._interop import gpu
from whitecap.io import open_recording

_MEMORY_BYTES = 2**30  # beyond what the libraries have taken
_CASE_SECONDS = 30  # which allows for the compilation of a kernel
_INTRICATE = [inputs.pair, inputs.tar, inputs.sealed_archive, inputs.wav]
_FILES = [inputs.collection, inputs.sdriq, inputs.raw, *_INTRICATE * 3]
_CHECKS = [partial(checks.recording, make) for make in _FILES]
_CHECKS += [checks.cusignal_files, checks.address, checks.rtl_tcp]


class Hang(BaseException):
    """No handler in the code under test catches it."""


def _interrupt(*_):
    raise Hang


def _limit_memory():
    with tempfile.TemporaryDirectory() as folder:  # loads Numba
        open_recording(files.write_pair(Path(folder) / "a", inputs.DATA)).read()
    status = dict(line.split(":", 1) for line in Path("/proc/self/status").read_text().splitlines())
    limit = 1024 * int(status["VmData"].split()[0]) + _MEMORY_BYTES
    resource.setrlimit(resource.RLIMIT_DATA, (limit, limit))


def _passes(seed):
    signal.alarm(_CASE_SECONDS)
    try:
        with tempfile.TemporaryDirectory() as folder:
            _CHECKS[seed % len(_CHECKS)](random.Random(seed), Path(folder))
    except (Exception, Hang):
        print(f"Seed {seed}: {traceback.format_exc(-3)}", flush=True)
        return False
    finally:
        signal.alarm(0)
    return True


def main(count, first=0):
    sys.stdout.reconfigure(errors="backslashreplace")
    gpu.problem = lambda: "a GPU's driver would not fit under the limit on memory"
    signal.signal(signal.SIGALRM, _interrupt)
    _limit_memory()
    passed = sum(map(_passes, range(first, first + count)))
    print(f"{passed} of {count} cases passed")
    return passed != count


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
