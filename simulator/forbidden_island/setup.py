"""Set up a game: shuffle the tiles, flood the first few, draw the team and deal the cards."""

from islandsim.simulator.compiler.jit import inlined, kernel
from islandsim.simulator.compiler.records import Ints, Record
from islandsim.simulator.core.bits import bit, first_n, size
from islandsim.simulator.core.streams import Stream, pick_by_count, pick_member, roll, start_stream
from islandsim.simulator.forbidden_island import pieces as p
from islandsim.simulator.forbidden_island.cards import change_hand, take_from_deck
from islandsim.simulator.forbidden_island.chance import draw_flood_card, pick_flood_card
from islandsim.simulator.forbidden_island.rules import Rules
from islandsim.simulator.forbidden_island.state import State
from islandsim.simulator.forbidden_island.turn import begin_turn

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


@kernel
def _lay_out_island(rules: Rules, state: State, chance: Chance) -> None:
    """Shuffle the tiles onto the layout, all dry, and then draw the initial flood cards."""
    for tile in range(rules.tile_count):
        _shuffle_in(chance.island, state.tile_of_id, tile, tile)
    find_landing_and_shrines(state)
    state.land = state.flood_deck[0] = rules.island
    state.flood_groups = 1
    state.flooded = state.flood_discard = state.swimmers = state.captured = 0
    state.draws_left = rules.initial_floods
    while state.draws_left:
        draw_flood_card(rules, state, pick_flood_card(state, chance.flood))


@kernel
def _seat_team(rules: Rules, state: State, setup_options: SetupOptions, rng: Stream) -> None:
    """Complete the team with random roles, seat it in random order, and put the pawns on their tiles."""
    team = setup_options.fixed_roles
    while size(team) < setup_options.players:
        team |= bit(pick_member(rng, first_n(p.ROLE_COUNT) & ~team))
    state.players = setup_options.players
    for seat in range(setup_options.players):
        role = pick_member(rng, team)
        team &= ~bit(role)
        state.role[seat] = role
        state.ability[seat] = rules.ability[role]
        state.pawn[seat] = state.tile_of_id[role]  # TILES begins with the roles' starting tiles


@kernel
def _deal(rules: Rules, state: State, rng: Stream) -> None:
    """Form the treasure deck, and deal the starting hands. Waters Rise is never dealt."""
    state.deck_size = state.discard_size = state.overfull = 0
    for card in range(p.CARD_KINDS):
        state.deck[card] = rules.deck[card]
        state.deck_size += rules.deck[card]
        state.discard[card] = state.held[card] = 0
        for seat in range(p.MAX_PLAYERS):
            state.hand[seat, card] = state.hand_size[seat] = 0
    for seat in range(state.players):
        for _ in range(rules.starting_hand):
            # Waters Rise is the last kind, so leaving it out of the total leaves it in the deck.
            card = pick_by_count(rng, state.deck, state.deck_size - state.deck[p.WATERS_RISE])
            take_from_deck(state, card)
            change_hand(rules, state, seat, card, 1)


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
    state.awaits = p.ACTIONS
