"""Reports of `freshness plan`."""
