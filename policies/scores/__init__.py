"""Benchmark scores: what may be compared, and when a score is stale."""
