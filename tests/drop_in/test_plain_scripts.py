"""The unedited examples print the same under `whitecap run`."""

import pytest

from tests import kinds
from tests.drop_in.command import RUN, report_rows
from tests.processes import python


def places(script, size, *options):
    """Where each function ran."""
    plain, ours = python(script, size), python(*RUN, "--report", *options, script, size)
    assert (plain.returncode, ours.returncode, ours.stdout) == (0, 0, plain.stdout), ours.stderr
    return {function: place for function, place, _ in report_rows(ours.stderr)}


def test_the_chirp():
    assert places("examples/plain_chirp.py", 10**5) == {"scipy.signal.resample_poly": "cpu"}


def test_the_chirp_wholly_on_the_gpu():
    if kinds.gpu_problem():
        pytest.skip(kinds.gpu_problem())
    ran = places("examples/plain_chirp.py", 10**7, "--gpu")
    assert {"numpy.linspace", "numpy.cos", "scipy.signal.resample_poly"} <= ran.keys()
    assert set(ran.values()) == {"gpu"}


def test_the_segmentation():
    pytest.importorskip("skimage")
    ran = places("examples/plain_segmentation.py", 400)
    inside_scikit_image = ("median_filter", "gaussian_filter", "grey_erosion", "maximum_filter", "label")
    assert {f"scipy.ndimage.{name}" for name in inside_scikit_image} <= ran.keys()
    assert set(ran.values()) == {"cpu"}
