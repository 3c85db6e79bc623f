"""The verbs of decomposition-patterns. None of them enqueues or runs anything."""
