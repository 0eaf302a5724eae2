"""Say in words why the kernel refused an event."""

from islandsim.simulator.bits import has, members
from islandsim.simulator.forbidden_island import events as e
from islandsim.simulator.forbidden_island import pieces as p
from islandsim.simulator.forbidden_island.cards import next_flood_cards
from islandsim.simulator.forbidden_island.flow import must_discard
from islandsim.simulator.forbidden_island.notation import Notation
from islandsim.simulator.forbidden_island.state import Rules, State
from islandsim.simulator.names import listed

_SPECIALS = (e.SANDBAG, e.LIFT, e.ESCAPE)
_TIMELY = {
    p.ACTIONS: (*range(e.END + 1), *_SPECIALS),
    p.TREASURE_DRAW: (e.DRAW, *_SPECIALS),
    p.FLOOD_DRAW: (e.FLOOD, *_SPECIALS),
    p.SWIMMING: (e.SWIM,),
    p.RESCUE: (e.LIFT,),
    p.DISCARDING: (e.DISCARD, *_SPECIALS),
}
_NEEDS = {
    e.MOVE: "That tile is sunk or out of reach",
    e.FLY: "A flight needs the pilot, a flight left this turn, and another tile that is not sunk",
    e.NAVIGATE: "It needs the navigator, another pawn, and a tile within that pawn's reach",
    e.SHORE: "Each tile must be flooded and within reach, and only the engineer shores up several",
    e.GIVE: "A gift needs a treasure card in hand, and another player on the same tile (or the messenger)",
    e.CAPTURE: "A capture needs a full set of cards, on a tile of that treasure, which is not yet taken",
    e.SANDBAG: "It needs sandbags in the hand of a player who may play now, and a flooded tile",
    e.LIFT: "It needs a helicopter in the hand of a player who may play now, pawns that share a tile "
    "(all of them, in a rescue), and another tile that is not sunk",
    e.ESCAPE: "It needs a helicopter in that hand, all four treasures, and every pawn on Fool's Landing",
    e.SWIM: "That pawn is not on the sunk tile, or cannot swim there",
    e.DISCARD: "That player is not over the hand limit, or has no such card",
}


def _awaited(rules: Rules, state: State, notation: Notation) -> str:
    def who(seats: int) -> str:
        return " or ".join(notation.roles[seat] for seat in members(seats))

    return {
        p.ACTIONS: f"an action by the {notation.roles[state.active]}",
        p.TREASURE_DRAW: "a treasure card",
        p.FLOOD_DRAW: "a flood card",
        p.SWIMMING: f"a swim by the {who(state.swimmers)}",
        p.RESCUE: "a rescue by helicopter",
        p.DISCARDING: f"a discard by the {who(must_discard(rules, state))}",
    }[state.awaits]


def _why_not_flooded(state: State, notation: Notation, tile: int) -> str:
    if not has(state.land, tile):
        return "That tile has sunk, and its card has left the game."
    where = "is in the discards" if has(state.flood_discard, tile) else "cannot come up yet"
    names = sorted(notation.tiles[card] for card in members(next_flood_cards(state)))
    return f"That flood card {where}. The next is one of: {listed(names)}."


def why_impossible(rules: Rules, state: State, notation: Notation, event: int, legal: list[int]) -> str:
    kind = e.kind_of(event)
    if state.awaits == p.NOTHING:
        return f"The game is already over ({p.OUTCOMES[state.outcome]})."
    if kind not in _TIMELY[state.awaits]:
        return f"The game awaits {_awaited(rules, state, notation)}."
    if kind == e.DRAW:
        return "No such card is left in the treasure deck."
    if kind == e.FLOOD:
        return _why_not_flooded(state, notation, e.tile_of(event))
    alike = sorted(notation.text(move) for move in legal if e.kind_of(move) == kind)
    return f"{_NEEDS[kind]}." + (f" Possible: {listed(alike)}." if alike else "")
