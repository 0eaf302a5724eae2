"""Positions and game records as they are written in files, and the conversion to and from a State.

A Position names everything in words, and is checked because people type it. A State is the same moment of a
game as numbers and bit sets, for the kernels.
"""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Annotated, Any, Self

from pydantic import AfterValidator, BeforeValidator, Field

from islandsim.simulator.compiler.records import Array
from islandsim.simulator.config.files import error_context
from islandsim.simulator.config.names import listed, match, repeated
from islandsim.simulator.config.schema import Schema, check_version, one_of
from islandsim.simulator.core.bits import bit_if, members, set_of
from islandsim.simulator.errors import InputError, arg
from islandsim.simulator.forbidden_island import pieces as p
from islandsim.simulator.forbidden_island.cards import add_to_discard, change_hand
from islandsim.simulator.forbidden_island.layouts import checked_layout, tile_coordinates
from islandsim.simulator.forbidden_island.names import (
    CARD_ALIASES,
    MAX_LISTED,
    Cards,
    Tile,
    Tiles,
    Treasure,
    flatten_rows,
)
from islandsim.simulator.forbidden_island.reach import traits_of
from islandsim.simulator.forbidden_island.rules import NO_LIMIT, Rules, card_names, role_names
from islandsim.simulator.forbidden_island.settings import MAX_TURNS, Settings
from islandsim.simulator.forbidden_island.setup import find_landing_and_shrines, take_seat
from islandsim.simulator.forbidden_island.state import State

FORMAT_VERSION = 1

Game = Annotated[str, one_of("game", [p.GAME])]
Phase = Annotated[str, one_of("phase", p.PHASES)]
Outcome = Annotated[str, one_of("outcome", p.OUTCOMES)]
Count = Annotated[int, Field(ge=0, le=MAX_TURNS)]
RareCount = Annotated[Count, Field(exclude_if=lambda count: count == 0)]  # the printed game never writes it


def _spelled(key: str, kind: str, names: Iterable[str], known: Sequence[str]) -> list[str]:
    """The proper spelling of the roles or cards that a position has under `key`."""
    with error_context(key):
        return [match(kind, name, known, CARD_ALIASES) for name in names]


class Player(Schema):
    """One player of a position."""

    role: str
    at: Tile  # where the pawn stands
    hand: Cards = Field(default_factory=list)
    flights_made: RareCount = 0  # in the whole game, by a role that has only so many


