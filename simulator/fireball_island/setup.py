"""Setting a game up."""

from islandsim.simulator.compiler.jit import kernel
from islandsim.simulator.compiler.records import Ints
from islandsim.simulator.core.bits import below, only, size
from islandsim.simulator.core.policy import clear_memory
from islandsim.simulator.core.streams import Stream, pick_by_count, pick_member, start_stream
from islandsim.simulator.fireball_island import pieces as p
from islandsim.simulator.fireball_island.chance import draw_action_card, draw_souvenir
from islandsim.simulator.fireball_island.context import Play
from islandsim.simulator.fireball_island.rules import Rules
from islandsim.simulator.fireball_island.state import Secrets, View

_SET_UP, _ACTIONS, _SOUVENIRS, _DIE, _MARBLES, _FIRST_POLICY = range(6)


@kernel
def _fill(values: Ints, value: int) -> None:
    for index in range(len(values)):
        values[index] = value


@kernel
def _start_streams(secrets: Secrets, key: int, game_number: int) -> None:
    start_stream(secrets.set_up, key, game_number, _SET_UP)
    start_stream(secrets.actions, key, game_number, _ACTIONS)
    start_stream(secrets.souvenir_draws, key, game_number, _SOUVENIRS)
    start_stream(secrets.die, key, game_number, _DIE)
    start_stream(secrets.marbles, key, game_number, _MARBLES)


@kernel
def _deal_tokens(rules: Rules, view: View, stream: Stream) -> None:
    """Those left over stay in the Maw; if there are too few, some spaces stay bare."""
    _fill(view.maw, rules.tokens_per_colour)
    _fill(view.token_colour, 0)
    view.tokens_lying, tokens = 0, p.COLOUR_COUNT * rules.tokens_per_colour
    while size(view.tokens_lying) < min(tokens, rules.token_slots):
        slot = pick_member(stream, below(rules.token_slots) & ~view.tokens_lying)
        colour = pick_by_count(stream, view.maw, tokens - size(view.tokens_lying))
        view.maw[colour] -= 1
        view.token_colour[slot] = colour
        view.tokens_lying |= only(slot)


@kernel
def _lay_island(rules: Rules, view: View) -> None:
    view.active = view.turn_number = view.triggered = view.aboard = view.cataclysms = 0
    view.ending = view.last_turns_cause = p.PLAYING
    view.heart_holder = view.penny_holder = p.NOBODY
    view.scar, view.tracker = rules.scar_fireballs, rules.tracker_fireballs
    view.action_discard = view.souvenir_discard = 0
    _fill(view.snapshot_supply, rules.snapshots_per_colour)
    _fill(view.facing, 0)
    _fill(view.occupant, p.NOBODY)


@kernel
def _seat_player(play: Play, seat: int, game_number: int) -> None:
    play.row.entrant[seat] = play.workspace.seating[game_number % play.workspace.seatings, seat]
    view, policy_state = play.public, play.policy_states[play.row.entrant[seat]]
    start_stream(policy_state.rng, play.workspace.key, game_number, _FIRST_POLICY + seat)
    start_stream(
        policy_state.mistake_rng, play.workspace.key, game_number, _FIRST_POLICY + p.MAX_PLAYERS + seat
    )
    clear_memory(policy_state)
    view.space[seat], view.posture[seat] = p.HELICOPTER, p.STANDING
    view.fell_to[seat] = view.has_set_out[seat] = view.boarded[seat] = view.turns_left[seat] = 0
    view.snapshots[seat] = view.souvenir_count[seat] = 0
    play.secrets.hand[seat] = play.secrets.souvenirs[seat] = 0
    _fill(view.tokens[seat], 0)
    for _ in range(play.rules.hand_size):
        draw_action_card(play, seat)
    for _ in range(play.rules.starting_souvenirs):
        draw_souvenir(play, seat)


@kernel
def set_up(play: Play, game_number: int) -> None:
    """The workbench is laid out for the table, and the row is blank."""
    rules, secrets = play.rules, play.secrets
    play.workspace.events, play.row.leader = 0, p.NOBODY
    _start_streams(secrets, play.workspace.key, game_number)
    _lay_island(rules, play.public)
    _deal_tokens(rules, play.public, secrets.set_up)
    secrets.action_deck, secrets.souvenir_deck = below(rules.action_cards), below(rules.souvenirs)
    for seat in range(play.public.players):
        _seat_player(play, seat, game_number)
