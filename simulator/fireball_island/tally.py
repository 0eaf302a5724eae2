"""What is kept of each game (its row), how rows are summed into a tally, and how they become columns.

The seats of one game are not independent. So a metric is first summed over all of a policy's seats in a game,
and it is that total whose square is tallied for the confidence intervals.
"""

from typing import Any

import numpy as np

from islandsim.simulator.compiler.jit import inlined, kernel
from islandsim.simulator.compiler.records import Ints, Record, array
from islandsim.simulator.core.bits import has, members, only_if, size
from islandsim.simulator.core.cell import CodedColumn, Columns, Rows
from islandsim.simulator.core.tally_buffer import Shapes, TallyBuffer, add, add_moments
from islandsim.simulator.fireball_island import pieces as p
from islandsim.simulator.fireball_island.rules import Rules
from islandsim.simulator.fireball_island.scoring import points_by_source, ranking_key, winners
from islandsim.simulator.fireball_island.settings import Settings
from islandsim.simulator.fireball_island.state import View, Workspace

MAX_LEAD_CHANGES = 50  # games with more are tallied as having this many
# The tally's tables, in the order of `tally_shapes`.
_METRICS, _DUELS, _SEATS, _SCORES, _TURNS, _MARGINS, _GAPS, _LEAD_CHANGES, _VISITS, _FALLS = range(10)
_SCORE, _FIRST_SOURCE, _BOARDED, _KNOCKED_DOWN = map(
    p.METRICS.index, ("score", p.SOURCES[0], "boarded", "knocked_down")
)


class Row(Record):
    """One game's record. Arrays over the players are by seat."""

    entrant: Ints = array(p.MAX_PLAYERS)  # which place of the lineup sat there
    share: Ints = array(p.MAX_PLAYERS)  # of the win, out of WHOLE_WIN
    ending: int  # one of ENDINGS
    turns: int
    lead_changes: int
    leader: int  # the last seat to have led alone, or NOBODY
    lead_turn: int  # the turn in which it took the lead
    boarded: Ints = array(p.MAX_PLAYERS)  # 1 for the first aboard, and so on; 0 for one left behind
    knocked_down: Ints = array(p.MAX_PLAYERS)  # how often the seat's pawn fell
    knocked_others: Ints = array(p.MAX_PLAYERS)  # how often its marbles knocked a rival down
    points: Ints = array(p.MAX_PLAYERS, len(p.SOURCES))
    visits: Ints = array(p.PLACES, of=np.int16)  # how often a pawn stepped on each space
    falls: Ints = array(p.PLACES, of=np.int16)  # how often one was knocked down there


@kernel
def record_result(rules: Rules, view: View, row: Row) -> None:
    """Write a finished game's ending, winners and points into its row."""
    row.ending = view.ending
    row.turns = view.turn_number
    won = winners(rules, view)
    share = p.WHOLE_WIN // size(won)
    for seat in range(view.players):
        row.share[seat] = share if has(won, seat) else 0
        row.boarded[seat] = view.boarded[seat]
        for source, points in enumerate(points_by_source(rules, view, seat)):
            row.points[seat, source] = points


def tally_shapes(settings: Settings, players: int, policies: int) -> Shapes:
    """The shape of each of the tally's tables, for a lineup with `policies` different policies."""
    scores = settings.highest_score + 1
    spaces = len(settings.board.spaces)
    moments = 2  # a sum, and a sum of squares
    return {
        "figures": (policies, len(p.METRICS), moments),  # each policy's metrics
        "duels": (policies, policies),  # head to head: AHEAD for each finish ahead of the other policy
        "seats": (policies, players, p.WHOLE_WIN + 1),  # games by seat and share of the win
        "scores": (policies, scores),
        "turns": (len(p.ENDINGS), settings.max_turns + 1),
        "margins": (scores,),  # games by the points between first and second
        "gaps": (scores,),  # and between first and last
        "lead_changes": (MAX_LEAD_CHANGES + 1,),
        "visits": (spaces, moments),
        "falls": (spaces, moments),
    }


@inlined
def _score(row: Row, seat: int) -> int:
    total = 0
    for source in range(len(p.SOURCES)):
        total += row.points[seat, source]
    return total


@inlined
def _metric(row: Row, seat: int, metric: int) -> int:
    """One seat's value of the metric with this number."""
    if metric < _FIRST_SOURCE:
        return _score(row, seat) if metric == _SCORE else row.share[seat]
    if metric < _BOARDED:
        return row.points[seat, metric - _FIRST_SOURCE]
    if metric == _BOARDED:
        return min(row.boarded[seat], 1)
    return row.knocked_down[seat] if metric == _KNOCKED_DOWN else row.knocked_others[seat]


