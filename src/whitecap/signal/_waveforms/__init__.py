"""Waveforms and other pointwise functions."""

__all__: list[str] = []
