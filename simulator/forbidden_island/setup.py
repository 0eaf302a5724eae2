"""Set up a game: shuffle the tiles, flood the first few, draw the team and deal the cards.

A scenario may fix any part of this. The kernels find it in `rules.fixed`.
"""

from islandsim.simulator.compiler.jit import inlined, kernel
from islandsim.simulator.compiler.records import Ints, Record
from islandsim.simulator.core.bits import bit, first_n, has, members, size
from islandsim.simulator.core.streams import Stream, pick_member, roll, start_stream
from islandsim.simulator.forbidden_island import pieces as p
from islandsim.simulator.forbidden_island.cards import change_hand, take_from_deck
from islandsim.simulator.forbidden_island.chance import draw_flood_card, pick_card, pick_flood_card
from islandsim.simulator.forbidden_island.rules import NONE, Rules
from islandsim.simulator.forbidden_island.state import State
from islandsim.simulator.forbidden_island.turn import begin_turn, update_phase, update_wanted

_ISLAND, _TEAM, _TREASURE, _FLOOD, FIRST_POLICY_PURPOSE = range(5)  # the purposes of a game's random streams


class SetupOptions(Record):
    """The choices at set-up that all the games of one cell share."""

    key: int  # the key that seeds the cell's random streams
    players: int
    water_level: int  # the level at which each game starts
    fixed_roles: int  # the set of roles that are in every team; the others are drawn at random


class Chance(Record):
    """A game's random streams. Each has one purpose, so extra draws from one do not shift the others."""

    island: Stream
    team: Stream
    treasure: Stream
    flood: Stream


@inlined
def _shuffle_in(rng: Stream, items: Ints, count: int, item: int) -> None:
    """Add `item` at a random index among `count` shuffled items (the inside-out Fisher-Yates shuffle)."""
    index = roll(rng, count + 1)
    items[count] = items[index]
    items[index] = item


@kernel
def find_landing_and_shrines(state: State) -> None:
    """Fill in `state.landing` and `state.shrines` from `state.tile_of_id`."""
    state.landing = state.tile_of_id[p.LANDING_ID]
    for treasure in range(p.TREASURE_COUNT):
        tile_id = p.FIRST_SHRINE_ID + p.SHRINES_PER_TREASURE * treasure
        state.shrines[treasure] = bit(state.tile_of_id[tile_id]) | bit(state.tile_of_id[tile_id + 1])


@inlined
def _place_fixed_tiles(rules: Rules, state: State) -> None:
    """Swap each tile that the scenario places onto its square. The others stay shuffled."""
    for tile_id in members(rules.fixed.placed):
        for other in range(rules.tile_count):
            if state.tile_of_id[other] == rules.fixed.square[tile_id]:
                state.tile_of_id[other] = state.tile_of_id[tile_id]
        state.tile_of_id[tile_id] = rules.fixed.square[tile_id]


@inlined
def _tiles_of_ids(state: State, ids: int) -> int:
    tiles = 0
    for tile_id in members(ids):
        tiles |= bit(state.tile_of_id[tile_id])
    return tiles


@kernel
def _lay_out_island(rules: Rules, state: State, chance: Chance) -> None:
    """Shuffle the tiles onto the layout, and flood the first few. Those that a scenario floods count."""
    for tile in range(rules.tile_count):
        _shuffle_in(chance.island, state.tile_of_id, tile, tile)
    _place_fixed_tiles(rules, state)
    find_landing_and_shrines(state)
    state.land = rules.island & ~_tiles_of_ids(state, rules.fixed.sunk)
    state.flooded = state.flood_discard = _tiles_of_ids(state, rules.fixed.flooded)
    state.flood_deck[0] = state.land & ~state.flooded
    state.flood_groups = 1 if state.flood_deck[0] else 0
    state.swimmers = state.captured = 0
    update_wanted(rules, state)
    state.draws_left = max(min(rules.initial_floods, size(state.land)) - size(state.flooded), 0)
    while state.draws_left:
        draw_flood_card(rules, state, pick_flood_card(state, chance.flood))


