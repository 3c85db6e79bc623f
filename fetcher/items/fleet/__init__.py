"""`freshness fleet`: many repositories in one run."""
