"""What is kept of each game (its row), how rows are summed into a tally, and how they become columns.

The seats of one game are not independent. So a metric is first summed over all of a policy's seats in a game,
and it is that total whose square is tallied for the confidence intervals.
"""

from typing import Any

import numpy as np

from islandsim.simulator.compiler.jit import inlined, kernel
from islandsim.simulator.compiler.records import Ints, Record, array
from islandsim.simulator.core.bits import bit, bit_if, first, has, members, size
from islandsim.simulator.core.cell import CodedColumn, Columns, Rows
from islandsim.simulator.core.tally_buffer import Shapes, TallyBuffer, add, add_moments
from islandsim.simulator.fireball_island import events as e
from islandsim.simulator.fireball_island import pieces as p
from islandsim.simulator.fireball_island import routes, scoring
from islandsim.simulator.fireball_island.marbles import is_rival_victim
from islandsim.simulator.fireball_island.rules import Rules
from islandsim.simulator.fireball_island.seating import Seating
from islandsim.simulator.fireball_island.settings import Settings
from islandsim.simulator.fireball_island.state import State, View, seat_of

MAX_LEAD_CHANGES = 50  # games with more are tallied as having this many
# The tally's tables, in the order of `tally_shapes`.
_METRICS, _DUELS, _SEATS, _SCORES, _TURNS, _MARGINS, _GAPS, _LEAD_CHANGES, _VISITS, _FALLS = range(10)
_SCORE, _FIRST_SOURCE, _BOARDED, _KNOCKED_DOWN = map(
    p.METRICS.index, ("score", p.SOURCES[0], "boarded", "knocked_down")
)


class Row(Record):
    """One game's record. Arrays over the players are by seat."""

    entrant: Ints = array(p.MAX_PLAYERS)  # which place of the lineup sat there
    share: Ints = array(p.MAX_PLAYERS)  # of the win, out of WIN_SHARES
    ending: int  # one of ENDINGS
    turns: int
    lead_changes: int
    leader: int  # the last seat to have led alone, or NOBODY
    lead_turn: int  # the turn in which it took the lead
    boarded: Ints = array(
        p.MAX_PLAYERS
    )  # 1 if its pawn was the first aboard, and so on; 0 if one was left behind
    knocked_down: Ints = array(p.MAX_PLAYERS)  # how often the seat's pawn fell
    knocked_others: Ints = array(p.MAX_PLAYERS)  # how often its marbles knocked a rival down
    points: Ints = array(p.MAX_PLAYERS, len(p.SOURCES))
    score: Ints = array(p.MAX_PLAYERS)  # the sum of those, and any points that the settings give the seat
    rank: Ints = array(p.MAX_PLAYERS)  # see `scoring.rank`
    visits: Ints = array(p.PLACES, of=np.int16)  # how often a pawn's route entered each space
    falls: Ints = array(p.PLACES, of=np.int16)  # how often one was knocked down there


@kernel
def _record_standings(rules: Rules, state: State, row: Row) -> None:
    """Record any new sole leader on points."""
    leaders, best = 0, -1
    for seat in range(state.players):
        points = scoring.score(rules, state, seat)
        leaders = bit(seat) if points > best else leaders | bit_if(points == best, seat)
        best = max(best, points)
    if size(leaders) == 1 and first(leaders) != row.leader:
        if row.leader != p.NOBODY:
            row.lead_changes += 1
        row.leader = first(leaders)
        row.lead_turn = state.turn_number


@inlined
def record_event(rules: Rules, view: View, event: int, row: Row) -> None:
    """Record in the row what is kept of an event that is about to be applied."""
    if view.awaits == e.ROUTE:
        while event:
            node = view.routes.node[event]
            row.visits[node.space] += 0 if node.kind == routes.JUMP else 1
            event = node.parent
    elif view.awaits == e.DRAW_CARD:
        _record_standings(rules, view, row)
    elif view.awaits == e.FALL:
        row.falls[view.space[view.turn.victim]] += 1
        row.knocked_down[seat_of(view, view.turn.victim)] += 1
        if is_rival_victim(view):
            row.knocked_others[view.seat] += 1


@kernel
def record_result(rules: Rules, state: State, row: Row) -> None:
    """Write a finished game's ending, winners and points into its row."""
    _record_standings(rules, state, row)
    row.ending = state.ending
    row.turns = state.turn_number
    won = scoring.winners(rules, state)
    share = p.WIN_SHARES[state.players] // size(won)
    for seat in range(state.players):
        row.share[seat] = share if has(won, seat) else 0
        row.score[seat] = scoring.score(rules, state, seat)
        row.rank[seat] = scoring.rank(rules, state, seat)
        if scoring.is_aboard(state, seat):
            row.boarded[seat] = max(state.boarded[seat], state.boarded[scoring.last_pawn(state, seat)])
        for source, points in enumerate(scoring.points_by_source(rules, state, seat)):
            row.points[seat, source] = points


