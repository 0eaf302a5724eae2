"""Roles as a rules file gives them, the printed six included: a starting tile and any mix of *traits*."""

from collections.abc import Mapping
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field

from islandsim.simulator.config.names import match, quoted, same
from islandsim.simulator.config.schema import SparseSchema, one_of
from islandsim.simulator.errors import InputError
from islandsim.simulator.forbidden_island import pieces as p
from islandsim.simulator.forbidden_island.names import Tile

UNLIMITED = "any"
MAX_SIZE = 12  # of most traits
MAX_AT_ONCE = 5  # the most tiles that one move shores up, or cards that it hands over
MAX_HAND = 50
MAX_COPIES = 30  # of one kind of card


def _number_or_unlimited(value: object) -> object:
    if isinstance(value, str) and (same(value, UNLIMITED) or same(value, "anywhere")):
        return UNLIMITED
    if type(value) is not int or not 0 <= value <= MAX_SIZE:
        raise InputError(f'It should be from 0 to {MAX_SIZE}, or "{UNLIMITED}", but it is {quoted(value)}.')
    return value


Limit = Annotated[int | Literal["any"], BeforeValidator(_number_or_unlimited)]
Swim = Annotated[str, one_of("value", p.SWIMS)]


class Role(SparseSchema):
    """One role. A trait that is left out comes from the role that it is `like`, or else from a plain pawn."""

    like: str | None = Field(None, description="Another role, whose tile and traits this one begins with")
    starts_on: Tile | None = Field(None, description="The tile on which its pawn starts")
    in_game: bool | None = Field(None, description="false removes the role from the game")

    actions_per_turn: int | None = Field(None, ge=1, le=p.MAX_ACTIONS, description="Actions in its turn")
    hand_limit: int | None = Field(None, ge=1, le=MAX_HAND, description="Cards that it may keep")
    treasure_draws: int | None = Field(None, ge=0, le=MAX_SIZE, description="Treasure cards that it draws")
    cards_to_capture: int | None = Field(None, ge=1, le=MAX_COPIES, description="Cards that it captures with")

    diagonals: bool | None = Field(None, description="Moves, swims, shores up and gives diagonally too")
    steps_per_move: int | None = Field(None, ge=1, le=MAX_SIZE, description="Steps that one action takes it")
    dives: bool | None = Field(None, description="A step may pass through flooded and sunk tiles")
    swims: Swim | None = Field(
        None, description="When its tile sinks, it goes to an adjacent tile, the nearest ones, or anywhere"
    )
    carries: int | None = Field(
        None, ge=0, le=p.MAX_PLAYERS - 1, description="Pawns on its tile that may come along on a move"
    )
    moves_others: int | None = Field(
        None, ge=0, le=MAX_SIZE, description="Steps that it moves another pawn for one action"
    )

    flights_per_turn: int | None = Field(
        None, ge=0, le=MAX_SIZE, description="Flights to any tile, in a turn"
    )
    flights_per_game: Limit | None = Field(None, description='Flights in the whole game, or "any"')
    flight_cost: int | None = Field(None, ge=0, le=p.MAX_ACTIONS, description="Actions that a flight takes")

    shore_tiles: int | None = Field(None, ge=1, le=MAX_AT_ONCE, description="Tiles that one action shores up")
    shore_range: Limit | None = Field(None, description='Steps to the farthest tile it shores up, or "any"')

    give_range: Limit | None = Field(None, description='Steps to the farthest player it gives to, or "any"')
    cards_per_gift: int | None = Field(None, ge=1, le=MAX_AT_ONCE, description="Cards that one action gives")
    takes_cards: bool | None = Field(None, description="May take cards from a player, just as it gives them")

    flood_peek: int | None = Field(
        None, ge=0, le=MAX_SIZE, description="Top flood cards that it shows to the team as its turn begins"
    )
    fewer_floods: int | None = Field(None, ge=0, le=MAX_SIZE, description="Flood cards fewer in its turn")


# These traits are also settings of the game. A role that leaves one out has the game's value.
GAME_TRAITS = ("actions_per_turn", "hand_limit", "treasure_draws", "cards_to_capture")
# The other traits, as a pawn with no ability has them.
PLAIN_TRAITS: dict[str, Any] = {
    "diagonals": False,
    "steps_per_move": 1,
    "dives": False,
    "swims": "adjacent",
    "carries": 0,
    "moves_others": 0,
    "flights_per_turn": 0,
    "flights_per_game": UNLIMITED,
    "flight_cost": 1,
    "shore_tiles": 1,
    "shore_range": 1,
    "give_range": 0,
    "cards_per_gift": 1,
    "takes_cards": False,
    "flood_peek": 0,
    "fewer_floods": 0,
}
TRAITS = (*GAME_TRAITS, *PLAIN_TRAITS)
_PRINTED_TRAITS: dict[str, dict[str, Any]] = {
    "diver": {"dives": True, "swims": "nearest"},
    "explorer": {"diagonals": True},
    "messenger": {"give_range": UNLIMITED},
    "pilot": {"swims": "anywhere"},
}
PRINTED_ROLES = {
    name: {"starts_on": tile, **_PRINTED_TRAITS.get(name, {})}
    for name, tile in zip(p.ROLES, p.STARTING_TILES, strict=True)
}
# Three printed abilities have their size in a setting of the game: by role, the trait and that setting.
SIZED_ABILITIES = {
    "engineer": ("shore_tiles", "engineer_tiles"),
    "navigator": ("moves_others", "navigator_steps"),
    "pilot": ("flights_per_turn", "pilot_flights"),
}


def lineage(roles: Mapping[str, Role], name: str) -> list[str]:
    """A role's name, then that of the role it is `like`, and so on. Raises InputError for a circle."""
    names = [name]
    while (like := roles[names[-1]].like) is not None:
        try:
            other = match("role", like, roles)
        except InputError as error:
            raise InputError(f"roles.{names[-1]}.like: {error}") from None
        if other in names:
            raise InputError(f"roles.{names[-1]}.like leads back to the {other}. Name another role.")
        names.append(other)
    return names
