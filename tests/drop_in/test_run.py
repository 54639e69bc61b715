"""`whitecap run`, compared with plain Python."""

import subprocess
import sys

import pytest

from tests import kinds
from tests.drop_in.command import RUN, report_rows
from tests.processes import ROOT, environment, python
from whitecap._core.call_log import Call, CallLog, Place

SURROUNDINGS = """
import os, signal, sys, traceback
print(sys.argv, sys.path, __name__, __file__, __spec__ and __spec__.name, sorted(globals()))
print(repr(sys.stdin.read()))
print(sorted(os.environ.items()), sys.flags, sys.warnoptions, sys.stdout.write_through, type(__builtins__))
print([signal.getsignal(number) for number in (signal.SIGINT, signal.SIGTERM)], "numpy" in sys.modules)
traceback.print_stack()
"""
SCRIPTS = {
    "surroundings": SURROUNDINGS,
    "status": "raise SystemExit(7)",
    "message": "import sys; sys.exit('no good')",
    "exception": "def f():\n    {}['key']\ntry:\n    f()\nfinally:\n    raise ValueError('second')",
    "missing import": "import os\nimport no_such_module.part",
    "missing by name": "import importlib\nimportlib.import_module('no_such_module')",
    "syntax": "print('never')\nx = = 1",
    "interrupt": "import signal\nsignal.signal(2, signal.default_int_handler)\nsignal.raise_signal(2)",
    "kill": "import signal; signal.raise_signal(signal.SIGTERM)",
    "afterwards": (
        "import atexit, threading\natexit.register(print, 'last')\n"
        "threading.Thread(target=lambda: threading.main_thread().join() or print('thread')).start()"
    ),
    "latin-1": "# coding: latin-1\nprint(ascii('\xe9'))".encode("latin-1"),
    "BOM": "print(ascii('\xe9'))".encode("utf-8-sig"),
    "workers": (
        "import multiprocessing\ndef f(x): return x + 1\nif __name__ == '__main__':\n"
        "    for method in ('spawn', 'fork'):\n"
        "        with multiprocessing.get_context(method).Pool(1) as pool: print(pool.map(f, [1, 2]))"
    ),
}
ARGUMENTS = ["--help", "--", "--gpu", "-m", "", "two words"]


@pytest.fixture
def script(tmp_path):
    def write(source, name="folder/script.py"):
        path = tmp_path / name
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(source if isinstance(source, bytes) else source.encode())
        return path

    return write


def outcome(*arguments, **options):
    process = python(*arguments, **options)
    return process.returncode, process.stdout, process.stderr


@pytest.mark.parametrize("name", SCRIPTS)
def test_a_script_runs_as_under_python(script, tmp_path, name):
    script(SCRIPTS[name])
    command, options = ["folder/script.py", *ARGUMENTS], {"folder": tmp_path, "stdin": "typed"}
    assert outcome(*RUN, "--gpu", *command, **options) == outcome(*command, **options)


@pytest.mark.parametrize(
    ("interpreter", "separator", "command"),
    [
        ([], [], ["-m", "folder.script"]),
        ([], [], ["-m", "no_such_module"]),
        ([], [], ["no_such_file.py"]),
        ([], ["--"], ["folder/script.py"]),
        (["-u", "-OO", "-Werror", "-Xutf8"], [], ["folder/script.py"]),
    ],
)
def test_every_way_to_name_a_script(script, tmp_path, interpreter, separator, command):
    script(SURROUNDINGS)
    ours = outcome(*interpreter, *RUN, *separator, *command, *ARGUMENTS, folder=tmp_path)
    assert ours == outcome(*interpreter, *command, *ARGUMENTS, folder=tmp_path)


def test_whitecap_may_be_found_through_the_working_directory_alone(script):
    path, options = script(SURROUNDINGS), {"folder": ROOT / "src", "PYTHONPATH": None}
    assert outcome(*RUN, path, **options) == outcome(path, **options)


def test_the_installations_own_sitecustomize_still_runs(script):
    path = script("import sitecustomize; print(sitecustomize.__file__)")
    site = script("print('customised')", "site/sitecustomize.py")
    options = {"folder": ROOT / "src", "PYTHONPATH": str(site.parent)}
    assert python(*RUN, path, **options).stdout == f"customised\ncustomised\n{site}\n"


def test_a_broken_pipe_is_as_under_python(script):
    path = script("import sys\nsys.stdin.read()\nprint('unread', flush=True)")

    def with_no_reader(*arguments):
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        with subprocess.Popen([sys.executable, *arguments], env=environment(), **pipes) as process:
            process.stdout.close()
            process.stdin.close()
            return process.stderr.read(), process.wait()

    assert with_no_reader(*RUN, path) == with_no_reader(path)


def test_the_command_needs_neither_typer_nor_numpy(script):
    program = (
        "import sys; sys.modules.update(typer=None, numpy=None)\nfrom whitecap.cli import _main\n_main()"
    )
    assert outcome("-c", program, "run", "--report", script("print(1)")) == (
        0,
        "1\n",
        "whitecap: no calls were accelerated\n",
    )


