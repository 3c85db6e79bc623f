"""The verbs of `scores`, over leaderboards and our own runs."""
