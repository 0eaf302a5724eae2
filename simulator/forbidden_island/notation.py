"""Write moves and draws as text such as "give pilot fire", read them back, and say why one is impossible."""

from dataclasses import dataclass
from typing import Self

from islandsim.simulator.config.names import listed, match, repeated
from islandsim.simulator.core.bits import has, members, set_of
from islandsim.simulator.errors import InputError
from islandsim.simulator.forbidden_island import events as e
from islandsim.simulator.forbidden_island import pieces as p
from islandsim.simulator.forbidden_island.cards import next_flood_cards
from islandsim.simulator.forbidden_island.position import tile_names
from islandsim.simulator.forbidden_island.rules import Rules
from islandsim.simulator.forbidden_island.state import State
from islandsim.simulator.forbidden_island.turn import must_discard

# How each kind is written: a verb, then placeholders. Tiles come last, because their names have spaces.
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
_KIND_OF_VERB = {form.split()[0]: kind for kind, form in FORMS.items()}

_SPECIALS = (e.SANDBAG, e.LIFT, e.ESCAPE)
_ALLOWED_KINDS = {  # by what the state awaits
    p.ACTIONS: (*range(e.END + 1), *_SPECIALS),
    p.TREASURE_DRAW: (e.DRAW, *_SPECIALS),
    p.FLOOD_DRAW: (e.FLOOD, *_SPECIALS),
    p.SWIMMING: (e.SWIM,),
    p.RESCUE: (e.LIFT,),
    p.DISCARDING: (e.DISCARD, *_SPECIALS),
}
_WHY_ILLEGAL = {  # by kind of move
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


@dataclass(frozen=True)
class Notation:
    """Converts the events of one game to text and back. Its tiles and seats are known by their names."""

    tiles: list[str]  # the name of each tile
    roles: list[str]  # the role in each seat

    @classmethod
    def for_game(cls, rules: Rules, state: State) -> Self:
        """The notation for the island and the team of this game."""
        return cls(tile_names(rules, state), [p.ROLES[role] for role in state.role[: state.players]])

    def text(self, event: int) -> str:
        """The event as text."""
        verb, *placeholders = FORMS[e.kind_of(event)].split()
        return " ".join([verb, *(self._format_field(placeholder, event) for placeholder in placeholders)])

    def event(self, text: str) -> int:
        """The event that the text stands for, legal or not. Raises InputError if it stands for none."""
        verb = next(iter(text.split()), "")
        kind = _KIND_OF_VERB[match("event", verb, _KIND_OF_VERB)]
        placeholders = FORMS[kind].split()[1:]
        compact = "+".join(piece.strip() for piece in text.split("+"))  # so that "diver + pilot" is one word
        words = compact.split(maxsplit=max(len(placeholders), 1))[1:]
        if len(words) != len(placeholders):
            raise InputError(f"Write it as: {FORMS[kind]}.")
        return kind | sum(map(self._parse_field, placeholders, words))  # the fields share no bits

    def _format_field(self, placeholder: str, event: int) -> str:
        """The text that takes the place of one placeholder."""
        if placeholder == "TILE":
            return " + ".join(sorted(self.tiles[tile] for tile in members(e.tiles_of(event))))
        if placeholder == "ROLE+ROLE":
            return "+".join(sorted(self.roles[seat] for seat in members(e.detail_of(event))))
        if placeholder in ("ROLE", "HOLDER"):
            return self.roles[e.seat_of(event)]
        return p.CARDS[e.detail_of(event)]

    def _parse_field(self, placeholder: str, text: str) -> int:
        """An event in which only the field of this placeholder is set."""
        if placeholder == "TILE":
            names = [match("tile", name.strip(), self.tiles) for name in text.split("+")]
            if twice := repeated(names):
                raise InputError(f"It names {twice} twice.")
            return e.on_tiles(0, set_of(map(self.tiles.index, names)))
        if placeholder == "ROLE+ROLE":
            return e.pack(0, 0, set_of(map(self._parse_seat, text.split("+"))))
        if placeholder in ("ROLE", "HOLDER"):
            return e.pack(0, self._parse_seat(text), 0)
        card = match(placeholder.lower(), text, p.CARDS if placeholder == "CARD" else p.TREASURES)
        return e.pack(0, 0, p.CARDS.index(card))

    def _parse_seat(self, text: str) -> int:
        role = match("role", text, p.ROLES)
        if role not in self.roles:
            raise InputError(f"The {role} is not in this game.")
        return self.roles.index(role)


def _describe_awaited(rules: Rules, state: State, notation: Notation) -> str:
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


def _why_not_drawable(state: State, notation: Notation, tile: int) -> str:
    """Why this tile's flood card cannot be the next one drawn."""
    if not has(state.land, tile):
        return "That tile has sunk, and its card has left the game."
    where = "is in the discards" if has(state.flood_discard, tile) else "cannot come up yet"
    names = sorted(notation.tiles[card] for card in members(next_flood_cards(state)))
    return f"That flood card {where}. The next is one of: {listed(names)}."


def why_impossible(rules: Rules, state: State, notation: Notation, event: int, legal: list[int]) -> str:
    """A message that says why `event` cannot happen now. `legal` is the legal moves, to suggest from."""
    kind = e.kind_of(event)
    if state.awaits == p.GAME_OVER:
        return f"The game is already over ({p.OUTCOMES[state.outcome]})."
    if kind not in _ALLOWED_KINDS[state.awaits]:
        return f"The game awaits {_describe_awaited(rules, state, notation)}."
    if kind == e.DRAW:
        return "No such card is left in the treasure deck."
    if kind == e.FLOOD:
        return _why_not_drawable(state, notation, e.tile_of(event))
    same_kind = sorted(notation.text(move) for move in legal if e.kind_of(move) == kind)
    return f"{_WHY_ILLEGAL[kind]}." + (f" Possible: {listed(same_kind)}." if same_kind else "")
