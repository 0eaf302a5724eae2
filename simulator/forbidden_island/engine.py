"""The game loop: the policy moves, the engine checks, chance draws."""

from typing import Any

from numba import types

from islandsim.simulator.forbidden_island import events as e
from islandsim.simulator.forbidden_island import pieces as p
from islandsim.simulator.forbidden_island.chance import draw_card
from islandsim.simulator.forbidden_island.effects import make_move
from islandsim.simulator.forbidden_island.flow import settle
from islandsim.simulator.forbidden_island.legal import awaits_draw, can_only_pass, is_legal
from islandsim.simulator.forbidden_island.opening import POLICY_PURPOSE, Chance, Table, set_up
from islandsim.simulator.forbidden_island.row import Row, note_opening, note_turn
from islandsim.simulator.forbidden_island.state import Rules, State
from islandsim.simulator.jit import Entry, inlined, type_of
from islandsim.simulator.policy import Choose, Mind, forget, policy_signature
from islandsim.simulator.records import Ints, Record
from islandsim.simulator.streams import start_stream


class Workbench(Record):
    """The memory in which one thread plays."""

    table: Table
    state: State
    chance: Chance
    mind: Mind
    events: int  # how many the last game had


@inlined
def _play_game(rules: Rules, bench: Workbench, ask: Choose, row: Row, log: Ints) -> bool:
    """Play to the end, logging as many events as fit. False if the policy chose an illegal move."""
    state = bench.state
    bench.events = 0
    while state.awaits != p.NOTHING:
        event = e.PASS if can_only_pass(state) else ask(rules, state, bench.mind)
        if event == e.PASS and awaits_draw(state):
            event = draw_card(rules, state, bench.chance.treasure, bench.chance.flood)
            is_first_rise = (event == e.stem(e.DRAW, 0, p.WATERS_RISE)) & (row.first_rise_turn == 0)
            row.first_rise_turn += state.turn_number * is_first_rise
        elif is_legal(rules, state, event):
            make_move(rules, state, event)
        else:
            return False
        turn = state.turn_number
        settle(rules, state)
        if state.turn_number != turn or state.awaits == p.NOTHING:
            note_turn(rules, state, row, turn)
        if bench.events < len(log):
            log[bench.events] = event
        bench.events += 1
    return True


def _play_games(rules: Rules, bench: Workbench, ask: Choose, first_game: int, rows: Any, log: Ints) -> int:
    """Fill a blank row for each game. Returns how many were played, which is fewer after an illegal move."""
    for index in range(len(rows)):
        set_up(rules, bench.state, bench.table, bench.chance, first_game + index)
        start_stream(bench.mind.luck, bench.table.key, first_game + index, POLICY_PURPOSE)
        forget(bench.mind)
        note_opening(bench.state, rows[index])
        if not _play_game(rules, bench, ask, rows[index], log):
            return index
        rows[index].outcome = bench.state.outcome
    return len(rows)


play_games = Entry(
    _play_games,
    types.int64(
        type_of(Rules),
        type_of(Workbench),
        types.FunctionType(policy_signature(Rules, State)),
        types.int64,
        type_of(Row)[::1],
        types.int64[::1],
    ),
)
