"""Card counting for policies: the chances of what will be drawn.

A chance is an integer out of CERTAIN, so that a CPU and a GPU compute exactly the same one.
"""

import numpy as np

from islandsim.simulator.compiler.jit import inlined, kernel
from islandsim.simulator.core.bits import has, size
from islandsim.simulator.forbidden_island.pieces import MAX_TILES, WATERS_RISE
from islandsim.simulator.forbidden_island.state import State

CERTAIN_BITS = 8
CERTAIN = 1 << CERTAIN_BITS
# `chance_in_group` by the number of draws and of cards. Looking it up is quicker than dividing.
_COUNTS = np.arange(MAX_TILES + 1)
_CHANCES = np.minimum(CERTAIN, CERTAIN * _COUNTS[:, None] // np.maximum(_COUNTS, 1)).astype(np.int16)


@inlined
def chance_in_group(group: int, draws: int) -> int:
    """The chance that a given card of the shuffled set `group` is among the first `draws` drawn from it."""
    return int(np.int64(_CHANCES[min(max(draws, 0), MAX_TILES), size(group)]))


@kernel
def flood_chance(state: State, tile: int, draws: int) -> int:
    """The chance that a tile's card is among the next `draws` flood cards, if the waters do not rise.

    The tile must not be sunk. A card in the discard pile can come up once the deck has run out.
    """
    for index in range(state.flood_groups - 1, -1, -1):
        group = state.flood_deck[index]
        if has(group, tile):
            return chance_in_group(group, draws)
        draws -= size(group)
    return chance_in_group(state.flood_discard, draws)


@inlined
def expected_rises(state: State, draws: int) -> int:
    """The mean number of Waters Rise among the next `draws` treasure cards, times CERTAIN.

    Draws beyond the end of the deck are taken to come from the present discard pile.
    """
    from_deck = min(draws, state.deck_size)
    rises = CERTAIN * from_deck * state.deck[WATERS_RISE] // max(state.deck_size, 1)
    return rises + CERTAIN * (draws - from_deck) * state.discard[WATERS_RISE] // max(state.discard_size, 1)
