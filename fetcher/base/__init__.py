"""What every layer needs: our errors, Ctrl-C, and reading and writing users' files."""
