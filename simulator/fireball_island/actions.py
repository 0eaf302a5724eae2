"""The actions on the cards. Each may be declined."""

from islandsim.simulator.bits import has, only
from islandsim.simulator.fireball_island import chronicle as c
from islandsim.simulator.fireball_island import pieces as p
from islandsim.simulator.fireball_island import state as s
from islandsim.simulator.fireball_island.marbles import roll_marble, take_fork
from islandsim.simulator.fireball_island.play import (
    Play,
    agrees,
    ask,
    draw_souvenir,
    happens,
    note,
    offer,
    setting,
)
from islandsim.simulator.fireball_island.rules import Rules
from islandsim.simulator.jit import inlined, kernel


@inlined
def can_aim(rules: Rules, fork: int, branch: int) -> bool:
    return rules.branch_lane[fork, 0, branch] != p.SEA and rules.branch_odds[fork, 0, branch] > 0


@kernel
def _launch_ember(play: Play) -> None:
    rules, view = play.rules, play.public
    offer(view, s.DECLINE)
    for ember in range(rules.embers):
        fork = p.FIRST_EMBER + ember
        for branch in range(rules.branches[fork, 0]):
            if can_aim(rules, fork, branch) and not has(view.embers_rolled, ember):
                offer(view, setting(fork, rules.branch_lane[fork, 0, branch]))
    aim = ask(play, view.active, s.AIM_EMBER, 0)
    if aim != s.DECLINE:
        fork, lane = divmod(aim, p.SETTINGS_PER_FORK)
        view.embers_rolled |= only(fork - p.FIRST_EMBER)
        note(play, c.EMBER_LAUNCHED, view.active, aim)
        roll_marble(
            play, lane if happens(play.secrets.marbles, rules.ember_accuracy) else take_fork(play, fork)
        )


@kernel
def _turn_one_of(play: Play, first_fork: int, forks: int, notches: int) -> None:
    view = play.public
    offer(view, s.DECLINE)
    for fork in range(first_fork, first_fork + forks):
        for facing in range(play.rules.facings[fork]):
            apart = abs(facing - view.facing[fork])
            if 0 < min(apart, play.rules.facings[fork] - apart) <= notches:
                offer(view, setting(fork, facing))
    turn = ask(play, view.active, s.TURN_PIECE, 0)
    if turn != s.DECLINE:
        fork, facing = divmod(turn, p.SETTINGS_PER_FORK)
        view.facing[fork] = facing
        note(play, c.PIECE_TURNED, view.active, turn)


@kernel
def turn_trees(play: Play, count: int) -> None:
    for _ in range(count):
        _turn_one_of(play, p.FIRST_TREE, play.rules.trees, p.MAX_FACINGS)


@kernel
def _cataclysm(play: Play) -> None:
    """The card counts on the Tracker even if declined, and a new fireball waits for the next one."""
    view = play.public
    if agrees(play, s.DO_ACTION, p.CATACLYSM):
        while view.scar:
            view.scar -= 1
            view.fireballs_rolled += 1
            note(play, c.FIREBALL_LAUNCHED, view.active, 0)
            roll_marble(play, take_fork(play, p.VUL_KAR))
    view.cataclysms += 1
    if view.tracker and view.cataclysms % play.rules.cataclysms_per_fireball == 0:
        view.tracker -= 1
        view.scar += 1
        note(play, c.FIREBALL_ADDED, view.active, view.scar + view.fireballs_rolled)


@kernel
def take_action(play: Play, card: int) -> None:
    action, amount = play.rules.card_action[card], play.rules.card_amount[card]
    if action == p.CATACLYSM:
        _cataclysm(play)
    elif action == p.TURN_VUL_KAR:
        _turn_one_of(play, p.VUL_KAR, 1, amount)
    elif action == p.TURN_TREE:
        turn_trees(play, amount)
    elif action == p.LAUNCH_EMBER:
        for _ in range(amount):
            _launch_ember(play)
    elif action == p.DRAW_SOUVENIR and agrees(play, s.DO_ACTION, action):
        for _ in range(amount):
            draw_souvenir(play, play.public.active)
