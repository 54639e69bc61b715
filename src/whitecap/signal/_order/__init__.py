"""Order statistics and peaks."""

__all__: list[str] = []