@pytest.mark.parametrize(
    ("arguments", "device", "status", "cause"),
    [
        ([], None, 2, "Missing argument"),
        (["--gpus", "x.py"], None, 2, "--gpus"),
        (["--gpu", "x.py"], "gpu", 1, "WHITECAP_DEVICE must be auto, cpu or cuda, not 'gpu'"),
    ],
)
def test_a_bad_command_line_is_one_line(arguments, device, status, cause):
    process = python(*RUN, *arguments, WHITECAP_DEVICE=device)
    (line,) = process.stderr.splitlines()
    assert (process.returncode, line.startswith("whitecap: error: "), cause in line) == (status, True, True)


IMPORTS = """
import importlib, pickle
import numpy, numpy as np, numpy.linalg, numpy.fft as fft, numpy._core.multiarray as private
from numpy import asnumpy, random, linalg
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray
from numpy import *
import library, whitecap.numpy as ours
def later():
    import numpy
    return numpy
assert numpy is np is later() is __import__("numpy") is importlib.import_module("numpy") is ours
assert (fft, random, linalg, zeros) == (ours.fft, ours.random, numpy.linalg, ours.zeros)
assert sliding_window_view is ours.lib.stride_tricks.sliding_window_view
assert library.np.__name__ == library.later().__name__ == private.__name__.split(".")[0] == "numpy"
print(type(zeros(2)).__name__, pickle.loads(pickle.dumps(ones(2))), asnumpy(ones(2)))
"""
LIBRARY = "import importlib, numpy as np\nlater = lambda: importlib.import_module('numpy')"


def test_only_the_script_gets_whitecap_numpy_and_the_cpu_is_announced_once(script):
    script(LIBRARY, "folder/library.py")
    assert outcome(*RUN, "--gpu", script(IMPORTS), WHITECAP_DEVICE="cpu") == (
        0,
        "ndarray [1. 1.] [1. 1.]\n",
        "whitecap: warning: running on the CPU: WHITECAP_DEVICE is cpu\n",
    )


@pytest.mark.parametrize(
    ("device", "status", "start"), [(None, 0, "warning: running"), ("cuda", 1, "error: WHI")]
)
def test_with_no_usable_gpu(script, device, status, start):
    process = python(*RUN, "--gpu", script("import numpy"), WHITECAP_DEVICE=device, CUDA_VISIBLE_DEVICES="")
    (line,) = process.stderr.splitlines()
    assert (process.returncode, line.startswith(f"whitecap: {start}")) == (status, True)


GPU_SCRIPT = """
import io
from scipy.io import wavfile
wavfile.write(file := io.BytesIO(), 8000, np.arange(3, dtype=np.int16) * 2)
print(wavfile.read(file)[1], np.insert(np.ones(1), 0, 2))
"""


@pytest.mark.parametrize("cupy", ["strict", "real"])
def test_a_script_on_the_gpu(script, cupy):
    if cupy == "real" and kinds.gpu_problem():
        pytest.skip(kinds.gpu_problem())
    preamble = "from tests.drop_in import strict_cupy; strict_cupy.install()" * (cupy == "strict")
    script(LIBRARY, "folder/library.py")
    process = python(*RUN, "--gpu", "--report", script(preamble + IMPORTS + GPU_SCRIPT))
    assert process.stdout == "GpuArray [1. 1.] [1. 1.]\n[0 2 4] [2. 1.]\n", process.stderr
    assert process.stderr.count("script.py:21: UserWarning: numpy.insert runs on the host") == 1
    assert {("numpy.arange", "gpu", 1), ("numpy.insert", "host fallback", 1)} <= set(
        report_rows(process.stderr)
    )


FAILING = """
import atexit, os, sys
from scipy import ndimage
atexit.register(ndimage.generate_binary_structure, 2, 1)
if os.fork() == 0:
    atexit.unregister(ndimage.generate_binary_structure)
    sys.exit()
os.wait()
ndimage.generate_binary_structure(2, 2)
ndimage.gaussian_filter([1.0], [1, 2])
"""


def test_the_report_follows_a_failure_and_the_exit_handlers(script):
    path = script(FAILING)
    plain, ours = python("-Wignore", path), python("-Wignore", *RUN, "--report", path)
    assert (ours.returncode, ours.stderr.partition("whitecap: accel")[0]) == (1, plain.stderr)
    structure = ("scipy.ndimage.generate_binary_structure", "cpu", 1)
    assert report_rows(ours.stderr) == [structure, ("scipy.ndimage.gaussian_filter", "scipy", 1), structure]


def test_many_calls_are_summed_by_function_and_place():
    log, waits = CallLog(), []
    for number in range(3000):
        with log.timing("f", call := Call(), lambda: waits.append(1)), log.timing("inner", call, list):
            call.place = Place.GPU if number % 3 else Place.HOST_FALLBACK
    assert sorted(report_rows("\n".join(log.table()))) == [("f", "gpu", 2000), ("f", "host fallback", 1000)]
    assert len(waits) == 6000
    assert len(log._first) < 100
