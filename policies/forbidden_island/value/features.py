"""The features: blocks of the network's rows, with one row for each combination of a few small numbers.

Stored networks depend on this list. A change to it needs a new name for the table in weights files.
"""

import math

from islandsim.simulator.compiler.intrinsics import clamped_index

Block = tuple[int, ...]  # its first row, then the size of each axis
BLOCKS: list[Block] = []


def _rows_so_far() -> int:
    return sum(math.prod(block[1:]) for block in BLOCKS)


def _block(**axes: int) -> Block:
    BLOCKS.append((_rows_so_far(), *axes.values()))
    return BLOCKS[-1]


# feature(BLOCK, (a number for each axis)) is a row. A number beyond its axis counts as the nearer end.
feature = clamped_index

# "Order" is how many turns pass before a seat's next. "Short" is how many cards a capture still lacks.
DISTANCES = 8  # the last axis of every pull: 0 to 5 steps, more, or cut off
RISKS, THREATS, STAKES, MOMENTS = 26, 5, 5, 8  # see outlook.py

CONSTANT = _block(only=1)
# The rules.
PACE = _block(actions_over_two=3, draws_over_one=3, rescue=2)
SLACK = _block(hand_over_set=4, cards_over_set=3)
SET_SIZE = _block(cards_over_three=3)
RISE_CARDS = _block(cards_over_two=3, players=3)
SPECIAL_CARDS = _block(helicopters_over_two=3, sandbags=4)
# The clock.
PROGRESS = _block(players=3, levels_left=9, captured=5)
METER = _block(draws_over_two=5, more_after_one_rise=2, more_after_two=2, more_after_three=3)
LAND = _block(draws_over_two=4, pairs_of_tiles=13, finishing=2)
RISES = _block(in_deck=4, pairs_of_cards=13, levels_left=4)
MOMENT = _block(moment=MOMENTS, players=3)
FLOOD_DECK = _block(top_group=12, draws_this_turn=6)
FLOOD_PILE = _block(discards=15, rise_risk=5)
WAYS_HOME = _block(landing_neighbours=5, captured=5)
# A flooded tile, or a key one.
STAKE = _block(stake=STAKES, flooded=2, risk=RISKS, sandbags_held=2)
SITE = _block(threat=THREATS, steps_home=6, neighbours=5, parts=2)
GATE = _block(threat=THREATS, landing_ways=4, shrine_ways=4, shrines_beyond=3)
# Each treasure still to be captured.
SHRINES = _block(condition=5, short=5, team_short=5)
SUPPLY = _block(team_short=5, in_deck=5, fours_of_cards=6)
ROAD_HOME = _block(one_shrine=2, nearly_ready=2, distance=DISTANCES)
COLLECTOR = _block(short=4, team_short=4, order=4, room=3, players=3)
# Hands.
HAND = _block(order=4, room=5, kinds=5, specials=3)
LOAD = _block(ability=7, cards=6)
ROLE = _block(ability=7, order=4, players=3)
HELICOPTERS = _block(held=4, in_deck=4, captured=5, sixes_of_cards=4)
SANDBAGS = _block(held=3, in_deck=3, sixes_of_cards=4, flooding=2)
# A pawn's tile.
FOOTING = _block(ability=7, exits=4, threat_if_flooded=THREATS + 1, helicopter_held=2)
BEAT = _block(order=4, discarded_in_reach=5, next_in_reach=4)
BOARDING = _block(uncaptured=3, helicopters=4, groups_away=5)
# Pulls: how far a pawn is from something.
HOME_PULL = _block(uncaptured=4, order=4, mobility=3, helicopters=3, distance=DISTANCES)
SHRINE_PULL = _block(short=5, order=4, pilot=2, one_shrine=2, team_has_set=2, distance=DISTANCES)
GUARD_PULL = _block(stake=STAKES, order=3, threat=THREATS, pilot=2, distance=DISTANCES)
PAIR_PULL = _block(short=4, equal=2, link=5, several_kinds=2, distance=DISTANCES)
TIMING_PULL = _block(short=4, giver_order=4, receiver_order=4, distance=DISTANCES)

FEATURE_COUNT = _rows_so_far()
