"""Runs a user's benchmark or evaluator in isolation."""
