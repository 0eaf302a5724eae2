"""Rolling a marble, and what it does to the pawns in its way.

A marble rolls over the spaces of a lane in order, with a chance of hitting each standing pawn. At the fork
at the lane's end it takes another lane at random, until it reaches the sea or stops after a hit. A pawn that
is hit falls, gives up a treasure and draws a souvenir, unless its player uses a shield.
"""

from islandsim.simulator.compiler.jit import inlined, kernel
from islandsim.simulator.core.bits import bit
from islandsim.simulator.fireball_island import events as e
from islandsim.simulator.fireball_island import pieces as p
from islandsim.simulator.fireball_island import state as s
from islandsim.simulator.fireball_island.actions import await_souvenir_draw, next_action
from islandsim.simulator.fireball_island.rules import Rules
from islandsim.simulator.fireball_island.state import Hands, State


@kernel
def end_marble(rules: Rules, state: State, hands: Hands) -> None:
    """With no marble rolling, launch the next fireball of a cataclysm, or else go on to the next action."""
    turn = state.turn
    turn.aim = turn.lane = p.NOTHING
    turn.victim = p.NOBODY
    if turn.fireballs_to_launch:
        turn.fireballs_to_launch -= 1
        turn.fork = p.VUL_KAR
        state.awaits = e.LANE
    else:
        next_action(rules, state, hands)


@inlined
def launch_fireballs(rules: Rules, state: State, hands: Hands) -> None:
    """Send every fireball in the Scar through Vul-Kar, one by one."""
    state.turn.fireballs_to_launch = state.scar
    end_marble(rules, state, hands)


@inlined
def launch_ember(rules: Rules, state: State, option: int) -> None:
    """Launch an ember at a lane. Whether it flies off the island is settled first: then it fells nobody."""
    turn = state.turn
    turn.fork, turn.aim = divmod(option, p.OPTIONS_PER_FORK)
    turn.embers_launched |= bit(turn.fork - p.FIRST_EMBER)
    state.awaits = e.FLY_OFF if rules.ember_flies_off else e.LANE


@kernel
def roll_on(rules: Rules, state: State, hands: Hands) -> None:
    """Roll the marble on down its lane, to the next pawn that it can hit, or else to the lane's end."""
    turn = state.turn
    for index in range(turn.lane_index + 1, rules.lane_length[turn.lane]):
        space = rules.lane_space[turn.lane, index]
        pawn = state.occupant[space]
        if pawn != p.NOBODY and state.posture[pawn] == p.STANDING and rules.hit_chance[space]:
            turn.lane_index = index
            turn.victim = pawn
            state.awaits = e.HIT
            return
    turn.victim = p.NOBODY
    turn.fork = rules.lane_fork[turn.lane]
    if rules.lanes_from[turn.fork, state.facing[turn.fork]] == bit(p.SEA):
        end_marble(rules, state, hands)
    else:
        state.awaits = e.LANE


@inlined
def enter_lane(rules: Rules, state: State, hands: Hands, lane: int) -> None:
    """Send the marble into a lane, or into the sea."""
    if lane == p.SEA:
        end_marble(rules, state, hands)
        return
    state.turn.aim = state.turn.lane_index = p.NOTHING
    state.turn.lane = lane
    roll_on(rules, state, hands)


@inlined
def hit_pawn(rules: Rules, state: State, hands: Hands) -> None:
    """The marble hits its victim, who falls unless its player has a shield to use."""
    has_shield = s.souvenirs_with(rules, hands, s.seat_of(state, state.turn.victim), p.SHIELD)
    state.awaits = e.USE_SHIELD if has_shield else e.FALL


@inlined
def is_rival_victim(state: State) -> bool:
    """Whether the victim belongs to another player than the one who launched the marble."""
    return s.seat_of(state, state.turn.victim) != state.seat


@kernel
def console_victim(rules: Rules, state: State, hands: Hands) -> None:
    """Have the victim's player draw a souvenir. Then it is seen whether the marble stops."""
    if not await_souvenir_draw(rules, state, hands):
        state.awaits = e.MARBLE_STOP


@kernel
def collect_losses(rules: Rules, state: State, hands: Hands) -> None:
    """Have the victim give up the treasures that it owes, and let the launcher take more with souvenirs."""
    turn = state.turn
    has_treasure = s.treasures_of(state, turn.victim) != 0
    if turn.losses and has_treasure:
        state.awaits = e.GIVE_UP
        return
    turn.losses = 0
    if turn.lane == p.NOTHING:  # the loss was for an ember that flew off
        end_marble(rules, state, hands)
    elif (
        has_treasure and is_rival_victim(state) and s.souvenirs_with(rules, hands, state.seat, p.EXTRA_THEFT)
    ):
        state.awaits = e.USE_EXTRA_THEFT
    else:
        console_victim(rules, state, hands)


@inlined
def pay_for_lost_ember(rules: Rules, state: State, hands: Hands) -> None:
    """An ember has flown off the island, which costs the active pawn a treasure."""
    state.turn.aim = p.NOTHING
    state.turn.victim = state.active
    state.turn.losses = 1
    collect_losses(rules, state, hands)


@inlined
def give_up(rules: Rules, state: State, hands: Hands, treasure: int) -> None:
    """Pass one of the victim's treasures to the active pawn or, if they have one owner, to the Maw."""
    s.pass_treasure(state, treasure, state.turn.victim, state.active if is_rival_victim(state) else p.MAW)
    state.turn.losses -= 1
    collect_losses(rules, state, hands)


@kernel
def knock_down(rules: Rules, state: State, hands: Hands, fall: int) -> None:
    """Knock the victim down in one of the ways of FALLS. For two of them, chance also says where it lands."""
    victim = state.turn.victim
    state.posture[victim] = fall
    state.fell_to[victim] = state.space[victim]
    state.turn.losses = 1
    if fall != p.IN_PLACE and fall != p.ACROSS:
        s.place_pawn(state, victim, p.OFF_THE_PATH)
    if fall == p.ACROSS or fall == p.BESIDE_PATH:
        state.awaits = e.LANDING
    else:
        collect_losses(rules, state, hands)


@inlined
def landing_space(rules: Rules, state: State, index: int) -> int:
    """The space that an outcome of LANDING stands for."""
    victim = state.turn.victim
    if state.posture[victim] == p.ACROSS:
        return rules.neighbour[state.space[victim], index]
    return rules.lane_space[state.turn.lane, index]
