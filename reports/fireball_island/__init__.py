"""Tables, stories and drawings for Fireball Island."""
