"""The state of one game, as the record that the kernels and the policies work on.

Sets of tiles, seats and treasures are bit sets. The state holds no hidden order: a deck is only its contents,
and a card is picked at random when it is drawn. So a policy may see all of it.
"""

from islandsim.simulator.compiler.records import Ints, Record, array
from islandsim.simulator.forbidden_island.pieces import CARD_KINDS, MAX_PLAYERS, MAX_TILES, TREASURE_COUNT


class State(Record):
    """One moment of a game. The constants that its fields hold are in `pieces`."""

    awaits: int  # what must happen next: `phase`, or else SWIMMING, RESCUE, DISCARDING or GAME_OVER
    phase: int  # ACTIONS, TREASURE_DRAW or FLOOD_DRAW
    outcome: int  # PLAYING until the game ends
    turn_number: int  # counts from 1, and each player's turn counts as one
    active: int  # the seat whose turn it is
    actions_left: int
    draws_left: int  # how many cards this phase has yet to draw
    flights_used: int  # how many flights the pilot has made in this turn
    water_level: int  # the lowest level is 1
    captured: int  # the set of captured treasures
    land: int  # the set of tiles that are not sunk
    flooded: int  # the set of flooded tiles, a part of `land`
    landing: int  # the tile of Fool's Landing
    players: int  # how many seats are taken
    swimmers: int  # the set of seats whose pawns are on a sunk tile
    overfull: int  # the set of seats that are over the hand limit
    role: Ints = array(MAX_PLAYERS)  # this and the next four fields are indexed by seat
    ability: Ints = array(MAX_PLAYERS)  # the role, or NO_ABILITY if the rules switch its ability off
    pawn: Ints = array(MAX_PLAYERS)  # the tile on which the pawn stands
    hand_size: Ints = array(MAX_PLAYERS)
    hand: Ints = array(MAX_PLAYERS, CARD_KINDS)  # how many cards of each kind
    held: Ints = array(CARD_KINDS)  # how many of each kind are in all the hands together
    deck_size: int
    deck: Ints = array(CARD_KINDS)  # how many of each kind are in the treasure deck
    discard_size: int
    discard: Ints = array(CARD_KINDS)  # how many of each kind are in the treasure discard pile
    shrines: Ints = array(TREASURE_COUNT)  # by treasure: the set of its two tiles, sunk or not
    flood_discard: int  # the set of tiles whose flood cards are in the discard pile
    flood_groups: int  # how many entries of `flood_deck` are in use
    flood_deck: Ints = array(MAX_TILES)  # a stack of shuffled groups of cards, top last: see `cards`
    tile_of_id: Ints = array(MAX_TILES)  # where each of `pieces.TILES` lies in this game
