"""Write moves and draws as text such as "give pilot fire", read them back, and say why one is impossible."""

from dataclasses import dataclass
from functools import reduce
from typing import Self

from islandsim.simulator.config.names import listed, match, repeated
from islandsim.simulator.core.bits import has, members, set_of
from islandsim.simulator.errors import InputError
from islandsim.simulator.forbidden_island import events as e
from islandsim.simulator.forbidden_island import pieces as p
from islandsim.simulator.forbidden_island.cards import next_flood_cards, unseen_group
from islandsim.simulator.forbidden_island.names import CARD_ALIASES
from islandsim.simulator.forbidden_island.position import tile_names
from islandsim.simulator.forbidden_island.roles import MAX_AT_ONCE
from islandsim.simulator.forbidden_island.rules import Rules, card_names, role_names
from islandsim.simulator.forbidden_island.state import State
from islandsim.simulator.forbidden_island.turn import must_discard

# How each kind is written: a verb, then placeholders. Tiles come last, because their names have spaces.
FORMS = {
    e.MOVE: "move TILE",
    e.CARRY: "carry ROLE+ROLE TILE",
    e.FLY: "fly TILE",
    e.NAVIGATE: "navigate ROLE TILE",
    e.SHORE: "shore TILE",
    e.GIVE: "give ROLE CARDS",
    e.TAKE: "take ROLE CARDS",
    e.CAPTURE: "capture TREASURE",
    e.END: "end",
    e.PASS: "pass",
    e.SANDBAG: "sandbag HOLDER TILE",
    e.LIFT: "lift HOLDER ROLE+ROLE TILE",
    e.PLAY: "play HOLDER SPECIAL",
    e.ESCAPE: "escape HOLDER",
    e.SWIM: "swim ROLE TILE",
    e.DISCARD: "discard ROLE CARD",
    e.DRAW: "draw CARD",
    e.FLOOD: "flood TILE",
    e.PEEK: "peek TILE",
}
# What follows the name of the card in a PLAY, by its effect.
_TARGETS = {
    p.SHORE_UP: "TILE",
    p.RAISE_TILE: "TILE",
    p.LIFT_PAWNS: "ROLE+ROLE TILE",
    p.SWAP_PAWNS: "ROLE+ROLE",
}
_CARD_WORD = FORMS[e.PLAY].split().index("SPECIAL")
_KIND_OF_VERB = {form.split()[0]: kind for kind, form in FORMS.items()}

_ALLOWED_KINDS = {  # by what the state awaits
    p.ACTIONS: (*e.ACTIONS, *e.CARD_PLAYS),
    p.TREASURE_DRAW: (e.DRAW, *e.CARD_PLAYS),
    p.FLOOD_DRAW: (e.FLOOD, *e.CARD_PLAYS),
    p.SWIMMING: (e.SWIM,),
    p.RESCUE: (e.LIFT,),
    p.DISCARDING: (e.DISCARD, *e.CARD_PLAYS),
    p.PEEKING: (e.PEEK,),
}
_WHY_ILLEGAL = {  # by kind of move
    e.MOVE: "That tile is sunk or out of reach",
    e.CARRY: "It needs a role that carries so many pawns, all on its tile, and a tile within its reach",
    e.FLY: "A flight needs the pilot or another role that flies, a flight left, the actions for it, "
    "and another tile that is not sunk",
    e.NAVIGATE: "It needs the navigator or another role that moves others, another pawn, "
    "and a tile within that pawn's reach",
    e.SHORE: "Each tile must be flooded and within reach. Only a role like the engineer shores up several",
    e.GIVE: "A gift needs a treasure card in hand, and another player on the same tile (or a role like the "
    "messenger). Only some roles give several at once",
    e.TAKE: "It needs a role that takes cards, and another player in its range who has them",
    e.CAPTURE: "A capture needs a full set of cards, on a tile of that treasure, which is not yet taken",
    e.SANDBAG: "It needs sandbags in the hand of a player who may play now, and a flooded tile",
    e.LIFT: "It needs a helicopter in the hand of a player who may play now, pawns that share a tile "
    "(all of them, in a rescue), and another tile that is not sunk",
    e.PLAY: "It needs that card in the hand of a player who may play now, and something for it to do",
    e.ESCAPE: "It needs a helicopter in that hand, enough treasures, and every pawn on Fool's Landing",
    e.SWIM: "That pawn is not on the sunk tile, or cannot swim there",
    e.DISCARD: "That player is not over the hand limit, or has no such card",
}


