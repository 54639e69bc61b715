"""Functions made of whole Fourier transforms."""

__all__: list[str] = []
