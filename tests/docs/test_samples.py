"""The manual's Python runs, and its command lines parse."""

import contextlib
import re
import shlex

import pytest
import typer

from tests import kinds
from tests.docs import givens
from tests.docs.pages import PAGES, samples
from whitecap.cli._app import _app

_NEEDS_A_GPU = re.compile(r'^[^#\n]*(cupy|"cuda")', re.MULTILINE)
_COMMANDS = [
    shlex.split(line, comments=True)
    for page in PAGES
    for sample in samples(page, "sh", "console")
    for line in re.findall(r"^(?:\$ )?whitecap (.*)", sample, re.MULTILINE)
]


def _can_run(sample):
    if "dask_cuda" in sample:  # it would take every GPU
        return False
    return not (_NEEDS_A_GPU.search(sample) and kinds.gpu_problem())


@pytest.mark.parametrize("page", [page for page in PAGES if samples(page, "python")])
def test_the_python_of_a_page_runs_in_order(page, tmp_path, monkeypatch):
    runnable = list(filter(_can_run, samples(page, "python")))
    if not runnable:
        pytest.skip(kinds.gpu_problem())
    monkeypatch.chdir(tmp_path)
    with contextlib.ExitStack() as stack:
        given = getattr(givens, f"for_{page.replace('-', '_')}", lambda stack: {})(stack)
        variables = {"__name__": "sample", **givens.everywhere(), **given}
        for index, sample in enumerate(runnable):
            # `kernel` reads a function's source, so the sample needs a file.
            file = tmp_path / f"{page}-{index}.py"
            file.write_text(sample, encoding="utf-8")
            exec(compile(sample, file, "exec"), variables)


@pytest.mark.parametrize("words", _COMMANDS, ids=" ".join)
def test_a_command_line_parses(words):
    """Its files and radios are the reader's, so it is not run."""
    command = typer.main.get_command(_app).commands[words[0]]
    assert command.make_context(words[0], words[1:]).params.keys() == {each.name for each in command.params}
