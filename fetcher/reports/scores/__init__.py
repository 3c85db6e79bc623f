"""Reports on scores."""
