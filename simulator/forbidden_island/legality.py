"""Test whether a move is legal.

A move is a stem and, for most kinds, a set of tiles (see `events`). `is_available` says whether a stem may
be played now, and `legal_tiles` says which tiles may go with it. `is_legal` and `movegen` are both built on
these two, so they agree.
"""

from islandsim.simulator.compiler.jit import inlined, kernel
from islandsim.simulator.core.bits import bit, first, first_n, has, members, set_of, size
from islandsim.simulator.forbidden_island import events as e
from islandsim.simulator.forbidden_island import pieces as p
from islandsim.simulator.forbidden_island import reach
from islandsim.simulator.forbidden_island.rules import Rules
from islandsim.simulator.forbidden_island.state import State
from islandsim.simulator.forbidden_island.turn import flood_draws, must_discard, treasures_needed

_DRAWS = set_of((p.TREASURE_DRAW, p.FLOOD_DRAW, p.PEEKING))
_KINDS_WITH_ONE_TILE = set_of((e.MOVE, e.CARRY, e.FLY, e.NAVIGATE, e.SWIM, e.LIFT))


@inlined
def awaits_draw(state: State) -> bool:
    """Whether a card is about to be drawn or looked at. The players may pass, to let that happen."""
    return has(_DRAWS, state.awaits) == 1


@inlined
def can_only_pass(rules: Rules, state: State) -> bool:
    """Whether the state awaits a draw, and nobody can play a special card before it."""
    specials = state.held[p.HELICOPTER] + state.held[p.SANDBAGS] + (state.own_cards & rules.playable_cards)
    return awaits_draw(state) and (specials == 0 or state.awaits == p.PEEKING)


@inlined
def _is_ready_to_escape(rules: Rules, state: State) -> bool:
    """Whether enough treasures are captured, and every pawn is on Fool's Landing."""
    everyone = first_n(state.players)
    return not treasures_needed(rules, state) and reach.pawns_on(state, state.landing) == everyone


@inlined
def giveable_cards(rules: Rules) -> int:
    """The set of the kinds of card that can change hands: treasure cards, and wild ones."""
    return p.ALL_TREASURES | rules.wild_cards


@kernel
def _can_hand_over(rules: Rules, state: State, giver: int, gift: int) -> bool:
    """Whether the other player is in the active one's range, and `giver` has the cards of a GIVE or TAKE."""
    traits, other = reach.active_traits(rules, state), e.seat_of(gift)
    if other == state.active or not has(traits.give_reach[state.pawn[state.active]], state.pawn[other]):
        return False
    if e.detail_of(gift) >= p.CARD_KINDS:
        return False
    total = 0
    for card in members(first_n(p.CARD_KINDS) if e.has_several_cards(gift) else bit(e.detail_of(gift))):
        count = e.cards_in_gift(gift, card)
        if count > (state.hand[giver, card] if has(giveable_cards(rules), card) else 0):
            return False
        total += count
    return total <= traits.cards_per_gift


@inlined
def _can_capture(state: State, treasure: int) -> bool:
    """A player captures an uncaptured treasure on one of its two tiles, with enough of its cards."""
    if treasure >= p.TREASURE_COUNT or has(state.captured, treasure):
        return False
    on_shrine = has(state.shrines[treasure], state.pawn[state.active]) == 1
    return on_shrine and state.hand[state.active, treasure] >= state.set_size[state.active]


@kernel
def _can_carry(rules: Rules, state: State, passengers: int) -> bool:
    """A role carries as many of the other pawns on its tile as its traits allow."""
    others = reach.pawns_on(state, state.pawn[state.active]) & ~bit(state.active)
    return 1 <= size(passengers) <= reach.active_traits(rules, state).carries and passengers & ~others == 0


@inlined
def _can_take_action(rules: Rules, state: State, move: int) -> bool:
    """Whether the active player may take this action, whatever its tiles."""
    kind, seat = e.kind_of(move), e.seat_of(move)
    if kind == e.MOVE or kind == e.SHORE or kind == e.END:
        return True
    if kind == e.GIVE:
        return _can_hand_over(rules, state, state.active, move)
    if kind == e.FLY:
        return reach.can_fly(rules, state)
    if kind == e.CAPTURE:
        return _can_capture(state, e.detail_of(move))
    if kind == e.NAVIGATE:
        return reach.active_traits(rules, state).moves_others > 0 and seat != state.active
    if kind == e.TAKE:
        return reach.active_traits(rules, state).takes_cards != 0 and _can_hand_over(rules, state, seat, move)
    return _can_carry(rules, state, e.detail_of(move))


@inlined
def _can_lift(rules: Rules, state: State, passengers: int, most: int) -> bool:
    """A lift takes up to `most` pawns that share a tile. A rescue takes all those where one drowns."""
    together = reach.pawns_on(state, state.pawn[first(passengers)])
    if state.awaits == p.RESCUE:
        return passengers == together and passengers & reach.drowning_seats(rules, state) != 0
    return passengers & ~together == 0 and size(passengers) <= most


