"""Reports on watched items."""
