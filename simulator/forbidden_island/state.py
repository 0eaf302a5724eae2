"""The two records that the kernel works on: the fixed rules, and one game's state.

Sets of tiles, seats and treasures are bit sets. The state holds no hidden order: a deck is only its
contents, and a card is chosen when it is drawn. So a policy may see all of it.
"""

from islandsim.simulator.compiler.records import Ints, Record, array
from islandsim.simulator.forbidden_island.pieces import CARD_KINDS, MAX_PLAYERS, MAX_TILES, TREASURE_COUNT


class State(Record):
    awaits: int
    phase: int
    outcome: int
    turn_number: int
    active: int
    actions_left: int
    draws_left: int
    flights_used: int
    water_level: int
    captured: int
    land: int  # the tiles not sunk
    flooded: int
    landing: int
    players: int
    swimmers: int  # seats on a sunk tile
    overfull: int  # seats over the hand limit
    role: Ints = array(MAX_PLAYERS)
    ability: Ints = array(MAX_PLAYERS)
    pawn: Ints = array(MAX_PLAYERS)
    hand_size: Ints = array(MAX_PLAYERS)
    hand: Ints = array(MAX_PLAYERS, CARD_KINDS)
    held: Ints = array(CARD_KINDS)  # by the whole team
    deck_size: int
    deck: Ints = array(CARD_KINDS)
    discard_size: int
    discard: Ints = array(CARD_KINDS)
    shrines: Ints = array(TREASURE_COUNT)  # each treasure's two tiles
    flood_discard: int
    flood_groups: int
    flood_deck: Ints = array(MAX_TILES)  # a stack of shuffled groups, none empty, the top one last
    tile_named: Ints = array(MAX_TILES)  # where each of TILES lies
