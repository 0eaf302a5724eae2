"""What is kept of each game, and the counts made from it."""

from typing import Any

import numpy as np
from numba import types

from islandsim.simulator.bits import has, size
from islandsim.simulator.forbidden_island import pieces as p
from islandsim.simulator.forbidden_island.settings import Settings
from islandsim.simulator.forbidden_island.state import Rules, State
from islandsim.simulator.jit import Entry, inlined, kernel, type_of
from islandsim.simulator.records import Bytes, Ints, Record, array
from islandsim.simulator.runner.cell import Coded, Columns, Rows, Tally, histogram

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


def _sum_courses(rows: Any, sums: Ints) -> None:
    """By (lost or won, turn, figure): the sum and the sum of squares over the games that had that turn."""
    for index in range(len(rows)):
        row = rows[index]
        won = 1 if row.outcome == p.WON else 0
        for turn in range(min(row.turns, p.TRACED_TURNS)):
            for figure in range(len(p.TRACED)):
                value = np.int64(row.course[turn, figure])
                sums[won, turn, figure, 0] += value
                sums[won, turn, figure, 1] += value * value


sum_courses = Entry(_sum_courses, types.none(type_of(Row)[::1], types.int64[:, :, :, ::1]))


def count_games(rows: Rows, settings: Settings) -> Tally:
    """Games by their outcome and each figure of their end, and by winning and each feature of their start."""
    ends = {
        "turns": settings.max_turns,
        "sunk": settings.tile_count,
        "treasures": p.TREASURE_COUNT,
        "water_level": len(settings.water_meter) + 1,
    }
    outcome, won = (rows["outcome"], len(p.OUTCOMES)), (rows["outcome"] == p.WON, 2)
    shrines = (rows["shrines_flooded"], p.TREASURE_COUNT * p.SHRINES_PER_TREASURE + 1)
    first_rise = np.minimum(rows["first_rise_turn"], p.TRACED_TURNS)
    course = np.zeros((2, p.TRACED_TURNS, len(p.TRACED), 2), np.int64)
    sum_courses(rows, course)
    return {name: histogram(outcome, (rows[name], most + 1)) for name, most in ends.items()} | {
        "teams": histogram(won, (rows["team"], p.TEAM_SETS)),
        "landing_place": histogram(won, (rows["landing_place"], settings.tile_count)),
        "opening_floods": histogram(won, (rows["landing_flooded"], 2), shrines),
        "first_rise": histogram(won, (first_rise, p.TRACED_TURNS + 1)),
        "course": course,
    }


def game_columns(rows: Rows, settings: Settings, players: int) -> Columns:
    roles = np.ma.masked_array(
        rows["roles"].copy(), np.broadcast_to(np.arange(p.MAX_PLAYERS) >= players, rows["roles"].shape)
    )
    figures = ("turns", "sunk", "treasures", "water_level", "landing_place", "shrines_flooded")
    return {
        "team": Coded(rows["team"].copy(), _TEAMS),
        **{f"seat{seat + 1}": Coded(roles[:, seat], p.ROLES) for seat in range(p.MAX_PLAYERS)},
        "outcome": Coded(rows["outcome"].copy(), p.OUTCOMES),
        **{name: rows[name].astype(np.int16) for name in figures},
        "levels_left": (len(settings.water_meter) - rows["water_level"]).astype(np.int16),
        "landing_flooded": rows["landing_flooded"] > 0,
        "first_rise_turn": np.ma.masked_equal(rows["first_rise_turn"].astype(np.int16), 0),
    }
