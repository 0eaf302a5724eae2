"""Record each game's result in a Row, and turn rows into a tally or into the columns of the per-game table.

The engine calls the `record_*` functions as it plays, and sets the row's `outcome` when play stops.
"""

from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np

from islandsim.simulator.compiler.intrinsics import short_range
from islandsim.simulator.compiler.jit import inlined, kernel
from islandsim.simulator.compiler.records import Bytes, Record, array
from islandsim.simulator.core.bits import bit, has, members, size
from islandsim.simulator.core.cell import CodedColumn, Columns, Rows
from islandsim.simulator.core.tally_buffer import Shapes, TallyBuffer, add, add_moments
from islandsim.simulator.forbidden_island import events as e
from islandsim.simulator.forbidden_island import pieces as p
from islandsim.simulator.forbidden_island.rules import Rules
from islandsim.simulator.forbidden_island.settings import Settings
from islandsim.simulator.forbidden_island.state import State

# The index of each of the tally's arrays, in the order of `tally_shapes`.
_TURNS, _SUNK, _TREASURES, _WATER, _TEAMS, _LANDING, _OPENING_FLOODS, _FIRST_RISE, _HISTORY = range(9)


class Row(Record):
    """The result of one game, and what else is kept of it."""

    outcome: int
    turns: int
    sunk: int  # how many tiles had sunk by the end
    treasures: int  # how many had been captured by the end
    water_level: int  # the level at the end
    team: int  # the set of roles that played
    landing_place: int  # the tile of Fool's Landing
    landing_flooded: int  # whether it was flooded at the start
    shrines_flooded: int  # how many of the treasures' tiles were flooded at the start
    first_rise_turn: int  # the turn in which Waters Rise was first drawn; 0 if it never was
    roles: Bytes = array(p.MAX_PLAYERS, of=np.uint8)  # the role in each seat
    history: Bytes = array(p.HISTORY_TURNS, len(p.TURN_METRICS), of=np.uint8)  # the metrics after each turn


@kernel
def record_opening(state: State, row: Row) -> None:
    """Write the team and the island's state at the start of a game into its blank row."""
    row.landing_place = state.landing
    row.landing_flooded = has(state.flooded, state.landing)
    for treasure in range(p.TREASURE_COUNT):
        row.shrines_flooded += size(state.shrines[treasure] & state.flooded)
    for seat in short_range(state.players):
        row.roles[seat] = state.role[seat]
        row.team |= bit(state.role[seat])


@inlined
def record_draw(state: State, row: Row, event: int) -> None:
    """Write the turn's number into the row if `event` is the game's first draw of Waters Rise."""
    # `&` and a conditional expression compile without a branch, which a random card would mispredict.
    is_first_rise = (event == e.pack(e.DRAW, 0, p.WATERS_RISE)) & (row.first_rise_turn == 0)
    row.first_rise_turn = state.turn_number if is_first_rise else row.first_rise_turn


@inlined
def record_turn(rules: Rules, state: State, row: Row, turn: int) -> None:
    """Write the metrics at the end of `turn` into the row. The last call records the game's end."""
    row.turns = turn
    row.water_level = state.water_level
    row.sunk = rules.tile_count - size(state.land)
    row.treasures = size(state.captured)
    if turn <= p.HISTORY_TURNS:
        metrics = row.history[turn - 1]
        metrics[0], metrics[1], metrics[2] = row.water_level, row.sunk, row.treasures  # as in TURN_METRICS


def tally_shapes(settings: Settings) -> Shapes:
    """The name and shape of each of the tally's arrays. Saved runs store the names, so they are fixed.

    | array                               | axes                                                        |
    |-------------------------------------|-------------------------------------------------------------|
    | turns, sunk, treasures, water_level | the outcome; that metric's value at the end                 |
    | teams                               | won (0 or 1); the set of roles                              |
    | landing_place                       | won; the tile of Fool's Landing                             |
    | opening_floods                      | won; landing flooded at the start; shrines flooded then     |
    | first_rise                          | won; the turn of the first Waters Rise, or 0                |
    | course                              | won; the turn; one of TURN_METRICS; sum or sum of squares   |

    Each array counts games, except "course", which sums `Row.history` over the games that had each turn.
    """
    outcomes = len(p.OUTCOMES)
    return {
        "turns": (outcomes, settings.max_turns + 1),
        "sunk": (outcomes, settings.tile_count + 1),
        "treasures": (outcomes, p.TREASURE_COUNT + 1),
        "water_level": (outcomes, len(settings.water_meter) + 2),  # from 0 to the skull
        "teams": (2, 2 ** len(settings.role_names)),
        "landing_place": (2, settings.tile_count),
        "opening_floods": (2, 2, p.TREASURE_COUNT * p.SHRINES_PER_TREASURE + 1),
        "first_rise": (2, p.HISTORY_TURNS + 1),
        "course": (2, p.HISTORY_TURNS, len(p.TURN_METRICS), 2),
    }


@kernel
def count_game(_workspace: Any, row: Row, buffer: TallyBuffer) -> None:
    """Add one game's row to the tally."""
    won = 1 if row.outcome == p.WON else 0
    add(buffer, _TURNS, (row.outcome, row.turns), 1)
    add(buffer, _SUNK, (row.outcome, row.sunk), 1)
    add(buffer, _TREASURES, (row.outcome, row.treasures), 1)
    add(buffer, _WATER, (row.outcome, row.water_level), 1)
    add(buffer, _TEAMS, (won, row.team), 1)
    add(buffer, _LANDING, (won, row.landing_place), 1)
    add(buffer, _OPENING_FLOODS, (won, row.landing_flooded, row.shrines_flooded), 1)
    add(buffer, _FIRST_RISE, (won, min(row.first_rise_turn, p.HISTORY_TURNS)), 1)
    for turn in range(min(row.turns, p.HISTORY_TURNS)):
        for metric in range(len(p.TURN_METRICS)):
            add_moments(buffer, _HISTORY, (won, turn, metric), int(np.int64(row.history[turn, metric])))


def team_name(role_names: Sequence[str], team: int) -> str:
    """A set of roles as results show it: their names in alphabetical order, joined by +."""
    return "+".join(sorted(role_names[role] for role in members(team)))


@cache
def _team_names(role_names: tuple[str, ...]) -> list[str]:
    return [team_name(role_names, team) for team in range(2 ** len(role_names))]


def game_columns(rows: Rows, settings: Settings, players: int) -> Columns:
    """The rows as the columns of the per-game table. An empty seat, or no Waters Rise, is a missing value."""
    is_empty_seat = np.broadcast_to(np.arange(p.MAX_PLAYERS) >= players, rows["roles"].shape)
    roles = np.ma.masked_array(rows["roles"].copy(), is_empty_seat)
    role_names = tuple(settings.role_names)
    numbers = ("turns", "sunk", "treasures", "water_level", "landing_place", "shrines_flooded")
    return {
        "team": CodedColumn(rows["team"].copy(), _team_names(role_names)),
        **{f"seat{seat + 1}": CodedColumn(roles[:, seat], role_names) for seat in range(p.MAX_PLAYERS)},
        "outcome": CodedColumn(rows["outcome"].copy(), p.OUTCOMES),
        **{name: rows[name].astype(np.int16) for name in numbers},
        "levels_left": (len(settings.water_meter) - rows["water_level"]).astype(np.int16),
        "landing_flooded": rows["landing_flooded"] > 0,
        "first_rise_turn": np.ma.masked_equal(rows["first_rise_turn"].astype(np.int16), 0),
    }
