"""Moves and events as text."""

from dataclasses import dataclass

from islandsim.simulator.bits import members, set_of
from islandsim.simulator.errors import InputError
from islandsim.simulator.forbidden_island import events as e
from islandsim.simulator.forbidden_island import pieces as p
from islandsim.simulator.names import match, repeated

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
