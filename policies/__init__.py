"""The players: a folder for each game, their weights, and training."""
