"""Benchmark scores: leaderboards, imported results and our own reruns."""
