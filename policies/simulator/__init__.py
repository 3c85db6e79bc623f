"""A symbolic model of plans and their steps (docs/simulator.md). Nothing in it is learned."""
