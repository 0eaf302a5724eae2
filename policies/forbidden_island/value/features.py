"""The layout of the value network's features: which row of the weight matrix stands for what.

Features come in *blocks*. A block has a few axes, each a small number that describes the position, and a row
for every combination of their values. `feature(BLOCK, (a value for each axis))` gives that row. A value
beyond the end of its axis counts as that end.

Stored networks depend on the order and the sizes of the blocks, so new blocks go at the end. A network from
before them then plays with zeros in their rows: add its shape to `network.EARLIER_SHAPES`.

The axes use these terms, and `stage`, `importance`, `risk` and `threat`, which `context` defines:

order
    How many turns start before a seat's next one.
missing, team_missing
    How many cards of a set a hand lacks, and how many all the hands together lack.
room
    How many more cards fit in a hand. Cards of captured treasures are not counted as filling it.
captured, uncaptured
    These count back from the treasures still needed, so that three of three reads like four of four.
table
    0 for the printed two to four players, and 1, 2 or 3 for one, five or six.
spare
    How many more treasures can still be had than are needed.
x_over_two, pairs_of_x, fours_of_x, and the like
    x less two, x divided by two, x divided by four.
"""

import math

from islandsim.simulator.compiler.intrinsics import clamped_index
from islandsim.simulator.forbidden_island.pieces import EFFECTS
from islandsim.simulator.forbidden_island.roles import TRAITS

Block = tuple[int, ...]  # its first row, then the size of each axis
BLOCKS: list[Block] = []
DISTANCES = 8  # the length of a distance axis: 0 to 5 steps, more than 5, or no path
FEWEST_PLAYERS = 2  # an axis of three `players` starts here
RISKS, THREATS, IMPORTANCES, STAGES = 26, 5, 5, 8

feature = clamped_index  # takes a block and a value for each axis, and returns the row


def _rows_so_far() -> int:
    return sum(math.prod(block[1:]) for block in BLOCKS)


def _block(**axes: int) -> Block:
    """Append a block with axes of these sizes. Their names are only for the reader."""
    BLOCKS.append((_rows_so_far(), *axes.values()))
    return BLOCKS[-1]


BIAS = _block(always=1)

# The settings.
TURN_RULES = _block(actions_over_two=3, draws_over_one=3, helicopter_rescue=2)
SPARE_CARDS = _block(hand_limit_over_set=4, cards_over_set=3)  # a set is what one capture takes
SET_SIZE = _block(cards_over_three=3)
RISE_CARDS = _block(cards_over_two=3, players=3)
SPECIAL_CARDS = _block(helicopters_over_two=3, sandbags=4)

# How far the game has gone.
PROGRESS = _block(players=3, levels_left=9, captured=5)
WATER_METER = _block(draws_over_two=5, more_after_one_rise=2, more_after_two=2, more_after_three=3)
LAND_LEFT = _block(draws_over_two=4, pairs_of_tiles=13, nearly_all_captured=2)
RISES_IN_DECK = _block(in_deck=4, pairs_of_cards=13, levels_left=4)
TURN_STAGE = _block(stage=STAGES, players=3)
FLOOD_DECK = _block(top_group=12, draws_this_turn=6)
FLOOD_DISCARDS = _block(discards=15, rise_risk=5)
LANDING_ACCESS = _block(landing_neighbours=5, captured=5)

# Each flooded tile's danger, and what it links. The landing and needed shrines have TILE_DANGER even if dry.
TILE_DANGER = _block(importance=IMPORTANCES, flooded=2, risk=RISKS, sandbags_held=2)
TILE_LOCATION = _block(threat=THREATS, steps_to_landing=6, neighbours=5, is_bridge=2)
TILE_AS_PATH = _block(threat=THREATS, landing_entrances=4, shrine_entrances=4, treasure_paths=3)

# Each treasure still to be captured. Its collector is the seat that holds most of its cards.
SHRINES = _block(condition=5, missing=5, team_missing=5)
CARD_SUPPLY = _block(team_missing=5, in_deck=5, fours_of_cards=6)
SHRINE_TO_LANDING = _block(one_shrine=2, nearly_has_set=2, distance=DISTANCES)
COLLECTOR = _block(missing=4, team_missing=4, order=4, room=3, players=3)

