"""The game loop: a policy moves, the engine checks, chance draws."""

from typing import Any

from islandsim.simulator.compiler.intrinsics import copy_record
from islandsim.simulator.compiler.jit import inlined, kernel
from islandsim.simulator.compiler.records import Ints, Record
from islandsim.simulator.core.engine import Engine
from islandsim.simulator.core.policy import clear_memory
from islandsim.simulator.core.streams import start_stream
from islandsim.simulator.forbidden_island import events as e
from islandsim.simulator.forbidden_island import pieces as p
from islandsim.simulator.forbidden_island.chance import draw_card
from islandsim.simulator.forbidden_island.effects import make_move
from islandsim.simulator.forbidden_island.movegen import awaits_draw, can_only_pass, is_legal
from islandsim.simulator.forbidden_island.rules import Rules
from islandsim.simulator.forbidden_island.seating import NOBODY, Seating, table_move
from islandsim.simulator.forbidden_island.setup import POLICY_PURPOSE, Chance, SetupOptions, set_up
from islandsim.simulator.forbidden_island.state import State
from islandsim.simulator.forbidden_island.tally import Row, count_game, note_opening, note_turn
from islandsim.simulator.forbidden_island.turn import update_phase


class Workspace(Record):
    """The memory in which one thread plays."""

    setup_options: SetupOptions
    state: State
    chance: Chance
    seating: Seating
    start: State  # of every game, if it has players; otherwise each is dealt
    draws_first: int  # whether that game begins with a draw, whatever the policy would say
    game_number: int
    events: int  # how many the last game had


@kernel
def begin_game(rules: Rules, workspace: Workspace, policy_states: Any, game_number: int) -> None:
    set_up(rules, workspace.state, workspace.setup_options, workspace.chance, game_number)
    seating = workspace.seating
    seating.first, seating.last_mover = game_number % seating.entrants, NOBODY
    if workspace.start.players:
        copy_record(workspace.start, workspace.state)
        seating.first = 0
    for entrant in range(seating.entrants):
        start_stream(
            policy_states[entrant].rng, workspace.setup_options.key, game_number, POLICY_PURPOSE + 2 * entrant
        )
        start_stream(
            policy_states[entrant].mistake_rng,
            workspace.setup_options.key,
            game_number,
            POLICY_PURPOSE + 2 * entrant + 1,
        )
        clear_memory(policy_states[entrant])
        seating.lapses[entrant].turn = 0


@inlined
def _play_on(rules: Rules, workspace: Workspace, players: Any, row: Row, log: Ints) -> bool:
    state, policy_state, ask = workspace.state, players[0][0], players[1][0]
    is_plain = workspace.seating.entrants == 1 and not policy_state.error_rate
    workspace.events = 0
    while state.awaits != p.NOTHING:
        event = e.PASS
        if not can_only_pass(state) and workspace.events >= workspace.draws_first:
            event = (
                ask(rules, state, policy_state)
                if is_plain
                else table_move(rules, state, workspace.seating, players)
            )
        if event == e.PASS and awaits_draw(state):
            event = draw_card(rules, state, workspace.chance.treasure, workspace.chance.flood)
            is_first_rise = (event == e.stem(e.DRAW, 0, p.WATERS_RISE)) & (row.first_rise_turn == 0)
            row.first_rise_turn += state.turn_number * is_first_rise
        elif is_legal(rules, state, event):
            make_move(rules, state, event)
        else:
            return False
        turn = state.turn_number
        update_phase(rules, state)
        if state.turn_number != turn or state.awaits == p.NOTHING:
            note_turn(rules, state, row, turn)
        if workspace.events < len(log):
            log[workspace.events] = event
        workspace.events += 1
    return True


@inlined
def play_game(
    rules: Rules, workspace: Workspace, policy_states: Any, policies: Any, row: Row, log: Ints
) -> bool:
    begin_game(rules, workspace, policy_states, workspace.game_number)
    note_opening(workspace.state, row)
    is_finished = _play_on(rules, workspace, (policy_states, policies), row, log)
    row.outcome = workspace.state.outcome
    return is_finished


ENGINE = Engine("forbidden_island", Rules, State, Workspace, Row, ("outcome",), play_game, count_game)
