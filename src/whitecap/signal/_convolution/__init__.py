"""Direct convolution and correlation, and the filters made of them."""

__all__: list[str] = []
