import pickle

import numpy as np
import pytest
import scipy.signal

from tests import kinds
from whitecap import signal


def test_arguments_of_any_kind(kind):
    b, a = scipy.signal.butter(3, 0.2)
    if kind.name.startswith("dask"):
        with pytest.raises(NotImplementedError, match="computes nothing unasked"):
            signal.freqz(kind.wrap(b))
        return
    ours = signal.freqz(kind.wrap(b), a=kind.wrap(a), worN=8)
    np.testing.assert_array_equal(ours, scipy.signal.freqz(b, a, 8), strict=True)
    np.testing.assert_array_equal(
        signal.dstep((kind.wrap(b), kind.wrap(a), 1))[1], scipy.signal.dstep((b, a, 1))[1]
    )
    np.testing.assert_array_equal(
        signal.dlti(kind.wrap(b), kind.wrap(a)).poles, scipy.signal.dlti(b, a).poles
    )
    weights = np.array([0.5, 0.5])
    np.testing.assert_array_equal(
        signal.windows.general_cosine(9, kind.wrap(weights)), scipy.signal.windows.hann(9)
    )


def test_classes_are_interchangeable_with_scipys():
    system = signal.TransferFunction([1], [1, 2])
    assert isinstance(system, scipy.signal.lti)
    assert isinstance(scipy.signal.lti([1], [1, 2]), signal.TransferFunction)
    assert not isinstance(system, signal.dlti)
    assert issubclass(type(system), signal.lti)

    class Mine(signal.StateSpace):
        pass

    assert Mine.__bases__ == (scipy.signal.StateSpace,)
    assert signal.BadCoefficients is scipy.signal.BadCoefficients


def test_names_can_be_imported_and_pickled():
    from whitecap.signal.windows import hann

    assert pickle.loads(pickle.dumps((hann, signal.butter))) == (hann, signal.butter)
    assert isinstance(pickle.loads(pickle.dumps(signal.lti))([1], [1, 2]), signal.lti)


@kinds.on("torch")
def test_nothing_detaches_silently(kind):
    with pytest.raises(NotImplementedError, match="no gradient"):
        signal.freqz(kind.wrap(np.ones(3)).requires_grad_())