@inlined
def take_seat(rules: Rules, state: State, seat: int, role: int) -> None:
    """Give a seat its role, before it has any cards."""
    traits = rules.traits[role]
    state.role[seat] = role
    state.hand_limit[seat] = traits.hand_limit
    state.set_size[seat] = traits.cards_to_capture
    state.flights_left[seat] = traits.flights_per_game


@kernel
def _seat_team(rules: Rules, state: State, setup_options: SetupOptions, rng: Stream) -> None:
    """Complete the team with random roles, seat it in random order, and put the pawns on their tiles.

    A pawn whose tile the scenario has sunk starts on Fool's Landing.
    """
    fixed = rules.fixed
    team = setup_options.fixed_roles | fixed.roles
    while size(team) < setup_options.players:
        team |= bit(pick_member(rng, first_n(rules.role_count) & ~team))
    state.players = setup_options.players
    unseated = team & ~fixed.roles
    for seat in range(setup_options.players):
        role = pick_member(rng, unseated) if fixed.role[seat] == NONE else fixed.role[seat]
        unseated &= ~bit(role)
        take_seat(rules, state, seat, role)
        start_id = rules.traits[role].start_id if fixed.start_id[seat] == NONE else fixed.start_id[seat]
        state.pawn[seat] = state.landing if has(fixed.sunk, start_id) else state.tile_of_id[start_id]


@inlined
def _form_deck(rules: Rules, state: State) -> None:
    """Put every card in the treasure deck."""
    state.deck_size = state.discard_size = state.overfull = state.own_cards = 0
    for card in range(p.CARD_KINDS):
        state.deck[card] = rules.deck[card]
        state.deck_size += rules.deck[card]
        state.discard[card] = state.held[card] = 0
    for seat in range(p.MAX_PLAYERS):
        state.hand_size[seat] = 0
        for card in range(p.CARD_KINDS):
            state.hand[seat, card] = 0


@inlined
def _deal_card(rules: Rules, state: State, seat: int, card: int) -> None:
    if rules.deck[card]:  # a scenario may also deal a card that is only a reward
        take_from_deck(state, card)
    change_hand(rules, state, seat, card, 1)


@kernel
def _deal(rules: Rules, state: State, rng: Stream) -> None:
    """Deal the cards that the scenario fixes, and then the random ones. Waters Rise is never dealt."""
    _form_deck(rules, state)
    for seat in range(state.players):
        for card in members(rules.fixed.fixed_kinds[seat]):
            for _ in range(rules.fixed.hand[seat, card]):
                _deal_card(rules, state, seat, card)
    rises = state.deck[p.WATERS_RISE]
    state.deck[p.WATERS_RISE] = 0
    for seat in range(state.players):
        for _ in range(rules.fixed.random_cards[seat]):
            _deal_card(rules, state, seat, pick_card(rules, rng, state.deck, state.deck_size - rises))
    state.deck[p.WATERS_RISE] = rises


@kernel
def set_up(rules: Rules, state: State, setup_options: SetupOptions, chance: Chance, game_number: int) -> None:
    """Start the random streams of the game with this number, and make `state` its opening position."""
    start_stream(chance.island, setup_options.key, game_number, _ISLAND)
    start_stream(chance.team, setup_options.key, game_number, _TEAM)
    start_stream(chance.treasure, setup_options.key, game_number, _TREASURE)
    start_stream(chance.flood, setup_options.key, game_number, _FLOOD)
    _lay_out_island(rules, state, chance)
    _seat_team(rules, state, setup_options, chance.team)
    _deal(rules, state, chance.treasure)
    state.water_level = setup_options.water_level
    state.outcome = p.PLAYING
    state.turn_number = 0
    begin_turn(rules, state, 0)  # the first seat starts
    update_phase(rules, state)
