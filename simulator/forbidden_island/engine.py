"""The game loop: a policy moves, the engine checks, chance draws."""

from typing import Any

from islandsim.simulator.compiler.intrinsics import copy_record
from islandsim.simulator.compiler.jit import inlined, kernel
from islandsim.simulator.compiler.records import Ints, Record
from islandsim.simulator.core.engine import Engine
from islandsim.simulator.core.policy import forget
from islandsim.simulator.core.streams import start_stream
from islandsim.simulator.forbidden_island import events as e
from islandsim.simulator.forbidden_island import pieces as p
from islandsim.simulator.forbidden_island.chance import draw_card
from islandsim.simulator.forbidden_island.effects import make_move
from islandsim.simulator.forbidden_island.movegen import awaits_draw, can_only_pass, is_legal
from islandsim.simulator.forbidden_island.rules import Rules
from islandsim.simulator.forbidden_island.seating import NOBODY, Seating, table_move
from islandsim.simulator.forbidden_island.setup import POLICY_PURPOSE, Chance, Table, set_up
from islandsim.simulator.forbidden_island.state import State
from islandsim.simulator.forbidden_island.tally import Row, count_game, note_opening, note_turn
from islandsim.simulator.forbidden_island.turn import settle


class Workbench(Record):
    """The memory in which one thread plays."""

    table: Table
    state: State
    chance: Chance
    seating: Seating
    start: State  # of every game, if it has players; otherwise each is dealt
    draws_first: int  # whether that game begins with a draw, whatever the policy would say
    game_number: int
    events: int  # how many the last game had


@kernel
def begin_game(rules: Rules, bench: Workbench, minds: Any, game_number: int) -> None:
    set_up(rules, bench.state, bench.table, bench.chance, game_number)
    seating = bench.seating
    seating.first, seating.last_mover = game_number % seating.entrants, NOBODY
    if bench.start.players:
        copy_record(bench.start, bench.state)
        seating.first = 0
    for entrant in range(seating.entrants):
        start_stream(minds[entrant].luck, bench.table.key, game_number, POLICY_PURPOSE + 2 * entrant)
        start_stream(minds[entrant].slips, bench.table.key, game_number, POLICY_PURPOSE + 2 * entrant + 1)
        forget(minds[entrant])
        seating.lapses[entrant].turn = 0


@inlined
def _play_on(rules: Rules, bench: Workbench, players: Any, row: Row, log: Ints) -> bool:
    state, mind, ask = bench.state, players[0][0], players[1][0]
    is_plain = bench.seating.entrants == 1 and not mind.carelessness
    bench.events = 0
    while state.awaits != p.NOTHING:
        event = e.PASS
        if not can_only_pass(state) and bench.events >= bench.draws_first:
            event = ask(rules, state, mind) if is_plain else table_move(rules, state, bench.seating, players)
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


@inlined
def play_game(rules: Rules, bench: Workbench, minds: Any, policies: Any, row: Row, log: Ints) -> bool:
    begin_game(rules, bench, minds, bench.game_number)
    note_opening(bench.state, row)
    is_finished = _play_on(rules, bench, (minds, policies), row, log)
    row.outcome = bench.state.outcome
    return is_finished


ENGINE = Engine("forbidden_island", Rules, State, Workbench, Row, ("outcome",), play_game, count_game)
