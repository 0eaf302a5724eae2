"""Moves and events as text."""

from dataclasses import dataclass

from islandsim.simulator.config.names import listed, match, repeated
from islandsim.simulator.core.bits import has, members, set_of
from islandsim.simulator.errors import InputError
from islandsim.simulator.forbidden_island import events as e
from islandsim.simulator.forbidden_island import pieces as p
from islandsim.simulator.forbidden_island.cards import next_flood_cards
from islandsim.simulator.forbidden_island.rules import Rules
from islandsim.simulator.forbidden_island.state import State
from islandsim.simulator.forbidden_island.turn import must_discard

# Each kind's verb, then what follows it. Tiles come last, because their names hold spaces.
FORMS = {
    e.MOVE: "move TILE",
    e.FLY: "fly TILE",
    e.NAVIGATE: "navigate ROLE TILE",
    e.SHORE: "shore TILE",
    e.GIVE: "give ROLE CARD",
    e.CAPTURE: "capture TREASURE",
    e.END: "end",
    e.PASS: "pass",
    e.SANDBAG: "sandbag HOLDER TILE",
    e.LIFT: "lift HOLDER ROLE+ROLE TILE",
    e.ESCAPE: "escape HOLDER",
    e.SWIM: "swim ROLE TILE",
    e.DISCARD: "discard ROLE CARD",
    e.DRAW: "draw CARD",
    e.FLOOD: "flood TILE",
}
VERBS = {form.split()[0]: kind for kind, form in FORMS.items()}


@dataclass(frozen=True)
class Notation:
    """The names of one game's tiles, in reading order, and of its seats."""

    tiles: list[str]
    roles: list[str]

    def _part_text(self, part: str, event: int) -> str:
        if part == "TILE":
            return " + ".join(sorted(self.tiles[tile] for tile in members(e.tiles_of(event))))
        if part == "ROLE+ROLE":
            return "+".join(sorted(self.roles[seat] for seat in members(e.detail_of(event))))
        return self.roles[e.seat_of(event)] if part in ("ROLE", "HOLDER") else p.CARDS[e.detail_of(event)]

    def text(self, event: int) -> str:
        verb, *parts = FORMS[e.kind_of(event)].split()
        return " ".join([verb, *(self._part_text(part, event) for part in parts)])

    def _seat(self, text: str) -> int:
        role = match("role", text, p.ROLES)
        if role not in self.roles:
            raise InputError(f"The {role} is not in this game.")
        return self.roles.index(role)

    def _part_bits(self, part: str, text: str) -> int:
        if part == "TILE":
            names = [match("tile", name.strip(), self.tiles) for name in text.split("+")]
            if twice := repeated(names):
                raise InputError(f"It names {twice} twice.")
            return e.on_tiles(0, set_of(map(self.tiles.index, names)))
        if part == "ROLE+ROLE":
            return e.stem(0, 0, set_of(map(self._seat, text.split("+"))))
        if part in ("ROLE", "HOLDER"):
            return e.stem(0, self._seat(text), 0)
        return e.stem(
            0, 0, p.CARDS.index(match(part.lower(), text, p.CARDS if part == "CARD" else p.TREASURES))
        )

    def event(self, text: str) -> int:
        kind = VERBS[match("event", "".join(text.split()[:1]), VERBS)]
        parts = FORMS[kind].split()[1:]
        words = "+".join(piece.strip() for piece in text.split("+")).split(maxsplit=len(parts) or -1)[1:]
        if len(words) != len(parts):
            raise InputError(f"Write it as: {FORMS[kind]}.")
        return kind | sum(self._part_bits(part, word) for part, word in zip(parts, words, strict=True))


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
