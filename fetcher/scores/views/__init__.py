"""Scores in each format. A view prints, and decides nothing."""
