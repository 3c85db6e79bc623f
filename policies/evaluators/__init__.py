"""Evaluator releases, and the results that are submitted to them."""
