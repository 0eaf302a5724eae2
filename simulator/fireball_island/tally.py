"""Reduce games to counts. Seats at one table are not independent, so squares are summed over whole games."""

from typing import Any

import numpy as np

from islandsim.simulator.compiler.jit import inlined, kernel
from islandsim.simulator.compiler.records import Ints, Record, array
from islandsim.simulator.core.bits import has, size
from islandsim.simulator.core.cell import CodedColumn, Columns, Rows
from islandsim.simulator.core.tally_buffer import Shapes, TallyBuffer, add, add_moments
from islandsim.simulator.fireball_island import pieces as p
from islandsim.simulator.fireball_island.pieces import AHEAD, FIGURES
from islandsim.simulator.fireball_island.rules import Rules
from islandsim.simulator.fireball_island.scoring import points_by_source, rank_of, winners
from islandsim.simulator.fireball_island.settings import Settings
from islandsim.simulator.fireball_island.state import View, Workspace


class Row(Record):
    """Arrays over players are by seat."""

    entrant: Ints = array(p.MAX_PLAYERS)  # which of the lineup sat there
    share: Ints = array(p.MAX_PLAYERS)  # of the win, out of WHOLE_WIN
    ending: int
    turns: int
    lead_changes: int
    leader: int
    lead_taken: int  # in which turn, by that leader
    boarded: Ints = array(p.MAX_PLAYERS)
    knocked_down: Ints = array(p.MAX_PLAYERS)
    knocked_others: Ints = array(p.MAX_PLAYERS)
    points: Ints = array(p.MAX_PLAYERS, len(p.SOURCES))
    visits: Ints = array(p.PLACES, of=np.int16)  # by space
    falls: Ints = array(p.PLACES, of=np.int16)


@kernel
def note_result(rules: Rules, view: View, row: Row) -> None:
    row.ending, row.turns = view.ending, view.turn_number
    won = winners(rules, view)
    for seat in range(view.players):
        row.share[seat] = has(won, seat) * p.WHOLE_WIN // size(won)
        row.boarded[seat] = view.boarded[seat]
        for source, points in enumerate(points_by_source(rules, view, seat)):
            row.points[seat, source] = points


MAX_LEAD_CHANGES = 50  # stands for more too


_FIGURES, _DUELS, _SEATS, _SCORES, _TURNS, _MARGINS, _GAPS, _LEAD_CHANGES, _VISITS, _FALLS = range(10)
_SCORE, _FIRST_SOURCE, _BOARDED, _KNOCKED_DOWN, _KNOCKED_OTHERS = map(
    FIGURES.index, ("score", p.SOURCES[0], "boarded", "knocked_down", "knocked_others")
)


def tally_shapes(settings: Settings, players: int, strategies: int) -> Shapes:
    """A last axis of 2 holds a sum and a sum of squares."""
    spread, spaces = settings.highest_score + 1, len(settings.board.spaces)
    return {
        "figures": (strategies, len(FIGURES), 2),
        "duels": (strategies, strategies),
        "seats": (strategies, players, p.WHOLE_WIN + 1),
        "scores": (strategies, spread),
        "turns": (len(p.ENDINGS), settings.max_turns + 1),
        "margins": (spread,),
        "gaps": (spread,),
        "lead_changes": (MAX_LEAD_CHANGES + 1,),
        "visits": (spaces, 2),
        "falls": (spaces, 2),
    }


@inlined
def _score(row: Row, seat: int) -> int:
    total = 0
    for source in range(len(p.SOURCES)):
        total += row.points[seat, source]
    return total


@inlined
def _figure(row: Row, seat: int, figure: int) -> int:
    if figure < _FIRST_SOURCE:
        return _score(row, seat) if figure == _SCORE else row.share[seat]
    if figure < _BOARDED:
        return row.points[seat, figure - _FIRST_SOURCE]
    if figure == _BOARDED:
        return min(row.boarded[seat], 1)
    return row.knocked_down[seat] if figure == _KNOCKED_DOWN else row.knocked_others[seat]


