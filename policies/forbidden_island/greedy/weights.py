"""Greedy's weights, and the meaning of each. The shipped values are in weights.toml.

Greedy does whatever is worth most *points*. A weight is a number of points, unless its comment calls it a
*factor*: a multiplier in 64ths, so that 64 changes nothing and 32 halves. In a list, the comment says what
each entry is for, and "2+" means two or more.

- A *shrine* is one of the two tiles on which a treasure can be captured, until it has been.
- The *landing* is Fool's Landing. *Neighbours* are counted only if they have not sunk.
- A hand, or the whole team, is *short* by the number of cards that it lacks to capture a treasure.
- A hand's *room* is the hand limit less its cards, not counting useless ones.
- Where fewer treasures win, "captured" is four less the number that the team still needs.
- A *pull* is the priority of a goal, which is a tile that a pawn wants to be near. Standing away from the
  goal costs the pull times the sum of the `detour` factors, one for each step of the distance.

A saved run plays with its own weights, and 0 for any that were added since. So 0 must mean "as before".
"""

from islandsim.simulator.compiler.records import Ints, Record, array, words_before

MAX_POINTS = 1 << 20  # products of weights are capped at this, far above sensible values, to avoid overflow


class Weights(Record):
    """Greedy's weights. The fields are the keys of a weights file."""

    # What losing a flooded tile would cost: the sum of those that apply.
    tile_by_neighbours: Ints = array(5)  # any tile, with 0, 1, 2, 3 or 4 neighbours
    landing: int  # it is the landing
    beside_landing: Ints = array(4)  # it is one of the landing's 1, 2, 3 or 4 neighbours
    last_shrine: int  # it is a shrine, and the treasure's other shrine has sunk
    shrine_with_flooded_twin: int  # it is a shrine, and the other is flooded too
    shrine_with_dry_twin: int  # it is a shrine, and the other is dry
    beside_last_shrine: int  # it is next to a treasure's last shrine
    beside_shrine: int  # it is next to any shrine, last or not
    under_pawn: int  # a pawn stands on it
    # Shoring up is worth that cost times a risk: a sum of factors, by where the tile's flood card is.
    risk_in_deck: int  # factor: the card is in the flood deck
    risk_in_discard: int  # factor: it is in the discard pile
    risk_this_turn: int  # factor, times the chance that it is drawn from the deck in this turn
    risk_this_round: int  # factor, times the chance that it is drawn before this player's next turn
    risk_after_rise: int  # factor on a discard, times the chance that Waters Rise brings it up in this turn
    risk_after_later_rise: int  # factor on a discard, times the chance of Waters Rise in this round
    # A role that shores up more than one tile with an action may fit an extra task into its turn.
    second_shoring: int  # factor on the best of its tasks for which no action is left
    # Capturing a treasure, and the value of each card of a gift.
    capture: int  # the value of a capture
    gift_by_short: Ints = array(4)  # the base value, if the receiver will then be short by 0, 1, 2 or 3+
    gift_by_team_short: Ints = array(3)  # factor, if the team is short by 0, 1 or 2+
    gift_uphill: int  # factor, if the giver has more cards of the treasure than the receiver
    gift_to_lone_card: int  # factor, if the receiver has only one
    gift_of_several: int  # factor, if more than one card is to be given
    relief_by_room: Ints = array(3)  # then added, if the giver has room for 0, 1 or 2+ cards
    crowding_by_room: Ints = array(3)  # subtracted, if the receiver ends over, at or under the hand limit
    # What discarding a treasure card would cost: the sum of those that apply.
    keep_by_short: Ints = array(4)  # the hand is short by 0, 1, 2 or 3+
    keep_by_team_short: Ints = array(4)  # the team is short by 0, 1, 2 or 3+
    keep_last_chance: int  # the deck has just as many cards of the treasure as the team is short by
    keep_for_each_in_deck: int  # for each card of the treasure in the deck
    keep_endangered: int  # the treasure has one shrine left
    keep_surplus: int  # factor on the sum, if the team holds more cards than a capture takes
    # The goals of a pawn: a shrine of the treasure of which it holds most cards, a partner, and the landing.
    detour: Ints = array(6)  # factor on a pull, for the 1st, 2nd ... 5th step from a goal, and each later one
    shrine_pull_by_short: Ints = array(3)  # the shrine's pull, if the hand is short by 0, 1 or 2+
    giver_pull: int  # factor that turns the value of a gift to a partner into that partner's pull
    receiver_pull: int  # factor that does the same for a gift from the partner
    home_pull_by_captured: Ints = array(5)  # the landing's pull, with 0, 1, 2, 3 or 4 treasures captured
    home_pull_without_helicopter: int  # its pull instead, if all are captured but nobody holds a helicopter
    # What else makes a tile good to end the turn on.
    danger_by_exits: Ints = array(3)  # cost, if flooded with 0, 1 or 2+ neighbours; unless it swims far
    room: int  # for each neighbour
    near_discarded: int  # for each tile within shoring reach whose flood card is in the discard pile
    near_key_tile: int  # for each tile within shoring reach that is the landing or a last shrine
    company: int  # another pawn stands there
    step: int  # the cost of each action spent on moving there
    # Navigating, and the special cards.
    navigate: int  # factor on how much better the navigated pawn's new tile is than its old one
    spare_helicopter: int  # what a lift must gain, if the team holds more than one helicopter
    last_helicopter_by_captured: Ints = array(4)  # the same for its only one, with 0, 1, 2 or 3+ captured
    helicopter_in_deck: int  # factor on that, if the deck has another helicopter
    special_in_full_hand: int  # factor on what a lift or a sandbag must gain, if its holder's hand is full
    keep_sandbags: int  # what a sandbag must gain to be played before a flood
    sandbag_now: int  # factor that gives that gain, from the tile's cost times its chance of sinking now
    sandbag_instead_of_discard: int  # factor on `keep_sandbags`, if the holder must discard some card
    keep_helicopter_instead_of_discard: int  # factor on what a lift must gain, in the same case
    # When the setting `helicopter_rescue` is off, a pawn must be saved before its tile sinks.
    airlift_chance: int  # the chance of drowning, out of 256, above which a sandbag or a lift is spent on it
    # The weights that the first release lacked. New ones go last, since `rollout` perturbs those above.
    shrine_without_set: int  # added to a shrine's cost, while the team is short of its treasure's cards
    small_team: int  # added to a factor of 1 on the risk for two players, and taken off for four
    tasks_over_walk: int  # factor on a route's lead in tasks. If that beats the pulls, the search ends
    passengers: int  # how many other pawns the active player's lift may take along, if they gain by it
    sandbags_wait: int  # if above 0, they wait for a card that could sink the tile; or else precede the first


FIRST_RELEASE_WORDS = words_before(Weights, "shrine_without_set")