class Position(Schema):
    """Any moment of a game. A field that is left out is as at the start of a turn.

    The decks are not listed: each holds the cards that are nowhere else.
    """

    format_version: int = FORMAT_VERSION
    game: Game = p.GAME
    layout: Annotated[str, AfterValidator(checked_layout)] | None = None  # None means the rules' layout
    tiles: Annotated[Tiles, BeforeValidator(flatten_rows)]  # in reading order, sunk ones too
    flooded: Tiles = Field(default_factory=list)
    sunk: Tiles = Field(default_factory=list)
    water_level: int = Field(ge=1)
    captured: list[Treasure] = Field(default_factory=list, max_length=MAX_LISTED)
    players: list[Player] = Field(min_length=p.MIN_PLAYERS, max_length=p.MAX_PLAYERS)  # in seat order
    turn: str  # whose turn it is
    turn_number: Count = Field(1, ge=1)
    phase: Phase = "actions"
    actions_left: Count | None = None  # None means that no action has been taken
    draws_left: Count | None = None  # None means that the phase has drawn no card yet
    pilot_flew: bool = False  # whether the active player has flown in this turn
    flights_used: Count | None = None  # how many times, for rules that allow several flights in a turn
    floods_skipped: RareCount = 0  # how many flood cards special cards have taken off this turn
    peek_depth: RareCount = 0  # how many top flood cards the turn is about to look at; 0 once they are seen
    flood_discard: Tiles = Field(default_factory=list)
    flood_top: list[Tiles] = Field(default_factory=list, max_length=MAX_LISTED)  # groups, topmost first
    treasure_discard: Cards = Field(default_factory=list)
    outcome: Outcome | None = None  # None while the game goes on

    @classmethod
    def read(cls, data: object) -> Self:
        """Validate a position that was read from a file. `checked` then tests it against the rules."""
        check_version(data, "position", FORMAT_VERSION)
        return cls.parse(data)

    def checked(self, settings: Settings) -> Self:
        """The position with its roles and cards spelled properly. Raises InputError if it cannot occur."""
        position = self._spelled(settings.role_names, settings.card_names)
        position._check_tiles(len(tile_coordinates(self.layout or settings.layout)))
        position._check_players()
        position._check_cards(settings)
        position._check_counters(settings)
        return position

    def _spelled(self, roles: Sequence[str], cards: Sequence[str]) -> Self:
        players = []
        for number, player in enumerate(self.players, 1):
            [role] = _spelled(f"players[{number}].role", "role", [player.role], roles)
            hand = _spelled(f"players[{number}].hand", "card", player.hand, cards)
            players.append(player.model_copy(update={"role": role, "hand": hand}))
        [turn] = _spelled("turn", "role", [self.turn], roles)
        discard = _spelled("treasure_discard", "card", self.treasure_discard, cards)
        return self.model_copy(update={"players": players, "turn": turn, "treasure_discard": discard})

    def _check_tiles(self, count: int) -> None:
        """Check that the position has the tiles of an island of `count`, and lists none twice."""
        expected = p.TILES[:count]
        stacked = [tile for group in self.flood_top for tile in group]
        named = [*self.tiles, *self.flooded, *self.sunk, *self.flood_discard, *stacked]
        named += [player.at for player in self.players]
        if unknown := [tile for tile in named if tile not in expected]:
            raise InputError(f"{unknown[0]} is not on an island of {count} tiles. Check the layout.")
        if missing := [tile for tile in expected if tile not in self.tiles]:
            raise InputError(f"tiles lacks {listed(missing)}. List each of the {count} tiles once.")
        without_repeats = {
            "tiles": self.tiles,
            "flooded and sunk": self.flooded + self.sunk,
            "flood_discard, flood_top and sunk": self.flood_discard + stacked + self.sunk,
            "captured": self.captured,
        }
        for where, names in without_repeats.items():
            if twice := repeated(names):
                raise InputError(f"{twice} occurs twice in {where}. Keep one.")

    def _check_players(self) -> None:
        roles = [player.role for player in self.players]
        if twice := repeated(roles):
            raise InputError(f"Two players are the {twice}. Give each a different role.")
        if self.turn not in roles:
            raise InputError(f"turn is {self.turn}, who is not playing. Choose from: {listed(roles)}.")
        if len({player.at for player in self.players} & set(self.sunk)) > 1:
            raise InputError("Pawns stand on two sunk tiles, but they swim after each sinking. Move some.")

    def _check_cards(self, settings: Settings) -> None:
        held = [card for player in self.players for card in player.hand]
        if p.CARDS[p.WATERS_RISE] in held:
            raise InputError("Nobody can hold waters-rise. Put it in treasure_discard.")
        seen = Counter(held + self.treasure_discard)
        for card in seen:
            if card in self.treasure_discard and not settings.copies(card):
                raise InputError(
                    f"treasure_discard has {card}, of which the deck has no copies. "
                    f"Remove it, or check {arg('rules')}."
                )
            copies = settings.copies(card) + settings.times_granted(card, self.captured)
            if not settings.copies(card):  # a scenario may deal as many again before any capture
                copies += settings.times_granted(card, p.TREASURES)
            if seen[card] > copies:
                raise InputError(
                    f"The hands and treasure_discard have {seen[card]} {card} cards, but the game has "
                    f"{copies}. Remove some, or check {arg('rules')}."
                )

    def draws_in_phase(self, settings: Settings) -> int:
        """How many cards the position's phase draws in all: none in the action phase."""
        meter, traits = settings.water_meter, settings.traits(self.turn)
        floods = meter[min(self.water_level, len(meter)) - 1] - traits["fewer_floods"] - self.floods_skipped
        draws = {"treasure": traits["treasure_draws"], "flood": max(floods, 0)}
        return draws.get(self.phase, 0)

    def _check_counters(self, settings: Settings) -> None:
        traits = settings.traits(self.turn)
        effects = {card.effect for card in settings.special_cards.values()}
        # The water may have been lowered since the flood cards were counted.
        was_lowered = self.phase == "flood" and "lower-water" in effects
        limits = {
            "water_level": len(settings.water_meter) + (1 if settings.skull_loses else 0),
            "actions_left": p.MAX_ACTIONS if "extra-actions" in effects else traits["actions_per_turn"],
            "draws_left": max(settings.water_meter) if was_lowered else self.draws_in_phase(settings),
            "peek_depth": traits["flood_peek"],
            "turn_number": settings.max_turns,
        }
        for key, most in limits.items():
            if (value := getattr(self, key) or 0) > most:
                raise InputError(
                    f"{key} is {value}, but can be {most} at most. Lower it, or check {arg('rules')}."
                )


class GameRecord(Schema):
    """A game as it is written in a file: its rules, its first position, and all that followed."""

    format_version: int = FORMAT_VERSION
    rules: str | dict[str, Any] | None = None  # a preset's name, or settings
    start: Position
    events: list[str]  # the moves and draws, as `notation` writes them

    @classmethod
    def read(cls, data: object) -> Self:
        """Validate a game record that was read from a file. Keys that are not its fields are ignored."""
        check_version(data, "game record", FORMAT_VERSION)
        if not isinstance(data, dict):
            return cls.parse(data)
        check_version(data.get("start"), "position", FORMAT_VERSION)
        return cls.parse({key: value for key, value in data.items() if key.lower() in cls.model_fields})


