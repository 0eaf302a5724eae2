"""The state of one game, as the record that the kernels and the policies work on.

Sets of tiles, seats and treasures are bit sets. The state holds no hidden order: a deck is only its contents,
and a card is picked at random when it is drawn. So a policy may see all of it. Cards are counted in 32 bits,
which keeps the state quick to copy.
"""

import numpy as np

from islandsim.simulator.compiler.records import Array, Ints, Record, array
from islandsim.simulator.forbidden_island.pieces import CARD_KINDS, MAX_PLAYERS, MAX_TILES, TREASURE_COUNT


class State(Record):
    """One moment of a game. The constants that its fields hold are in `pieces`."""

    awaits: int  # what must happen next: `phase`, or else SWIMMING, RESCUE, DISCARDING, PEEKING or GAME_OVER
    phase: int  # ACTIONS, TREASURE_DRAW or FLOOD_DRAW
    outcome: int  # PLAYING until the game ends
    turn_number: int  # counts from 1, and each player's turn counts as one
    active: int  # the seat whose turn it is
    actions_left: int
    draws_left: int  # how many cards this phase has yet to draw
    flights_used: int  # how many flights the active player has made in this turn
    floods_skipped: int  # how many flood cards fewer this turn draws, for its role and the cards played
    peek_depth: int  # how many of the top flood cards are being looked at; 0 once they have all been seen
    water_level: int  # the lowest level is 1
    captured: int  # the set of captured treasures
    wanted: int  # the set of treasures still worth capturing: none once the team has enough
    land: int  # the set of tiles that are not sunk
    flooded: int  # the set of flooded tiles, a part of `land`
    landing: int  # the tile of Fool's Landing
    players: int  # how many seats are taken
    swimmers: int  # the set of seats whose pawns are on a sunk tile
    overfull: int  # the set of seats that are over the hand limit
    own_cards: int  # the set of the designer's own kinds of card of which anyone holds one
    role: Ints = array(MAX_PLAYERS)  # this and the next six fields are indexed by seat
    pawn: Ints = array(MAX_PLAYERS)  # the tile on which the pawn stands
    flights_left: Ints = array(MAX_PLAYERS)  # in the whole game
    set_size: Ints = array(MAX_PLAYERS)  # the treasure cards that a capture takes, after any wild cards held
    hand_limit: Ints = array(MAX_PLAYERS)
    hand_size: Ints = array(MAX_PLAYERS)
    hand: Array = array(MAX_PLAYERS, CARD_KINDS, of=np.int32)  # how many cards of each kind
    held: Array = array(CARD_KINDS, of=np.int32)  # how many of each kind are in all the hands together
    deck_size: int
    deck: Array = array(CARD_KINDS, of=np.int32)  # how many of each kind are in the treasure deck
    discard_size: int
    discard: Array = array(CARD_KINDS, of=np.int32)  # how many of each kind are in its discard pile
    shrines: Ints = array(TREASURE_COUNT)  # by treasure: the set of its two tiles, sunk or not
    flood_discard: int  # the set of tiles whose flood cards are in the discard pile
    flood_groups: int  # how many entries of `flood_deck` are in use
    flood_deck: Ints = array(MAX_TILES)  # a stack of shuffled groups of cards, top last: see `cards`
    tile_of_id: Ints = array(MAX_TILES)  # where each of `pieces.TILES` lies in this game