@kernel
def _count_policy(workspace: Workspace, row: Row, policy: int, buffer: TallyBuffer) -> None:
    """Tally each metric's total over the seats of one policy."""
    seats = 0
    for seat in range(workspace.public.players):
        seats |= only_if(workspace.policy_number[row.entrant[seat]] == policy, seat)
    for metric in range(len(p.METRICS)):
        total = 0
        for seat in members(seats):
            total += _metric(row, seat, metric)
        add_moments(buffer, _METRICS, (policy, metric), total)


@kernel
def _count_seat(workspace: Workspace, row: Row, seat: int, buffer: TallyBuffer) -> None:
    """Tally a seat's share of the win, its score, and its result against every seat, itself included."""
    policy = workspace.policy_number[row.entrant[seat]]
    add(buffer, _SEATS, (policy, seat, row.share[seat]), 1)
    add(buffer, _SCORES, (policy, _score(row, seat)), 1)
    key = ranking_key(_score(row, seat), row.boarded[seat])
    for other in range(workspace.public.players):
        lead = key - ranking_key(_score(row, other), row.boarded[other])
        if lead >= 0:
            rival = workspace.policy_number[row.entrant[other]]
            add(buffer, _DUELS, (policy, rival), p.AHEAD if lead else p.AHEAD // 2)


@kernel
def _count_margins(row: Row, players: int, buffer: TallyBuffer) -> None:
    """Tally the best score's lead over the second best, and over the worst."""
    best = second = 0
    worst = _score(row, 0)
    for seat in range(players):
        score = _score(row, seat)
        second = max(second, min(best, score))
        best, worst = max(best, score), min(worst, score)
    add(buffer, _MARGINS, (best - second,), 1)
    add(buffer, _GAPS, (best - worst,), 1)


@kernel
def count_game(workspace: Workspace, row: Row, buffer: TallyBuffer) -> None:
    """Add one game's row to the tally."""
    policies = 0
    for seat in range(workspace.public.players):
        _count_seat(workspace, row, seat, buffer)
        policies = max(policies, workspace.policy_number[seat] + 1)
    for policy in range(policies):
        _count_policy(workspace, row, policy, buffer)
    _count_margins(row, workspace.public.players, buffer)
    add(buffer, _TURNS, (row.ending, row.turns), 1)
    add(buffer, _LEAD_CHANGES, (min(row.lead_changes, MAX_LEAD_CHANGES),), 1)
    for space in range(workspace.space_count):
        add_moments(buffer, _VISITS, (space,), int(np.int64(row.visits[space])))
        add_moments(buffer, _FALLS, (space,), int(np.int64(row.falls[space])))


def _seat_columns(rows: Rows, seat: int, lineup: list[str]) -> Columns:
    """One seat's columns, named `seat1_score` and so on. An empty seat has missing values."""

    def column(values: Any, kind: type = np.int16) -> Any:
        return np.ma.masked_array(values[:, seat].astype(kind), np.full(len(rows), seat >= len(lineup)))

    names = list(dict.fromkeys(lineup))
    codes = np.array([names.index(name) for name in lineup])
    columns = {
        "policy": CodedColumn(column(codes[rows["entrant"]]), names),
        "win_share": column(rows["share"] / p.WHOLE_WIN, float),
        "score": column(rows["points"].sum(axis=2)),
        **{source: column(rows["points"][:, :, number]) for number, source in enumerate(p.SOURCES)},
        **{name: column(rows[name]) for name in ("boarded", "knocked_down", "knocked_others")},
    }
    return {f"seat{seat + 1}_{name}": values for name, values in columns.items()}


def game_columns(rows: Rows, lineup: list[str]) -> Columns:
    """The rows as the columns of the per-game table. `lineup` holds the label of each entrant's policy."""
    scores = np.sort(rows["points"][:, : len(lineup)].sum(axis=2), axis=1)
    metrics = {
        "turns": rows["turns"],
        "margin": scores[:, -1] - scores[:, -2],
        "lead_changes": rows["lead_changes"],
        "turns_since_lead_change": rows["turns"] - rows["lead_turn"],
    }
    columns: Columns = {"outcome": CodedColumn(rows["ending"].copy(), p.ENDINGS)}
    columns |= {name: values.astype(np.int16) for name, values in metrics.items()}
    for seat in range(p.MAX_PLAYERS):
        columns |= _seat_columns(rows, seat, lineup)
    return columns
