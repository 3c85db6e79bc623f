"""Watched items: `check`, `scan` and the other commands of `freshness`."""