def _load_island(rules: Rules, state: State, position: Position) -> None:
    def tile_set(names: Iterable[str]) -> int:
        return set_of(map(position.tiles.index, names))

    state.tile_of_id[: rules.tile_count] = [position.tiles.index(n) for n in p.TILES[: rules.tile_count]]
    find_landing_and_shrines(state)
    state.land = rules.island & ~tile_set(position.sunk)
    state.flooded = tile_set(position.flooded)
    state.flood_discard = tile_set(position.flood_discard)
    stacked = [tile_set(group) for group in reversed(position.flood_top)]
    bottom = state.land & ~state.flood_discard & ~sum(stacked)  # the cards that the position leaves out
    groups = [group for group in (bottom, *stacked) if group]
    state.flood_groups = len(groups)
    state.flood_deck[: len(groups)] = groups


def _load_players_and_cards(settings: Settings, rules: Rules, state: State, position: Position) -> None:
    roles, cards = settings.role_names, settings.card_names
    state.players = len(position.players)
    for seat, player in enumerate(position.players):
        take_seat(rules, state, seat, roles.index(player.role))
        state.pawn[seat] = position.tiles.index(player.at)
        state.swimmers |= bit_if(player.at in position.sunk, seat)
        if state.flights_left[seat] != NO_LIMIT:
            state.flights_left[seat] = max(state.flights_left[seat] - player.flights_made, 0)
        for name in player.hand:
            change_hand(rules, state, seat, cards.index(name), 1)
    for name in position.treasure_discard:
        add_to_discard(state, cards.index(name), 1)
    for card, name in enumerate(cards):
        if rules.deck[card]:  # a reward joins the cards of its kind, if the deck has any
            copies = rules.deck[card] + settings.times_granted(name, position.captured)
            state.deck[card] = copies - state.held[card] - state.discard[card]
    state.deck_size = state.deck.sum()


def _load_turn(settings: Settings, state: State, position: Position) -> None:
    traits = settings.traits(position.turn)
    state.active = [player.role for player in position.players].index(position.turn)
    state.turn_number = position.turn_number
    state.phase = p.PHASES.index(position.phase)
    actions = traits["actions_per_turn"] if position.actions_left is None else position.actions_left
    state.actions_left = actions if state.phase == p.ACTIONS else 0
    draws = position.draws_left
    state.draws_left = position.draws_in_phase(settings) if draws is None else draws
    state.flights_used = max(position.flights_used or 0, 1 if position.pilot_flew else 0)
    state.floods_skipped = traits["fewer_floods"] + position.floods_skipped
    state.peek_depth = position.peek_depth


def to_state(settings: Settings, rules: Rules, position: Position) -> State:
    """The State of a position that has been checked. `stepping.resume` must then set what it awaits."""
    state = State.blank()
    _load_island(rules, state, position)
    _load_players_and_cards(settings, rules, state, position)
    _load_turn(settings, state, position)
    state.water_level = position.water_level
    state.captured = set_of(map(p.TREASURES.index, position.captured))
    state.outcome = p.OUTCOMES.index(position.outcome) if position.outcome else p.PLAYING
    return state


def tile_names(rules: Rules, state: State) -> list[str]:
    """The name of each tile, in reading order."""
    return [p.TILES[tile_id] for tile_id in state.tile_of_id[: rules.tile_count].argsort()]


def _cards_in(counts: Array, names: list[str]) -> list[str]:
    """The sorted names of the cards in a hand or pile, given how many it has of each kind."""
    return sorted(name for card, name in enumerate(names) for _ in range(counts[card]))


def to_position(layout: str, rules: Rules, state: State) -> Position:
    """The Position of a state. `layout` is the name or drawing of its island."""
    names, roles, cards = tile_names(rules, state), role_names(rules), card_names(rules)

    def sorted_names(tiles: int) -> list[str]:
        return sorted(names[tile] for tile in members(tiles))

    players = [
        Player(
            role=roles[state.role[seat]],
            at=names[state.pawn[seat]],
            hand=_cards_in(state.hand[seat], cards),
            flights_made=int(traits_of(rules, state, seat).flights_per_game - state.flights_left[seat]),
        )
        for seat in range(state.players)
    ]
    return Position(
        layout=layout,
        tiles=names,
        flooded=sorted_names(state.flooded),
        sunk=sorted_names(rules.island & ~state.land),
        water_level=int(state.water_level),
        captured=sorted(p.TREASURES[treasure] for treasure in members(state.captured)),
        players=players,
        turn=players[state.active].role,
        turn_number=int(state.turn_number),
        phase=p.PHASES[state.phase],
        actions_left=int(state.actions_left),
        draws_left=int(state.draws_left),
        pilot_flew=bool(state.flights_used),
        flights_used=int(state.flights_used),
        floods_skipped=int(state.floods_skipped - traits_of(rules, state, state.active).fewer_floods),
        peek_depth=int(state.peek_depth),
        flood_discard=sorted_names(state.flood_discard),
        flood_top=[sorted_names(group) for group in state.flood_deck[1 : state.flood_groups][::-1]],
        treasure_discard=_cards_in(state.discard, cards),
        outcome=None if state.outcome == p.PLAYING else p.OUTCOMES[state.outcome],
    )