@dataclass(frozen=True)
class Notation:
    """Converts the events of one game to text and back. Its tiles and seats are known by their names."""

    tiles: list[str]  # the name of each tile
    roles: list[str]  # the role in each seat
    all_roles: list[str]  # those of the rules, playing or not
    cards: list[str]  # the name of each kind of card
    effects: list[int]  # the effect of each kind of card

    @classmethod
    def for_game(cls, rules: Rules, state: State) -> Self:
        """The notation for the island, the team and the cards of this game."""
        names = role_names(rules)
        roles = [names[role] for role in state.role[: state.players]]
        return cls(tile_names(rules, state), roles, names, card_names(rules), rules.effect.tolist())

    def _form(self, event: int) -> str:
        """How an event is written. That depends only on its kind, and on the card of a PLAY."""
        if e.kind_of(event) != e.PLAY:
            return FORMS[e.kind_of(event)]
        return f"{FORMS[e.PLAY]} {_TARGETS.get(self.effects[e.card_played(event)], '')}".strip()

    def text(self, event: int) -> str:
        """The event as text."""
        verb, *placeholders = self._form(event).split()
        return " ".join([verb, *(self._format_field(placeholder, event) for placeholder in placeholders)])

    def event(self, text: str) -> int:
        """The event that the text stands for, legal or not. Raises InputError if it stands for none."""
        compact = "+".join(piece.strip() for piece in text.split("+"))  # so that "diver + pilot" is one word
        words = compact.split() or [""]
        kind = _KIND_OF_VERB[match("event", words[0], _KIND_OF_VERB)]
        form = FORMS[kind]
        if kind == e.PLAY and len(words) > _CARD_WORD:
            form = self._form(self._parse_own_card(words[_CARD_WORD]))
        placeholders = form.split()[1:]
        fields = compact.split(maxsplit=max(len(placeholders), 1))[1:]  # the last may have spaces
        if len(fields) != len(placeholders):
            raise InputError(f"Write it as: {form}.")
        return kind + sum(map(self._parse_field, placeholders, fields))

    def _format_field(self, placeholder: str, event: int) -> str:
        """The text that takes the place of one placeholder."""
        if placeholder == "TILE":
            return " + ".join(sorted(self.tiles[tile] for tile in members(e.tiles_of(event))))
        if placeholder == "ROLE+ROLE":
            return "+".join(sorted(self.roles[seat] for seat in members(e.detail_of(event))))
        if placeholder in ("ROLE", "HOLDER"):
            return self.roles[e.seat_of(event)]
        if placeholder == "CARDS":
            cards = enumerate(self.cards)
            return "+".join(sorted(name for card, name in cards for _ in range(e.cards_in_gift(event, card))))
        return self.cards[e.card_played(event) if placeholder == "SPECIAL" else e.detail_of(event)]

    def _parse_field(self, placeholder: str, text: str) -> int:
        """What the text in the place of one placeholder adds to the event's kind."""
        if placeholder == "TILE":
            names = [match("tile", name.strip(), self.tiles) for name in text.split("+")]
            if twice := repeated(names):
                raise InputError(f"It names {twice} twice.")
            return e.on_tiles(0, set_of(map(self.tiles.index, names)))
        if placeholder == "ROLE+ROLE":
            return e.pack(0, 0, set_of(map(self._parse_seat, text.split("+"))))
        if placeholder in ("ROLE", "HOLDER"):
            return e.pack(0, self._parse_seat(text), 0)
        if placeholder == "CARDS":
            first, *further = sorted(map(self._parse_card, text.split("+")))
            if len(further) >= MAX_AT_ONCE:
                raise InputError(f"No role hands over more than {MAX_AT_ONCE} cards at once.")
            return reduce(e.with_card, further, e.pack(0, 0, first))
        if placeholder == "TREASURE":
            return e.pack(0, 0, p.TREASURES.index(match("treasure", text, p.TREASURES)))
        if placeholder == "SPECIAL":
            return self._parse_own_card(text) - e.PLAY
        return e.pack(0, 0, self._parse_card(text))

    def _parse_card(self, text: str) -> int:
        return self.cards.index(match("card", text, self.cards, CARD_ALIASES))

    def _parse_own_card(self, text: str) -> int:
        """The PLAY of the card with this name."""
        card = self._parse_card(text)
        if card < p.FIRST_OWN_CARD:
            raise InputError("play is for a rules file's own cards. The printed ones have sandbag and lift.")
        return e.play(card, 0, 0)

    def _parse_seat(self, text: str) -> int:
        role = match("role", text, self.all_roles)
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
        p.PEEKING: f"the flood card at which the {notation.roles[state.active]} peeks",
        p.DISCARDING: f"a discard by the {who(must_discard(rules, state))}",
    }[state.awaits]


def _why_not_drawable(state: State, notation: Notation, tile: int) -> str:
    """Why this tile's flood card cannot be the next one drawn."""
    if not has(state.land, tile):
        return "That tile has sunk, and its card has left the game."
    where = "is in the discards" if has(state.flood_discard, tile) else "cannot come up yet"
    is_peek = state.awaits == p.PEEKING
    possible = state.flood_deck[unseen_group(state, state.peek_depth)] if is_peek else next_flood_cards(state)
    names = sorted(notation.tiles[card] for card in members(possible))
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
    if kind in (e.FLOOD, e.PEEK):
        return _why_not_drawable(state, notation, e.tile_of(event))
    same_kind = sorted(notation.text(move) for move in legal if e.kind_of(move) == kind)
    return f"{_WHY_ILLEGAL[kind]}." + (f" Possible: {listed(same_kind)}." if same_kind else "")
