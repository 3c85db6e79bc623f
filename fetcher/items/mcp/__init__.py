"""`freshness mcp`: ask, check and fix, for coding agents."""
