"""One module per benchmark tool: its output in, results out (docs/reference/results.md)."""
