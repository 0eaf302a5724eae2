"""Uses of the special cards that need no judgement, shared by the policies."""

from islandsim.simulator.compiler.jit import kernel
from islandsim.simulator.core.bits import below, first
from islandsim.simulator.forbidden_island import events as e
from islandsim.simulator.forbidden_island import pieces as p
from islandsim.simulator.forbidden_island.reach import pawns_on
from islandsim.simulator.forbidden_island.state import State


@kernel
def fullest_holder(state: State, card: int) -> int:
    """Of the seats that hold this card, the one that most needs the room."""
    holder, fullest = 0, 0
    for seat in range(p.MAX_PLAYERS):
        cards = state.hand_size[seat] * (state.hand[seat, card] > 0)
        holder = seat if cards > fullest else holder
        fullest = max(fullest, cards)
    return holder


@kernel
def lift(state: State, passengers: int, tile: int) -> int:
    return e.on_tile(e.stem(e.LIFT, fullest_holder(state, p.HELICOPTER), passengers), tile)


@kernel
def finishing_move(state: State) -> int:
    """With every treasure taken: the next move of a sure win by helicopters alone, or PASS."""
    away = strays = below(state.players) & ~pawns_on(state, state.landing)
    needed, group = 1, 0
    while strays:
        group = pawns_on(state, state.pawn[first(strays)])
        strays &= ~group
        needed += 1
    if needed > state.held[p.HELICOPTER]:
        return e.PASS
    return (
        lift(state, group, state.landing)
        if away
        else e.stem(e.ESCAPE, fullest_holder(state, p.HELICOPTER), 0)
    )
