"""Parses upstream's documents into tables, feed entries or outlines."""
