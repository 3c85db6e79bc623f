"""One small module for each upstream: responses in, facts out.

A source is `async read(item, get) -> Facts`. It never sees the ledger, the budget or the date.
"""
