"""The verbs' deterministic acceptance checks.

Each reads the values that a receipt prints, and shares no logic with the code that made them.
"""
