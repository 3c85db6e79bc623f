"""Leaderboards: a document and a `[[leaderboard]]` in, scores out."""
