"""Recursive filters."""

__all__: list[str] = []
