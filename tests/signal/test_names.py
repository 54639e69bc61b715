import inspect

import pytest
import scipy.signal

from whitecap import signal


@pytest.mark.parametrize("name", sorted(set(signal.__all__) & set(scipy.signal.__all__)))
def test_signature(name):
    def described(module):
        member = getattr(module, name)
        if inspect.ismodule(member) or (inspect.isclass(member) and issubclass(member, Warning)):
            return None
        # A bare object() stands for "not given", and each library has its own.
        return [
            (p.name, p.kind, object if type(p.default) is object else p.default)
            for p in inspect.signature(member).parameters.values()
        ]

    if not inspect.isbuiltin(getattr(scipy.signal, name)):
        assert described(signal) == described(scipy.signal)


@pytest.mark.parametrize("name", ["from_dual", "from_window", "from_win_equals_dual"])
def test_signature_of_a_short_time_factory(name):
    ours, theirs = (
        [(p.name, p.kind, p.default) for p in inspect.signature(getattr(each, name)).parameters.values()]
        for each in (signal.ShortTimeFFT, scipy.signal.ShortTimeFFT)
    )
    assert ours == theirs
