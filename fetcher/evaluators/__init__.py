"""Evaluator releases: freezing them, conformance, and submitted results."""
