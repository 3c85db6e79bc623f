"""A symbolic model of plans and their steps, with nothing learned (docs/reference/simulator.md)."""
