"""`freshness ledger`: export, import and verify."""
