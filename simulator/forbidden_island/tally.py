"""What is recorded of each game (its row), and the tally and the columns that are made from the rows."""

from typing import Any

import numpy as np

from islandsim.simulator.compiler.jit import inlined, kernel
from islandsim.simulator.compiler.records import Bytes, Record, array
from islandsim.simulator.core.bits import has, members, only, size
from islandsim.simulator.core.cell import CodedColumn, Columns, Rows
from islandsim.simulator.core.tally_buffer import Shapes, TallyBuffer, add, add_moments
from islandsim.simulator.forbidden_island import pieces as p
from islandsim.simulator.forbidden_island.rules import Rules
from islandsim.simulator.forbidden_island.settings import Settings
from islandsim.simulator.forbidden_island.state import State

# The number of each of the tally's tables, in the order of `tally_shapes`.
_TURNS, _SUNK, _TREASURES, _WATER, _TEAMS, _LANDING, _OPENING_FLOODS, _FIRST_RISE, _HISTORY = range(9)
_TEAM_NAMES = ["+".join(p.ROLES[role] for role in members(team)) for team in range(2**p.ROLE_COUNT)]


class Row(Record):
    """The record of one game."""

    outcome: int
    turns: int
    sunk: int  # how many tiles had sunk by the end
    treasures: int  # how many had been captured by the end
    water_level: int  # at the end
    team: int  # a set of roles
    landing_place: int  # the tile of Fool's Landing
    landing_flooded: int  # whether it was flooded at the start
    shrines_flooded: int  # how many of the treasures' tiles were flooded at the start
    first_rise_turn: int  # the turn in which Waters Rise was first drawn; 0 if it never was
    roles: Bytes = array(p.MAX_PLAYERS, of=np.uint8)  # by seat
    history: Bytes = array(
        p.HISTORY_TURNS, len(p.TURN_METRICS), of=np.uint8
    )  # the TRACED metrics after each turn


@kernel
def record_opening(state: State, row: Row) -> None:
    """Write the team and the island's state at the start of a game into its blank row."""
    row.landing_place = state.landing
    row.landing_flooded = has(state.flooded, state.landing)
    for treasure in range(p.TREASURE_COUNT):
        row.shrines_flooded += size(state.shrines[treasure] & state.flooded)
    for seat in range(state.players):
        row.roles[seat] = state.role[seat]
        row.team |= only(state.role[seat])


@inlined
def record_turn(rules: Rules, state: State, row: Row, turn: int) -> None:
    """Write the metrics at the end of `turn` into the row. The last call leaves those of the game's end."""
    row.turns = turn
    row.water_level = state.water_level
    row.sunk = rules.tile_count - size(state.land)
    row.treasures = size(state.captured)
    if turn <= p.HISTORY_TURNS:
        metrics = row.history[turn - 1]
        metrics[0], metrics[1], metrics[2] = row.water_level, row.sunk, row.treasures  # in TRACED's order


def tally_shapes(settings: Settings) -> Shapes:
    """The name and shape of each of the tally's tables.

    The first four count games by their outcome and one metric of their end. The first axis of the others is
    0 for a loss and 1 for a win. Four of these count games by a feature of their start. The last holds the
    sum and the sum of squares of each TRACED metric at the end of each turn, over the games that had it.
    """
    outcomes = len(p.OUTCOMES)
    return {
        "turns": (outcomes, settings.max_turns + 1),
        "sunk": (outcomes, settings.tile_count + 1),
        "treasures": (outcomes, p.TREASURE_COUNT + 1),
        "water_level": (outcomes, len(settings.water_meter) + 2),  # from 0 to the skull
        "teams": (2, len(_TEAM_NAMES)),  # by the set of roles
        "landing_place": (2, settings.tile_count),
        "opening_floods": (2, 2, p.TREASURE_COUNT * p.SHRINES_PER_TREASURE + 1),  # the landing, the shrines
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


def game_columns(rows: Rows, settings: Settings, players: int) -> Columns:
    """The rows as the columns of a table of games. An empty seat, or no Waters Rise, is a missing value."""
    is_empty_seat = np.broadcast_to(np.arange(p.MAX_PLAYERS) >= players, rows["roles"].shape)
    roles = np.ma.masked_array(rows["roles"].copy(), is_empty_seat)
    numbers = ("turns", "sunk", "treasures", "water_level", "landing_place", "shrines_flooded")
    return {
        "team": CodedColumn(rows["team"].copy(), _TEAM_NAMES),
        **{f"seat{seat + 1}": CodedColumn(roles[:, seat], p.ROLES) for seat in range(p.MAX_PLAYERS)},
        "outcome": CodedColumn(rows["outcome"].copy(), p.OUTCOMES),
        **{name: rows[name].astype(np.int16) for name in numbers},
        "levels_left": (len(settings.water_meter) - rows["water_level"]).astype(np.int16),
        "landing_flooded": rows["landing_flooded"] > 0,
        "first_rise_turn": np.ma.masked_equal(rows["first_rise_turn"].astype(np.int16), 0),
    }
