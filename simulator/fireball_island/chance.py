"""A marble's run down the lanes, and what it does to the pawns on its way."""

from islandsim.simulator.compiler.jit import inlined, kernel
from islandsim.simulator.core.bits import only
from islandsim.simulator.core.streams import Stream, pick_by_count, pick_member, roll
from islandsim.simulator.fireball_island import events as c
from islandsim.simulator.fireball_island import pieces as p
from islandsim.simulator.fireball_island import state as s
from islandsim.simulator.fireball_island.context import (
    Play,
    ask,
    is_unstable,
    note,
    offer,
    place_pawn,
    take_heart,
    use_souvenir,
)


@kernel
def draw_souvenir(play: Play, seat: int) -> None:
    secrets, view = play.secrets, play.public
    if not secrets.souvenir_deck:
        secrets.souvenir_deck, view.souvenir_discard = view.souvenir_discard, 0
    if secrets.souvenir_deck:
        card = pick_member(secrets.souvenir_draws, secrets.souvenir_deck)
        secrets.souvenir_deck &= ~only(card)
        secrets.souvenirs[seat] |= only(card)
        view.souvenir_count[seat] += 1
        note(play, c.SOUVENIR_DRAWN, seat, card)


@kernel
def draw_action_card(play: Play, seat: int) -> None:
    """There is always one: the card just played, if no other."""
    secrets = play.secrets
    if not secrets.action_deck:
        secrets.action_deck, play.public.action_discard = play.public.action_discard, 0
    card = pick_member(secrets.actions, secrets.action_deck)
    secrets.action_deck &= ~only(card)
    secrets.hand[seat] |= only(card)


@inlined
def happens(stream: Stream, chance: int) -> bool:
    return roll(stream, p.CERTAIN) < chance


@kernel
def take_fork(play: Play, fork: int) -> int:
    facing = play.public.facing[fork]
    branch = pick_by_count(play.secrets.marbles, play.rules.branch_odds[fork, facing], p.CERTAIN)
    return play.rules.branch_lane[fork, facing, branch]


@kernel
def _fall(play: Play, seat: int, lane: int, index: int) -> None:
    """Lay a pawn down. Where no river runs, one that would fall in lands beside the path."""
    rules, view, stream, space = play.rules, play.public, play.secrets.marbles, play.public.space[seat]
    fall = pick_by_count(stream, rules.falls[1 if is_unstable(rules, space) else 0], p.CERTAIN)
    if fall == p.IN_RIVER and rules.river_end[space] == p.NOTHING:
        fall = p.BESIDE_PATH
    view.posture[seat], view.fell_to[seat] = fall, space
    if fall == p.ACROSS:
        view.fell_to[seat] = rules.neighbour[space, roll(stream, rules.degree[space])]
    elif fall == p.IN_RIVER:
        view.fell_to[seat] = rules.river_end[space]
    elif fall == p.BESIDE_PATH:
        swept = index + roll(stream, rules.carry + 1)
        view.fell_to[seat] = rules.lane_space[lane, min(swept, rules.lane_length[lane] - 1)]
    if fall > p.ACROSS:
        place_pawn(view, seat, p.OFF_THE_PATH)
    play.row.knocked_down[seat] += 1
    play.row.falls[space] += 1
    note(play, c.KNOCKED_DOWN, seat, fall)


@kernel
def _has_token(view: s.View, seat: int) -> bool:
    tokens = 0
    for colour in range(p.COLOUR_COUNT):
        tokens += view.tokens[seat, colour]
    return tokens > 0


@kernel
def _lose_token(play: Play, victim: int) -> None:
    """The victim chooses which. It goes to the active player, or, if that is the victim, to the Maw."""
    view = play.public
    if not _has_token(view, victim):
        return
    for colour in range(p.COLOUR_COUNT):
        if view.tokens[victim, colour]:
            offer(view, colour)
    colour = ask(play, victim, s.GIVE_UP, 0)
    view.tokens[victim, colour] -= 1
    if victim == view.active:
        view.maw[colour] += 1
        note(play, c.TOKEN_DROPPED, victim, colour)
    else:
        view.tokens[view.active, colour] += 1
        note(play, c.TOKEN_STOLEN, victim, colour)


@kernel
def _rob(play: Play, victim: int) -> None:
    view = play.public
    play.row.knocked_others[view.active] += 1
    if view.heart_holder == victim:
        take_heart(play)
    else:
        _lose_token(play, victim)
    if _has_token(view, victim):
        view.question.detail = victim
        for _ in range(use_souvenir(play, view.active, p.EXTRA_THEFT)):
            _lose_token(play, victim)
    draw_souvenir(play, victim)


@kernel
def _strike(play: Play, seat: int, lane: int, index: int) -> None:
    if use_souvenir(play, seat, p.SHIELD):
        return
    _fall(play, seat, lane, index)
    if seat != play.public.active:
        _rob(play, seat)
    elif play.public.heart_holder == seat:
        play.public.heart_holder = p.NOBODY
        note(play, c.HEART_DROPPED, seat, 0)
    else:
        _lose_token(play, seat)


@kernel
def roll_marble(play: Play, lane: int) -> None:
    rules, view, stream = play.rules, play.public, play.secrets.marbles
    while lane != p.SEA:
        note(play, c.LANE_ENTERED, view.active, lane)
        for index in range(rules.lane_length[lane]):
            space = rules.lane_space[lane, index]
            seat = view.occupant[space]
            if (
                seat != p.NOBODY
                and view.posture[seat] == p.STANDING
                and happens(stream, rules.knock_down[space])
            ):
                _strike(play, seat, lane, index)
                if happens(stream, rules.marble_stops):
                    return
        lane = take_fork(play, rules.lane_fork[lane])