@inlined
def _has_effect(rules: Rules, state: State, card: int, seats: int) -> bool:
    """Whether a special card would do anything now, to this set of seats if it moves pawns."""
    effect = rules.effect[card]
    if effect == p.LIFT_PAWNS:
        return seats != 0 and _can_lift(rules, state, seats, rules.effect_size[card])
    if effect == p.SWAP_PAWNS:
        return size(seats) == 2 and seats & ~reach.pawns_on(state, state.pawn[first(seats)]) != 0
    if effect == p.LOWER_WATER:
        return state.water_level > 1
    if effect == p.SKIP_FLOODS:
        return state.phase == p.FLOOD_DRAW or flood_draws(rules, state) > 0
    if effect == p.EXTRA_ACTIONS:
        return state.phase == p.ACTIONS
    return effect == p.SHORE_UP or effect == p.RAISE_TILE


@kernel
def _can_play_special(rules: Rules, state: State, move: int) -> bool:
    """Whether this special card may be played, whatever its tiles.

    Any holder may play a special card before an action or a draw. While a discard is due, only the player
    who must discard may. While a pawn has yet to swim nobody may, except to lift it in a rescue.
    """
    kind, holder, card = e.kind_of(move), e.seat_of(move), e.card_played(move)
    if card >= rules.card_kinds or not state.hand[holder, card] or e.detail_of(move) >> state.players:
        return False
    if state.awaits == p.DISCARDING:
        if not has(must_discard(rules, state), holder):
            return False
    elif state.awaits != state.phase and not (state.awaits == p.RESCUE and kind == e.LIFT):
        return False
    if kind == e.ESCAPE:
        return _is_ready_to_escape(rules, state)
    return _has_effect(rules, state, card, e.detail_of(move))


@inlined
def is_available(rules: Rules, state: State, move: int) -> bool:
    """Whether the move's stem may be played now. Its tiles are not looked at."""
    kind, seat, detail = e.kind_of(move), e.seat_of(move), e.detail_of(move)
    if seat >= state.players:
        return False
    if e.is_action(move):
        return state.awaits == p.ACTIONS and _can_take_action(rules, state, move)
    if kind == e.PASS:
        return move == e.PASS and awaits_draw(state)
    if kind == e.SWIM:
        return state.awaits == p.SWIMMING and has(state.swimmers, seat) == 1
    if kind == e.DISCARD:
        is_due = state.awaits == p.DISCARDING and has(must_discard(rules, state), seat) == 1
        return is_due and detail < p.CARD_KINDS and state.hand[seat, detail] > 0
    return e.plays_card(move) and _can_play_special(rules, state, move)


@inlined
def most_tiles(rules: Rules, state: State, move: int) -> int:
    """The most tiles that may go with an available stem. Unless that is 0, it needs at least one."""
    kind = e.kind_of(move)
    if kind == e.SHORE:
        return reach.active_traits(rules, state).shore_tiles
    if kind != e.SANDBAG and kind != e.PLAY:
        return has(_KINDS_WITH_ONE_TILE, kind)
    effect = rules.effect[e.card_played(move)]
    if effect == p.SHORE_UP or effect == p.RAISE_TILE:
        return rules.effect_size[e.card_played(move)]
    return 1 if effect == p.LIFT_PAWNS else 0


@inlined
def legal_tiles(rules: Rules, state: State, move: int) -> int:
    """The set of tiles that may go with the stem of `move`, which must be available and must take tiles."""
    kind = e.kind_of(move)
    here = state.pawn[state.active]
    if kind == e.MOVE or kind == e.CARRY:
        return reach.move_reach(rules, state, reach.active_traits(rules, state), here)
    if kind == e.SHORE:
        return reach.active_traits(rules, state).shore_reach[here] & state.flooded
    if kind == e.FLY:
        return state.land & ~bit(here)
    if kind == e.NAVIGATE:
        return reach.navigated_reach(rules, state, e.seat_of(move))
    if kind == e.SWIM:
        return reach.swim_reach(rules, state, e.seat_of(move))
    effect = rules.effect[e.card_played(move)]
    if effect == p.LIFT_PAWNS:
        return state.land & ~bit(state.pawn[first(e.detail_of(move))])
    return state.flooded if effect == p.SHORE_UP else rules.island & ~state.land


@inlined
def is_legal(rules: Rules, state: State, move: int) -> bool:
    """Whether `move`, which may be any integer at all, can be made now."""
    if not is_available(rules, state, move):
        return False
    tiles, most = e.tiles_of(move), most_tiles(rules, state, move)
    if not most:
        is_gift = e.kind_of(move) == e.GIVE or e.kind_of(move) == e.TAKE
        return tiles == 0 or (is_gift and 0 < tiles <= first_n(p.MAX_TILES))
    return 1 <= size(tiles) <= most and tiles & ~legal_tiles(rules, state, move) == 0
