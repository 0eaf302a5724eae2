"""The `greedy` policy.

Once a turn it prices every job (a tile to shore up, a card to give, a treasure to capture, a pawn to
navigate) and every place to stand, then walks the route whose best jobs and last tile are worth most.
It looks no further than that turn, and never tries a move out on a copy of the state.
"""