def tally_shapes(settings: Settings, players: int, policies: int) -> Shapes:
    """The shape of each of the tally's tables, for a lineup with `policies` different policies."""
    scores = settings.highest_score + 1
    spaces = len(settings.board.spaces)
    moments = 2  # a sum, and a sum of squares
    return {
        "figures": (policies, len(p.METRICS), moments),  # each policy's metrics
        "duels": (policies, policies),  # head to head: AHEAD for each finish ahead of the other policy
        "seats": (policies, players, p.WIN_SHARES[players] + 1),  # games by seat and share of the win
        "scores": (policies, scores),
        "turns": (len(p.ENDINGS), settings.max_turns + 1),
        "margins": (scores,),  # games by the points between first and second
        "gaps": (scores,),  # and between first and last
        "lead_changes": (MAX_LEAD_CHANGES + 1,),
        "visits": (spaces, moments),
        "falls": (spaces, moments),
    }


@inlined
def _metric(row: Row, seat: int, metric: int) -> int:
    """One seat's value of the metric with this number."""
    if metric < _FIRST_SOURCE:
        return row.score[seat] if metric == _SCORE else row.share[seat]
    if metric < _BOARDED:
        return row.points[seat, metric - _FIRST_SOURCE]
    if metric == _BOARDED:
        return min(row.boarded[seat], 1)
    return row.knocked_down[seat] if metric == _KNOCKED_DOWN else row.knocked_others[seat]


@kernel
def _count_policy(seating: Seating, row: Row, policy: int, buffer: TallyBuffer) -> None:
    """Tally each metric's total over the seats of one policy."""
    seats = 0
    for seat in range(seating.players):
        seats |= bit_if(seating.policy_number[row.entrant[seat]] == policy, seat)
    for metric in range(len(p.METRICS)):
        total = 0
        for seat in members(seats):
            total += _metric(row, seat, metric)
        add_moments(buffer, _METRICS, (policy, metric), total)


@kernel
def _count_seat(seating: Seating, row: Row, seat: int, buffer: TallyBuffer) -> None:
    """Tally a seat's share of the win, its score, and its result against every seat, itself included."""
    policy = seating.policy_number[row.entrant[seat]]
    add(buffer, _SEATS, (policy, seat, row.share[seat]), 1)
    add(buffer, _SCORES, (policy, row.score[seat]), 1)
    for other in range(seating.players):
        lead = row.rank[seat] - row.rank[other]
        if lead >= 0:
            rival = seating.policy_number[row.entrant[other]]
            add(buffer, _DUELS, (policy, rival), p.AHEAD if lead else p.AHEAD // 2)


@kernel
def _count_margins(row: Row, players: int, buffer: TallyBuffer) -> None:
    """Tally the best score's lead over the second best, and over the worst."""
    best = second = 0
    worst = row.score[0]
    for seat in range(players):
        score = row.score[seat]
        second = max(second, min(best, score))
        best, worst = max(best, score), min(worst, score)
    add(buffer, _MARGINS, (best - second,), 1)
    add(buffer, _GAPS, (best - worst,), 1)


@kernel
def count_game(seating: Seating, space_count: int, row: Row, buffer: TallyBuffer) -> None:
    """Add one game's row to the tally."""
    policies = 0
    for seat in range(seating.players):
        _count_seat(seating, row, seat, buffer)
        policies = max(policies, seating.policy_number[seat] + 1)
    for policy in range(policies):
        _count_policy(seating, row, policy, buffer)
    _count_margins(row, seating.players, buffer)
    add(buffer, _TURNS, (row.ending, row.turns), 1)
    add(buffer, _LEAD_CHANGES, (min(row.lead_changes, MAX_LEAD_CHANGES),), 1)
    for space in range(space_count):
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
        "win_share": column(rows["share"] / p.WIN_SHARES[len(lineup)], float),
        "score": column(rows["score"]),
        **{source: column(rows["points"][:, :, number]) for number, source in enumerate(p.SOURCES)},
        **{name: column(rows[name]) for name in ("boarded", "knocked_down", "knocked_others")},
    }
    return {f"seat{seat + 1}_{name}": values for name, values in columns.items()}


def game_columns(rows: Rows, lineup: list[str]) -> Columns:
    """The rows as the columns of the per-game table. `lineup` holds the label of each entrant's policy."""
    scores = np.sort(rows["score"][:, : len(lineup)], axis=1)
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
