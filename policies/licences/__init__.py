"""Licences as upstream writes them, and what a change of one means."""
