"""What the commands share: their context, and for those that fetch, the window and the lease."""
