"""Train policies: the loop over generations (trainer.py), and CMA-ES (evolution.py). They know no game."""
