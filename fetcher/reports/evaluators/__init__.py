"""Reports on evaluator releases."""
