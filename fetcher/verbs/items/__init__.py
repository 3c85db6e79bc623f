"""The verbs of `freshness`, over watched items."""
