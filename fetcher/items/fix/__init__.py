"""`freshness fix`: a patch for what is safe to edit as text, and commands for the rest."""
