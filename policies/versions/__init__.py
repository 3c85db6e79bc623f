"""How versions are ordered, and which release to offer."""
