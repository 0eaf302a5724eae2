"""Drawing cards and rolling marbles, and what a marble does to the pawns in its way.

A marble rolls over the spaces of a lane in order, with a chance of hitting each standing pawn. At the fork
at the lane's end it takes another lane at random, until it reaches the sea or stops after a hit.
"""

from islandsim.simulator.compiler.jit import inlined, kernel
from islandsim.simulator.core.bits import only
from islandsim.simulator.core.streams import Stream, pick_by_count, pick_member, roll
from islandsim.simulator.fireball_island import events as e
from islandsim.simulator.fireball_island import pieces as p
from islandsim.simulator.fireball_island import state as s
from islandsim.simulator.fireball_island.context import GameContext, ask, log_event, take_heart, use_souvenir
from islandsim.simulator.fireball_island.rules import is_unstable
from islandsim.simulator.fireball_island.scoring import token_count


@kernel
def draw_souvenir(game: GameContext, seat: int) -> None:
    """Deal a seat a souvenir, if any is left. An empty deck is first refilled from the discards."""
    hidden, view = game.hidden, game.public
    if not hidden.souvenir_deck:
        hidden.souvenir_deck, view.souvenir_discard = view.souvenir_discard, 0
    if hidden.souvenir_deck:
        card = pick_member(hidden.souvenir_rng, hidden.souvenir_deck)
        hidden.souvenir_deck &= ~only(card)
        hidden.souvenirs[seat] |= only(card)
        view.souvenir_count[seat] += 1
        log_event(game, e.SOUVENIR_DRAWN, seat, card)


@kernel
def draw_action_card(game: GameContext, seat: int) -> None:
    """Deal a seat an action card. An empty deck is refilled from the discards, which are never empty then."""
    hidden = game.hidden
    if not hidden.action_deck:
        hidden.action_deck, game.public.action_discard = game.public.action_discard, 0
    card = pick_member(hidden.action_rng, hidden.action_deck)
    hidden.action_deck &= ~only(card)
    hidden.hand[seat] |= only(card)


@inlined
def happens(rng: Stream, chance: int) -> bool:
    """Roll for an event that has this chance, out of CERTAIN."""
    return roll(rng, p.CERTAIN) < chance


@kernel
def take_fork(game: GameContext, fork: int) -> int:
    """Roll for the lane that a marble takes at a fork, by the odds of the fork's facing. It may be SEA."""
    facing = game.public.facing[fork]
    branch = pick_by_count(game.hidden.marble_rng, game.rules.branch_odds[fork, facing], p.CERTAIN)
    return game.rules.branch_lane[fork, facing, branch]


@kernel
def _knock_down(game: GameContext, seat: int, lane: int, index: int) -> None:
    """Roll for where a pawn lands that was hit on the lane's space number `index`."""
    rules, view, rng = game.rules, game.public, game.hidden.marble_rng
    space = view.space[seat]
    fall = pick_by_count(rng, rules.fall_odds[1 if is_unstable(rules, space) else 0], p.CERTAIN)
    if fall == p.IN_RIVER and rules.river_end[space] == p.NOTHING:
        fall = p.BESIDE_PATH
    view.posture[seat] = fall
    view.fell_to[seat] = space
    if fall == p.ACROSS:
        view.fell_to[seat] = rules.neighbour[space, roll(rng, rules.degree[space])]
    elif fall == p.IN_RIVER:
        view.fell_to[seat] = rules.river_end[space]
    elif fall == p.BESIDE_PATH:
        swept_to = index + roll(rng, rules.carry + 1)
        view.fell_to[seat] = rules.lane_space[lane, min(swept_to, rules.lane_length[lane] - 1)]
    if fall != p.IN_PLACE and fall != p.ACROSS:
        s.place_pawn(view, seat, p.OFF_THE_PATH)
    game.row.knocked_down[seat] += 1
    game.row.falls[space] += 1
    log_event(game, e.KNOCKED_DOWN, seat, fall)


@kernel
def _lose_token(game: GameContext, victim: int) -> None:
    """Have the victim give up a token: to the active player or, if that is the victim, to the Maw."""
    view = game.public
    if not token_count(view, victim):
        return
    for colour in range(p.COLOUR_COUNT):
        if view.tokens[victim, colour]:
            s.offer(view, colour)
    colour = ask(game, victim, s.GIVE_UP, 0)
    view.tokens[victim, colour] -= 1
    if victim == view.active:
        view.maw[colour] += 1
        log_event(game, e.TOKEN_DROPPED, victim, colour)
    else:
        view.tokens[view.active, colour] += 1
        log_event(game, e.TOKEN_STOLEN, victim, colour)


@kernel
def _steal_from(game: GameContext, victim: int) -> None:
    """Take a fallen rival's Heart or else a token, and more with a souvenir. The rival draws a souvenir."""
    view = game.public
    game.row.knocked_others[view.active] += 1
    if view.heart_holder == victim:
        take_heart(game)
    else:
        _lose_token(game, victim)
    if token_count(view, victim):
        view.question.detail = victim
        for _ in range(use_souvenir(game, view.active, p.EXTRA_THEFT)):
            _lose_token(game, victim)
    draw_souvenir(game, victim)


@kernel
def _hit_pawn(game: GameContext, seat: int, lane: int, index: int) -> None:
    """Knock a pawn down and take a treasure from it, unless its player uses a shield."""
    if use_souvenir(game, seat, p.SHIELD):
        return
    _knock_down(game, seat, lane, index)
    if seat != game.public.active:
        _steal_from(game, seat)
    elif game.public.heart_holder == seat:
        game.public.heart_holder = p.NOBODY
        log_event(game, e.HEART_DROPPED, seat, 0)
    else:
        _lose_token(game, seat)


@kernel
def roll_marble(game: GameContext, lane: int) -> None:
    """Roll one of the active player's marbles from the top of a lane to the end of its run."""
    rules, view, rng = game.rules, game.public, game.hidden.marble_rng
    while lane != p.SEA:
        log_event(game, e.LANE_ENTERED, view.active, lane)
        for index in range(rules.lane_length[lane]):
            space = rules.lane_space[lane, index]
            seat = view.occupant[space]
            is_in_the_way = seat != p.NOBODY and view.posture[seat] == p.STANDING
            if is_in_the_way and happens(rng, rules.hit_chance[space]):
                _hit_pawn(game, seat, lane, index)
                if happens(rng, rules.marble_stops):
                    return
        lane = take_fork(game, rules.lane_fork[lane])