@kernel
def _count_strategy(workspace: Workspace, row: Row, strategy: int, buffer: TallyBuffer) -> None:
    for figure in range(len(FIGURES)):
        total = 0
        for seat in range(workspace.public.players):
            total += _figure(row, seat, figure) * (workspace.strategy[row.entrant[seat]] == strategy)
        add_moments(buffer, _FIGURES, (strategy, figure), total)


@kernel
def _count_seat(workspace: Workspace, row: Row, seat: int, buffer: TallyBuffer) -> None:
    strategy = workspace.strategy[row.entrant[seat]]
    add(buffer, _SEATS, (strategy, seat, row.share[seat]), 1)
    add(buffer, _SCORES, (strategy, _score(row, seat)), 1)
    for other in range(workspace.public.players):
        lead = rank_of(_score(row, seat), row.boarded[seat]) - rank_of(_score(row, other), row.boarded[other])
        result = AHEAD if lead > 0 else AHEAD // 2 * (lead == 0)
        add(buffer, _DUELS, (strategy, workspace.strategy[row.entrant[other]]), result)


@kernel
def _count_spread(row: Row, players: int, buffer: TallyBuffer) -> None:
    best, second, worst = 0, 0, _score(row, 0)
    for seat in range(players):
        score = _score(row, seat)
        best, second, worst = max(best, score), max(second, min(best, score)), min(worst, score)
    add(buffer, _MARGINS, (best - second,), 1)
    add(buffer, _GAPS, (best - worst,), 1)


@kernel
def count_game(workspace: Workspace, row: Row, buffer: TallyBuffer) -> None:
    strategies = 0
    for seat in range(workspace.public.players):
        _count_seat(workspace, row, seat, buffer)
        strategies = max(strategies, workspace.strategy[seat] + 1)
    for strategy in range(strategies):
        _count_strategy(workspace, row, strategy, buffer)
    _count_spread(row, workspace.public.players, buffer)
    add(buffer, _TURNS, (row.ending, row.turns), 1)
    add(buffer, _LEAD_CHANGES, (min(row.lead_changes, MAX_LEAD_CHANGES),), 1)
    for space in range(workspace.spaces):
        add_moments(buffer, _VISITS, (space,), int(np.int64(row.visits[space])))
        add_moments(buffer, _FALLS, (space,), int(np.int64(row.falls[space])))


def _seat_columns(rows: Rows, seat: int, lineup: list[str]) -> Columns:
    """Missing values for a seat that is empty."""

    def column(values: Any, kind: type = np.int16) -> Any:
        return np.ma.masked_array(values[:, seat].astype(kind), np.full(len(rows), seat >= len(lineup)))

    names = list(dict.fromkeys(lineup))
    return {
        "policy": CodedColumn(
            column(np.array([names.index(name) for name in lineup])[rows["entrant"]]), names
        ),
        "win_share": column(rows["share"] / p.WHOLE_WIN, float),
        "score": column(rows["points"].sum(axis=2)),
        **{source: column(rows["points"][:, :, number]) for number, source in enumerate(p.SOURCES)},
        **{name: column(rows[name]) for name in ("boarded", "knocked_down", "knocked_others")},
    }


def game_columns(rows: Rows, lineup: list[str]) -> Columns:
    ordered = np.sort(rows["points"][:, : len(lineup)].sum(axis=2), axis=1)
    figures = {
        "turns": rows["turns"],
        "margin": ordered[:, -1] - ordered[:, -2],
        "lead_changes": rows["lead_changes"],
        "turns_since_lead_change": rows["turns"] - rows["lead_taken"],
    }
    columns: Columns = {"outcome": CodedColumn(rows["ending"].copy(), p.ENDINGS)}
    columns |= {name: values.astype(np.int16) for name, values in figures.items()}
    for seat in range(p.MAX_PLAYERS):
        columns |= {
            f"seat{seat + 1}_{name}": values for name, values in _seat_columns(rows, seat, lineup).items()
        }
    return columns
