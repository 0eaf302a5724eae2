"""Set a game up: lay out the island, and deal the tokens and the cards."""

from islandsim.simulator.compiler.intrinsics import as_words
from islandsim.simulator.compiler.jit import inlined, kernel
from islandsim.simulator.compiler.records import Ints
from islandsim.simulator.core.bits import bit, first_n
from islandsim.simulator.core.streams import Stream, pick_by_count, roll
from islandsim.simulator.fireball_island import pieces as p
from islandsim.simulator.fireball_island.chance import Chance, deal_missing_cards
from islandsim.simulator.fireball_island.rules import Rules
from islandsim.simulator.fireball_island.state import Hands, State
from islandsim.simulator.fireball_island.turn import begin_turn


@inlined
def _fill(values: Ints, value: int) -> None:
    for index in range(len(values)):
        values[index] = value


@kernel
def _deal_tokens(rules: Rules, state: State, rng: Stream) -> None:
    """Deal tokens from the Maw onto the slabs. If there are too few, the gaps fall at random."""
    maw = state.tokens[p.MAW]
    _fill(maw, rules.tokens_per_colour)
    tokens, room = p.COLOUR_COUNT * rules.tokens_per_colour, rules.slab_room
    for slab in range(rules.slab_count):
        for _ in range(rules.slab_size[slab]):
            if tokens >= room or roll(rng, room) < tokens:
                colour = pick_by_count(rng, maw, tokens)
                maw[colour] -= 1
                state.slab_tokens[slab, colour] += 1
                state.slabs_with[colour] |= bit(slab)
                tokens -= 1
            room -= 1


@kernel
def lay_out(rules: Rules, state: State, players: int) -> None:
    """Make a State that is ready for the first turn, except that no token or card has been dealt."""
    _fill(as_words(state).words, 0)
    state.players = players
    state.pawns_each = rules.pawns_with_two_players if players == p.MIN_PLAYERS else 1
    state.pawns = players * state.pawns_each
    state.ending = state.last_turns_cause = p.PLAYING
    state.heart_holder = p.NOBODY
    state.penny_holder = p.MAW
    state.scar = rules.scar_fireballs
    state.tracker = rules.tracker_fireballs
    state.open_viewpoints = first_n(rules.viewpoint_count)
    for viewpoint in range(rules.viewpoint_count):
        state.viewpoint_cards[viewpoint] = rules.viewpoint_cards[viewpoint]
    _fill(state.occupant, p.NOBODY)
    _fill(state.space, p.HELICOPTER)
    _fill(state.posture, p.STANDING)
    begin_turn(state, 0)


@kernel
def set_up(rules: Rules, state: State, hands: Hands, chance: Chance, players: int) -> None:
    """Deal a new game. `state` must be a State itself, and not a View: see `state.state_of`."""
    lay_out(rules, state, players)
    _deal_tokens(rules, state, chance.deal)
    _fill(as_words(hands).words, 0)
    souvenirs_left = rules.souvenir_deck_size
    for seat in range(players):
        state.souvenir_count[seat] = min(
            rules.starting_souvenirs + rules.souvenirs_by_seat[seat], souvenirs_left
        )
        souvenirs_left -= state.souvenir_count[seat]
    deal_missing_cards(rules, state, hands, chance)
