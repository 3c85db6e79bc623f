"""The only door to the network. `run.fetch_all` is the way in."""
