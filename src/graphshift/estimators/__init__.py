"""Networks and forests as the stages see them: fit, predict, save, load."""
