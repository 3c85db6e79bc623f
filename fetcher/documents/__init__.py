"""Bytes in; rows of named text cells, or a feed's entries, out."""
