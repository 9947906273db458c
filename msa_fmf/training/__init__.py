"""Training: from a recipe to a checkpoint with its card."""
