"""Running what the planner decided."""
