"""Median, rank and percentile filters."""

from .filters import median_filter, percentile_filter, rank_filter

__all__ = ["median_filter", "percentile_filter", "rank_filter"]
