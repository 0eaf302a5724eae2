"""Reduce games to counts. Seats at one table are not independent, so squares are summed over whole games."""

import numpy as np

from islandsim.simulator.fireball_island import pieces as p
from islandsim.simulator.fireball_island.chronicle import Row
from islandsim.simulator.fireball_island.pieces import AHEAD, FIGURES
from islandsim.simulator.fireball_island.play import Workbench
from islandsim.simulator.fireball_island.scoring import rank_of
from islandsim.simulator.fireball_island.settings import Settings
from islandsim.simulator.jit import inlined, kernel
from islandsim.simulator.sheet import Shapes, Sheet, add, add_moments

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
def _count_strategy(bench: Workbench, row: Row, strategy: int, sheet: Sheet) -> None:
    for figure in range(len(FIGURES)):
        total = 0
        for seat in range(bench.public.players):
            total += _figure(row, seat, figure) * (bench.strategy[row.entrant[seat]] == strategy)
        add_moments(sheet, _FIGURES, (strategy, figure), total)


@kernel
def _count_seat(bench: Workbench, row: Row, seat: int, sheet: Sheet) -> None:
    strategy = bench.strategy[row.entrant[seat]]
    add(sheet, _SEATS, (strategy, seat, row.share[seat]), 1)
    add(sheet, _SCORES, (strategy, _score(row, seat)), 1)
    for other in range(bench.public.players):
        lead = rank_of(_score(row, seat), row.boarded[seat]) - rank_of(_score(row, other), row.boarded[other])
        result = AHEAD if lead > 0 else AHEAD // 2 * (lead == 0)
        add(sheet, _DUELS, (strategy, bench.strategy[row.entrant[other]]), result)


@kernel
def _count_spread(row: Row, players: int, sheet: Sheet) -> None:
    best, second, worst = 0, 0, _score(row, 0)
    for seat in range(players):
        score = _score(row, seat)
        best, second, worst = max(best, score), max(second, min(best, score)), min(worst, score)
    add(sheet, _MARGINS, (best - second,), 1)
    add(sheet, _GAPS, (best - worst,), 1)


@kernel
def count_game(bench: Workbench, row: Row, sheet: Sheet) -> None:
    strategies = 0
    for seat in range(bench.public.players):
        _count_seat(bench, row, seat, sheet)
        strategies = max(strategies, bench.strategy[seat] + 1)
    for strategy in range(strategies):
        _count_strategy(bench, row, strategy, sheet)
    _count_spread(row, bench.public.players, sheet)
    add(sheet, _TURNS, (row.ending, row.turns), 1)
    add(sheet, _LEAD_CHANGES, (min(row.lead_changes, MAX_LEAD_CHANGES),), 1)
    for space in range(bench.spaces):
        add_moments(sheet, _VISITS, (space,), int(np.int64(row.visits[space])))
        add_moments(sheet, _FALLS, (space,), int(np.int64(row.falls[space])))
