"""A command's result as tasks, each with its acceptance checks."""
