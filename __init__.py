"""Monte Carlo strategy and difficulty analysis for Forbidden Island and Fireball Island."""

__version__ = "0.1.0"
