"""Radar processing."""

from ... import radar
from ._placement import placing

__all__ = ["ambgfun", "ca_cfar", "cfar_alpha", "mvdr", "pulse_compression", "pulse_doppler"]

ambgfun = placing(radar.ambgfun, "x")
ca_cfar = placing(radar.ca_cfar, "array")
cfar_alpha = placing(radar.cfar_alpha)
mvdr = placing(radar.mvdr, "x")
pulse_compression = placing(radar.pulse_compression, "x")
pulse_doppler = placing(radar.pulse_doppler, "x")
