"""One module for each output. A report prints a result, and decides nothing."""
