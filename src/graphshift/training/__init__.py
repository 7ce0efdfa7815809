"""The one training loop, its checkpoints, and what a job sets up before it."""
