"""Bad arguments get SciPy's type of error, with a message that names them."""

import numpy as np
import pytest
import scipy.ndimage

from whitecap import ndimage

X = np.ones((4, 5))


@pytest.mark.parametrize(
    ("call", "error", "cause"),
    [
        (lambda m: m.gaussian_filter1d(X, 0), ZeroDivisionError, "sigma is 0"),
        (lambda m: m.gaussian_laplace(X, 1, order=2), TypeError, "radius.*not order"),
        (lambda m: m.gaussian_gradient_magnitude(X, 1, trunc=2), TypeError, "radius.*not trunc"),
        (lambda m: m.rotate(X, 30, axes=0), TypeError, "axes must be a pair"),
        (lambda m: m.affine_transform(X, np.eye(2), output_shape=5), TypeError, "output_shape must"),
    ],
)
def test_error_names_the_argument(call, error, cause):
    with pytest.raises(error):
        call(scipy.ndimage)
    with pytest.raises(error, match=cause):
        call(ndimage)
