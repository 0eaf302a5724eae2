"""Find the plan with the best chance of winning, by rollouts on guesses at the hidden cards.

A *rollout* makes a plan in a copy of the game, has `balanced` play on for a few turns, and gives the chance
of winning from there. Every plan meets the same guesses and the same luck. The rollouts are spent by
successive halving: after each round, the worse half of the plans is dropped.
"""

from islandsim.policies.fireball_island import balanced
from islandsim.policies.fireball_island.master import network
from islandsim.policies.fireball_island.master.plans import Plan, Plans, goes_on, next_event
from islandsim.policies.fireball_island.tactics import goals
from islandsim.simulator.compiler.intrinsics import copy_record
from islandsim.simulator.compiler.jit import inlined, kernel
from islandsim.simulator.compiler.records import Array, Record, array, shortened
from islandsim.simulator.core.bits import has, size
from islandsim.simulator.core.policy import ARRAY_DTYPE
from islandsim.simulator.fireball_island import events as e
from islandsim.simulator.fireball_island import pieces as p
from islandsim.simulator.fireball_island.chance import Chance, deal_missing_cards, roll_outcome, start_chance
from islandsim.simulator.fireball_island.effects import apply
from islandsim.simulator.fireball_island.movegen import list_moves
from islandsim.simulator.fireball_island.routes import clear_routes, generate_routes
from islandsim.simulator.fireball_island.rules import Rules
from islandsim.simulator.fireball_island.scoring import winners
from islandsim.simulator.fireball_island.state import Hands, View, state_of

ROUTE_NODES = 512  # in a rollout's view: ample for any usual board, and small enough for a policy's memory


class Weights(balanced.Weights):
    """`balanced`'s weights, by which plans are proposed and rollouts are played, and those of the search."""

    card_plans: int  # how many plans are tried for the choice of a card or a route
    card_rollouts: int  # how many rollouts each gets in the first round
    other_plans: int  # the same for every other question
    other_rollouts: int
    horizon: int  # how many turns a rollout plays after the one in progress
    network: Array = array(*network.SHAPE, of=ARRAY_DTYPE)


class Rollout(Record):
    """The game in which rollouts are played."""

    hands: Hands
    chance: Chance
    tactics: goals.Memory  # shared by the seats, since a policy keeps nothing from one turn to the next
    scratch: network.Scratch
    public: View = shortened(View.dtype, {p.MAX_ROUTE_NODES: ROUTE_NODES})  # type: ignore[assignment]


@inlined
def fits_in_rollout(view: View) -> bool:
    """Whether a rollout's view has room for this view's routes."""
    return view.routes.node_count + p.MAX_NEIGHBOURS < ROUTE_NODES


@kernel
def _guess(rules: Rules, view: View, key: int, number: int, rollout: Rollout) -> None:
    """Copy the game, with the other players' cards dealt afresh. `key` and `number` decide all the luck."""
    copy, hands = rollout.public, rollout.hands
    copy_record(state_of(view), state_of(copy))
    for seat in range(p.MAX_PLAYERS):
        is_own = seat == view.question.seat
        hands.cards[seat] = view.question.hand if is_own else 0
        hands.souvenirs[seat] = view.question.souvenirs if is_own else 0
    start_chance(rollout.chance, key, number)
    deal_missing_cards(rules, copy, hands, rollout.chance)
    if view.routes.length:
        generate_routes(rules, copy, view.routes.length)  # the same tree, so that a plan's node is the same
    else:
        clear_routes(copy.routes)
    rollout.tactics.turn_number = 0


@kernel
def play_on(rules: Rules, w: balanced.Weights, last_turn: int, rollout: Rollout) -> None:
    """Have `balanced` play every seat, until the turn with this number, or the game, is over."""
    view, hands = rollout.public, rollout.hands
    while view.awaits != e.GAME_OVER and view.turn_number <= last_turn:
        if e.is_chance(view.awaits):
            event = roll_outcome(rules, view, hands, rollout.chance)
        else:
            list_moves(rules, view, hands)
            has_choice = view.question.option_count > 1 or view.awaits == e.CARD
            index = balanced.choose(rules, view, w, rollout.tactics, rollout.chance.deal) if has_choice else 0
            event = view.question.option[index]
        apply(rules, view, hands, event)


@kernel
def _roll_out(rules: Rules, w: Weights, plan: Plan, seat: int, rollout: Rollout) -> int:
    """Make a plan in the guessed game and play on. Returns the seat's chance of winning, out of SURE_WIN."""
    view, last_turn = rollout.public, rollout.public.turn_number + w.horizon
    is_card = view.awaits == e.CARD
    apply(rules, view, rollout.hands, plan.option)
    while is_card and goes_on(view, plan):
        apply(rules, view, rollout.hands, next_event(rules, view, plan))
    play_on(rules, w, last_turn, rollout)
    if view.awaits != e.GAME_OVER:
        return network.win_chance(rules, view, rollout.hands, seat, w.network, rollout.scratch)
    won = winners(rules, view)
    return network.SURE_WIN // size(won) if has(won, seat) else 0


@inlined
def _sort(plans: Plans) -> None:
    """Order the plans by their values, from the highest, keeping the order of equals."""
    spare = plans.plan[len(plans.plan) - 1]
    for start in range(1, plans.count):
        copy_record(plans.plan[start], spare)
        index = start
        while index and plans.plan[index - 1].value < spare.value:
            copy_record(plans.plan[index - 1], plans.plan[index])
            index -= 1
        copy_record(spare, plans.plan[index])


@kernel
def search(rules: Rules, view: View, w: Weights, plans: Plans, each: int, key: int, rollout: Rollout) -> None:
    """Reduce `plans` to the best one. In the first round, each plan gets `each` rollouts."""
    for index in range(plans.count):
        plans.plan[index].value = 0
    first = 0
    while plans.count > 1:
        for index in range(plans.count):
            plan = plans.plan[index]
            for number in range(first, first + each):
                _guess(rules, view, key, number, rollout)
                plan.value += _roll_out(rules, w, plan, view.question.seat, rollout)
        _sort(plans)
        plans.count = (plans.count + 1) // 2
        first += each
        each *= 2
