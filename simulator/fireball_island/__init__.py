"""Fireball Island: the board and cards as data, the state, a turn, marbles and scoring."""
