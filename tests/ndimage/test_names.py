import inspect

import pytest
import scipy.ndimage

from benchmarks.rows import NAMESAKES
from whitecap import ndimage


@pytest.mark.parametrize("name", sorted(set(ndimage.__all__) & set(scipy.ndimage.__all__)))
def test_signature(name):
    def described(module):
        return [
            (p.name, p.kind, p.default) for p in inspect.signature(getattr(module, name)).parameters.values()
        ]

    extras = [("wrap_axes", inspect.Parameter.KEYWORD_ONLY, None)] if name == "label" else []
    assert described(ndimage) == described(scipy.ndimage) + extras


def test_no_name_is_missing():
    assert set(ndimage.__all__) == {*scipy.ndimage.__all__, "area", "threshold_local"}
    assert {f"ndimage.{name}" for name in ndimage.__all__} <= set(NAMESAKES)
