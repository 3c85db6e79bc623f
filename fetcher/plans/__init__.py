"""`freshness plan`: breakdowns of a goal, their outcomes, and the simulator."""
