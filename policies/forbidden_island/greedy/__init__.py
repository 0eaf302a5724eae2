"""The `greedy` policy: the best route for this turn, by a heuristic evaluation with trained weights.

It values every *task* (a tile to shore up, a card to give, a treasure to capture, a pawn to navigate) and
every tile to stand on (evaluate.py, task_list.py), then walks the route whose best tasks and last tile are
worth most (search.py). It looks no further than the turn, and never tries a move out on a copy of the state.

It reads a role only by its traits, and a special card only by its effect. The weights were trained on the
printed game; what that game lacks has named constants in the same points (shortcuts.py, card_plays.py).
"""
