"""Radar processing on the CPU and the GPU: matched filters, Doppler, detection, beamforming and tracking."""

from .._interop.any_array import publish as _publish
from ._ambiguity import ambgfun
from ._beamforming import mvdr
from ._detection import ca_cfar, cfar_alpha
from ._kalman import KalmanFilter
from ._pulses import pulse_compression, pulse_doppler

__all__ = ["KalmanFilter", "ambgfun", "ca_cfar", "cfar_alpha", "mvdr", "pulse_compression", "pulse_doppler"]
_publish(globals(), __all__)
