"""What each of greedy's weights means. The values are in weights.toml.

All are points, except factors, where UNIT means one.
"""

from islandsim.simulator.compiler.records import Ints, Record, array

MOST_POINTS = 1 << 20  # a cap on products of weights, far above any sensible one, against overflow


class Weights(Record):
    # What a tile is worth keeping.
    tile_by_neighbours: Ints = array(5)  # by adjacent tiles not sunk
    landing: int
    beside_landing: Ints = array(4)  # by the landing's neighbours not sunk, from one
    last_shrine: int
    shrine_with_flooded_twin: int
    shrine_with_dry_twin: int
    beside_last_shrine: int
    beside_shrine: int
    under_pawn: int
    # Factors that turn worth into the value of shoring up.
    risk_in_deck: int
    risk_in_discard: int
    risk_this_turn: int
    risk_this_round: int
    risk_after_rise: int
    risk_after_later_rise: int
    second_shoring: int
    # Cards. "Short" is how many a hand or the team lacks for a capture.
    capture: int
    gift_by_short: Ints = array(4)  # for each card, by what the receiver will still lack
    gift_by_team_short: Ints = array(3)  # factor
    gift_uphill: int  # factor, when the giver has more than the receiver
    gift_to_lone_card: int  # factor, when the receiver has only one
    gift_of_several: int  # factor, when more than one card is to be given
    relief_by_room: Ints = array(3)  # by the giver's room for useful cards
    crowding_by_room: Ints = array(3)  # by the receiver's
    keep_by_short: Ints = array(4)  # against discarding, by the hand
    keep_by_team_short: Ints = array(4)
    keep_last_chance: int  # no spare card of the kind remains before the reshuffle
    keep_for_each_in_deck: int
    keep_endangered: int  # the treasure has one tile left
    keep_surplus: int  # factor, when the team has more than a set
    # Where to stand.
    detour: Ints = array(6)  # factor on a pull, added by each further step; the last repeats
    shrine_pull_by_short: Ints = array(3)
    giver_pull: int  # factor on a gift's value
    receiver_pull: int
    home_pull_by_captured: Ints = array(5)
    home_pull_without_helicopter: int
    danger_by_exits: Ints = array(3)  # standing on a flooded tile
    room: int  # for each neighbour not sunk
    near_discarded: int
    near_key_tile: int
    company: int
    step: int
    # Navigating, and special cards.
    navigate: int  # factor on the pawn's gain
    spare_helicopter: int
    last_helicopter_by_captured: Ints = array(4)
    helicopter_in_deck: int  # factor on the last one, when the deck has another
    special_in_full_hand: int  # factor on keeping a special card
    keep_sandbags: int
    sandbag_now: int  # factor on worth times the chance of sinking in this flood
    sandbag_instead_of_discard: int  # factor
    keep_helicopter_instead_of_discard: int  # factor
    airlift_chance: int  # of drowning, out of CERTAIN, from which a pawn is lifted out
