"""The two commands: arguments in, exit code out. Verbs are imported late, so `--help` is quick."""
