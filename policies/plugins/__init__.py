"""Users' own policies. `forbidden_island` and `fireball_island` are the public helpers for writing them."""
