"""Set a game up: start its random streams, lay out the island, deal the tokens and seat the players."""

from islandsim.simulator.compiler.jit import kernel
from islandsim.simulator.compiler.records import Ints
from islandsim.simulator.core.bits import below, only, size
from islandsim.simulator.core.policy import clear_memory
from islandsim.simulator.core.streams import Stream, pick_by_count, pick_member, start_stream
from islandsim.simulator.fireball_island import pieces as p
from islandsim.simulator.fireball_island.chance import draw_action_card, draw_souvenir
from islandsim.simulator.fireball_island.context import GameContext
from islandsim.simulator.fireball_island.rules import Rules
from islandsim.simulator.fireball_island.state import HiddenState, View

# The purposes of a game's random streams. Each seat has one for its policy and one for its mistakes.
_SETUP, _ACTIONS, _SOUVENIRS, _DIE, _MARBLES, _FIRST_POLICY = range(6)
_FIRST_MISTAKES = _FIRST_POLICY + p.MAX_PLAYERS


@kernel
def _fill(values: Ints, value: int) -> None:
    for index in range(len(values)):
        values[index] = value


@kernel
def _start_streams(hidden: HiddenState, key: int, game_number: int) -> None:
    start_stream(hidden.setup_rng, key, game_number, _SETUP)
    start_stream(hidden.action_rng, key, game_number, _ACTIONS)
    start_stream(hidden.souvenir_rng, key, game_number, _SOUVENIRS)
    start_stream(hidden.die_rng, key, game_number, _DIE)
    start_stream(hidden.marble_rng, key, game_number, _MARBLES)


@kernel
def _deal_tokens(rules: Rules, view: View, rng: Stream) -> None:
    """Deal tokens from the Maw onto random slots, until either runs out."""
    _fill(view.maw, rules.tokens_per_colour)
    _fill(view.token_colour, 0)
    view.tokens_lying = 0
    tokens = p.COLOUR_COUNT * rules.tokens_per_colour
    while size(view.tokens_lying) < min(tokens, rules.slot_count):
        slot = pick_member(rng, below(rules.slot_count) & ~view.tokens_lying)
        colour = pick_by_count(rng, view.maw, tokens - size(view.tokens_lying))
        view.maw[colour] -= 1
        view.token_colour[slot] = colour
        view.tokens_lying |= only(slot)


@kernel
def _lay_out_island(rules: Rules, view: View) -> None:
    view.active = view.turn_number = view.triggered = view.aboard = view.cataclysms = 0
    view.ending = view.last_turns_cause = p.PLAYING
    view.heart_holder = view.penny_holder = p.NOBODY
    view.scar, view.tracker = rules.scar_fireballs, rules.tracker_fireballs
    view.action_discard = view.souvenir_discard = 0
    _fill(view.snapshot_supply, rules.snapshots_per_colour)
    _fill(view.facing, 0)
    _fill(view.occupant, p.NOBODY)


@kernel
def _seat_player(game: GameContext, seat: int, game_number: int) -> None:
    """Give a seat its entrant for this game, a pawn in the helicopter and a starting hand."""
    view, workspace = game.public, game.workspace
    game.row.entrant[seat] = workspace.seating[game_number % workspace.seating_count, seat]
    policy_state = game.policy_states[game.row.entrant[seat]]
    start_stream(policy_state.rng, workspace.key, game_number, _FIRST_POLICY + seat)
    start_stream(policy_state.mistake_rng, workspace.key, game_number, _FIRST_MISTAKES + seat)
    clear_memory(policy_state)
    view.space[seat] = p.HELICOPTER
    view.posture[seat] = p.STANDING
    view.fell_to[seat] = view.has_set_out[seat] = view.boarded[seat] = view.turns_left[seat] = 0
    view.snapshots[seat] = view.souvenir_count[seat] = 0
    game.hidden.hand[seat] = game.hidden.souvenirs[seat] = 0
    _fill(view.tokens[seat], 0)
    for _ in range(game.rules.hand_size):
        draw_action_card(game, seat)
    for _ in range(game.rules.starting_souvenirs):
        draw_souvenir(game, seat)


@kernel
def set_up(game: GameContext, game_number: int) -> None:
    """Start a game. The workspace must have been initialised for the cell, and the row must be blank."""
    rules, hidden = game.rules, game.hidden
    game.workspace.events = 0
    game.row.leader = p.NOBODY
    _start_streams(hidden, game.workspace.key, game_number)
    _lay_out_island(rules, game.public)
    _deal_tokens(rules, game.public, hidden.setup_rng)
    hidden.action_deck, hidden.souvenir_deck = below(rules.action_deck_size), below(rules.souvenir_deck_size)
    for seat in range(game.public.players):
        _seat_player(game, seat, game_number)
