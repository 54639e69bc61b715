import inspect

import pytest
import scipy.ndimage

from whitecap import ndimage


@pytest.mark.parametrize("name", sorted(set(ndimage.__all__) & set(scipy.ndimage.__all__)))
def test_signature(name):
    def described(module):
        return [
            (p.name, p.kind, p.default) for p in inspect.signature(getattr(module, name)).parameters.values()
        ]

    assert described(ndimage) == described(scipy.ndimage)