# Each seat's hand and role, and the team's special cards.
HAND = _block(order=4, room=5, kinds=5, specials=3)
CARDS_BY_ROLE = _block(ability=7, useful_cards=6)
ROLE = _block(ability=7, order=4, players=3)
HELICOPTERS = _block(held=4, in_deck=4, captured=5, sixes_of_cards=4)
SANDBAGS = _block(held=3, in_deck=3, sixes_of_cards=4, in_flood_phase=2)

# Each pawn's tile, the flood cards of the tiles that it could shore up, and how scattered the pawns are.
PAWN_TILE = _block(ability=7, exits=4, threat_if_flooded=THREATS + 1, helicopter_held=2)
SHORING_REACH = _block(order=4, in_discards=5, in_top_group=4)
LIFTS_NEEDED = _block(uncaptured=3, helicopters=4, groups_away=5)

# Each pawn's distance to each of its goals. The distance must be the last axis: see `pawn_features`.
TO_LANDING = _block(uncaptured=4, order=4, mobility=3, helicopters=3, distance=DISTANCES)
TO_SHRINE = _block(missing=5, order=4, pilot=2, one_shrine=2, team_has_set=2, distance=DISTANCES)
TO_FLOODED_TILE = _block(importance=IMPORTANCES, order=3, threat=THREATS, pilot=2, distance=DISTANCES)
TO_PARTNER = _block(missing=4, equal_shares=2, exchange_help=5, several_kinds=2, distance=DISTANCES)
TO_PARTNER_BY_ORDER = _block(missing=4, giver_order=4, receiver_order=4, distance=DISTANCES)

OUTPUT = _block(always=1)  # not a feature: this row holds the output layer
PRINTED_ROWS = _rows_so_far()  # the printed game uses no row past these

# A game for one, five or six players, or for fewer treasures. Each block corrects one of those above.
TABLES, SPARES, SEATS = 4, 3, 6
OTHER_PROGRESS = _block(table=TABLES, spare=SPARES, levels_left=9, captured=5)
OTHER_LAND_LEFT = _block(table=TABLES, draws_over_two=4, pairs_of_tiles=13)
OTHER_STAGE = _block(table=TABLES, stage=STAGES)
OTHER_DANGER = _block(table=TABLES, spare=SPARES, importance=IMPORTANCES, flooded=2, threat=THREATS)
OTHER_SHRINES = _block(table=TABLES, spare=SPARES, condition=5, missing=4, team_missing=4)
OTHER_HAND = _block(table=TABLES, order=SEATS, room=5, specials=3)
OTHER_ROLE = _block(table=TABLES, ability=7)
OTHER_TO_LANDING = _block(table=TABLES, uncaptured=4, order=SEATS, distance=DISTANCES)
OTHER_TO_SHRINE = _block(table=TABLES, has_spare=2, missing=5, order=4, distance=DISTANCES)
OTHER_TO_PARTNER = _block(table=TABLES, missing=4, distance=DISTANCES)

# Each trait in which a role differs from the printed role that it is most like.
TRAIT = _block(trait=len(TRAITS), difference_over_minus_two=6, players=SEATS)
TRAIT_BY_PROGRESS = _block(trait=len(TRAITS), is_more=2, captured=5, order=3)
FLIGHTS_LEFT = _block(flights=4, captured=5)  # of a role that has only so many in a game
SEEN_DANGER = _block(importance=IMPORTANCES, flooded=2, pile=4, in_flood_phase=2)  # once top cards are seen

# A designer's own cards: each that is held, each kind in the deck, and each that a treasure would grant.
OWN_CARD = _block(effect=len(EFFECTS), size_over_one=3, captured=5, held_before=2)
OWN_CARD_BY_WATER = _block(effect=len(EFFECTS), levels_left=9, draws_over_two=4)
OWN_CARD_BY_LAND = _block(effect=len(EFFECTS), threes_of_sunk=4, in_flood_phase=2)
OWN_CARDS_IN_DECK = _block(effect=len(EFFECTS), in_deck=4, in_discards=3)
REWARD = _block(effect=len(EFFECTS), missing=4)

# A game with only one helicopter, which the escape needs.
ONLY_HELICOPTER = _block(in_hand_deck_or_discards=3, captured=5, sixes_of_cards=5, levels_left=6)

ROWS = _rows_so_far()
