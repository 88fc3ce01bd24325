"""What the planner watches besides a node's own keys and inputs."""
