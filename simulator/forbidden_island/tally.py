"""What is kept of each game, and the counts made from it."""

from typing import Any

import numpy as np

from islandsim.simulator.compiler.jit import inlined, kernel
from islandsim.simulator.compiler.records import Bytes, Record, array
from islandsim.simulator.core.bits import has, size
from islandsim.simulator.core.cell import CodedColumn, Columns, Rows
from islandsim.simulator.core.tally_buffer import Shapes, TallyBuffer, add, add_moments
from islandsim.simulator.forbidden_island import pieces as p
from islandsim.simulator.forbidden_island.rules import Rules
from islandsim.simulator.forbidden_island.settings import Settings
from islandsim.simulator.forbidden_island.state import State

_TEAMS = [
    "+".join(name for role, name in enumerate(p.ROLES) if team >> role & 1) for team in range(p.TEAM_SETS)
]


class Row(Record):
    outcome: int
    turns: int
    sunk: int
    treasures: int
    water_level: int
    team: int  # a set of roles
    landing_place: int
    landing_flooded: int  # these two at set-up
    shrines_flooded: int
    first_rise_turn: int  # 0 if the waters never rose
    roles: Bytes = array(p.MAX_PLAYERS, of=np.uint8)  # by seat
    course: Bytes = array(p.TRACED_TURNS, len(p.TRACED), of=np.uint8)  # at the end of each turn


@kernel
def note_opening(state: State, row: Row) -> None:
    row.landing_place, row.landing_flooded = state.landing, has(state.flooded, state.landing)
    for treasure in range(p.TREASURE_COUNT):
        row.shrines_flooded += size(state.shrines[treasure] & state.flooded)
    for seat in range(state.players):
        row.roles[seat] = state.role[seat]
        row.team |= 1 << state.role[seat]


@inlined
def note_turn(rules: Rules, state: State, row: Row, turn: int) -> None:
    """Note the figures so far. The last note is the game's end."""
    row.turns, row.water_level = turn, state.water_level
    row.sunk, row.treasures = rules.tile_count - size(state.land), size(state.captured)
    if turn <= p.TRACED_TURNS:
        course = row.course[turn - 1]
        course[0], course[1], course[2] = row.water_level, row.sunk, row.treasures


_TURNS, _SUNK, _TREASURES, _WATER, _TEAM, _LANDING, _OPENING_FLOODS, _FIRST_RISE, _COURSE = range(9)


def tally_shapes(settings: Settings) -> Shapes:
    """Games by their outcome and each figure of their end, and by winning and each feature of their start."""
    outcomes = len(p.OUTCOMES)
    return {
        "turns": (outcomes, settings.max_turns + 1),
        "sunk": (outcomes, settings.tile_count + 1),
        "treasures": (outcomes, p.TREASURE_COUNT + 1),
        "water_level": (outcomes, len(settings.water_meter) + 2),
        "teams": (2, p.TEAM_SETS),
        "landing_place": (2, settings.tile_count),
        "opening_floods": (2, 2, p.TREASURE_COUNT * p.SHRINES_PER_TREASURE + 1),
        "first_rise": (2, p.TRACED_TURNS + 1),
        "course": (2, p.TRACED_TURNS, len(p.TRACED), 2),  # moments, over the games that had each turn
    }


@kernel
def count_game(_workspace: Any, row: Row, buffer: TallyBuffer) -> None:
    won = 1 if row.outcome == p.WON else 0
    add(buffer, _TURNS, (row.outcome, row.turns), 1)
    add(buffer, _SUNK, (row.outcome, row.sunk), 1)
    add(buffer, _TREASURES, (row.outcome, row.treasures), 1)
    add(buffer, _WATER, (row.outcome, row.water_level), 1)
    add(buffer, _TEAM, (won, row.team), 1)
    add(buffer, _LANDING, (won, row.landing_place), 1)
    add(buffer, _OPENING_FLOODS, (won, row.landing_flooded, row.shrines_flooded), 1)
    add(buffer, _FIRST_RISE, (won, min(row.first_rise_turn, p.TRACED_TURNS)), 1)
    for turn in range(min(row.turns, p.TRACED_TURNS)):
        for figure in range(len(p.TRACED)):
            add_moments(buffer, _COURSE, (won, turn, figure), int(np.int64(row.course[turn, figure])))


def game_columns(rows: Rows, settings: Settings, players: int) -> Columns:
    roles = np.ma.masked_array(
        rows["roles"].copy(), np.broadcast_to(np.arange(p.MAX_PLAYERS) >= players, rows["roles"].shape)
    )
    figures = ("turns", "sunk", "treasures", "water_level", "landing_place", "shrines_flooded")
    return {
        "team": CodedColumn(rows["team"].copy(), _TEAMS),
        **{f"seat{seat + 1}": CodedColumn(roles[:, seat], p.ROLES) for seat in range(p.MAX_PLAYERS)},
        "outcome": CodedColumn(rows["outcome"].copy(), p.OUTCOMES),
        **{name: rows[name].astype(np.int16) for name in figures},
        "levels_left": (len(settings.water_meter) - rows["water_level"]).astype(np.int16),
        "landing_flooded": rows["landing_flooded"] > 0,
        "first_rise_turn": np.ma.masked_equal(rows["first_rise_turn"].astype(np.int16), 0),
    }
