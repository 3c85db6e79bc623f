"""One small module for each kind of file: a user's file in, pins out."""
