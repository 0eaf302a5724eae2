"""Choose the targets of a move by making each candidate on a copy of the position, and evaluating that whole.

This is slower than the updates in evaluate.py, but it suits any move. Planner uses it for what the printed
game lacks: a designer's own cards, and moves that name several tiles or cards. It leaves the evaluator's
context at the last position that it tried.
"""

from islandsim.policies.arithmetic import NO_VALUE
from islandsim.policies.forbidden_island.planner import evaluate as ev
from islandsim.policies.forbidden_island.planner.evaluate import Choice
from islandsim.policies.forbidden_island.planner.memory import Memory
from islandsim.policies.forbidden_island.value.context import stage_of, update_context
from islandsim.policies.forbidden_island.value.network import Network
from islandsim.simulator.compiler.intrinsics import copy_record
from islandsim.simulator.compiler.jit import inlined, kernel
from islandsim.simulator.core.bits import bit, first_n, members, size
from islandsim.simulator.forbidden_island import events as e
from islandsim.simulator.forbidden_island import pieces as p
from islandsim.simulator.forbidden_island.effects import make_move
from islandsim.simulator.forbidden_island.legality import giveable_cards, is_legal
from islandsim.simulator.forbidden_island.rules import Rules
from islandsim.simulator.forbidden_island.state import State
from islandsim.simulator.forbidden_island.turn import update_phase


@inlined
def better(one: Choice, other: Choice) -> Choice:
    """The choice with the higher value, or the first if they tie."""
    return other if other[0] > one[0] else one


@kernel
def is_allowed(rules: Rules, state: State, move: int) -> bool:
    """`is_legal`, compiled once for the callers that seldom need it."""
    return is_legal(rules, state, move)


@kernel
def try_move(rules: Rules, state: State, net: Network, memory: Memory, move: int) -> Choice:
    """The move with the value of the position after it, which is NO_VALUE if it is illegal or times out."""
    if not is_allowed(rules, state, move):
        return NO_VALUE, move
    trial = memory.trial
    copy_record(state, trial)
    make_move(rules, trial, move)
    update_phase(rules, trial)
    if trial.awaits == p.GAME_OVER:
        return NO_VALUE, move
    update_context(rules, trial, memory.evaluator.context, stage_of(rules, trial))
    return ev.evaluate_position(rules, trial, net, memory.evaluator), move


@kernel
def with_more_tiles(rules: Rules, state: State, net: Network, memory: Memory, choice: Choice) -> Choice:
    """Add tiles to the play of a card that shores up or raises them, the best first, up to its size."""
    card = e.card_played(choice[1])
    tiles = state.flooded if rules.effect[card] == p.SHORE_UP else rules.island & ~state.land
    while size(e.tiles_of(choice[1])) < min(rules.effect_size[card], size(tiles)):
        best = NO_VALUE - 1, choice[1]
        for tile in members(tiles & ~e.tiles_of(choice[1])):
            best = better(best, try_move(rules, state, net, memory, e.on_tile(choice[1], tile)))
        choice = best
    return choice


@kernel
def with_more_cards(rules: Rules, state: State, net: Network, memory: Memory, gift: int) -> int:
    """Add cards to a GIVE or a TAKE, for as long as the role may and one raises the value."""
    best = try_move(rules, state, net, memory, gift)
    while True:
        gift = best[1]
        for card in members(giveable_cards(rules)):
            larger = try_move(rules, state, net, memory, e.with_card(gift, card))
            best = best if memory.trial.overfull else better(best, larger)
        if best[1] == gift:
            return gift


@kernel
def best_play(rules: Rules, state: State, net: Network, memory: Memory, holder: int, card: int) -> Choice:
    """The best way to play a card that does not lift. Its value is NO_VALUE if there is none."""
    effect, stem = rules.effect[card], e.play(card, holder, 0)
    best = NO_VALUE, stem
    if effect == p.SHORE_UP or effect == p.RAISE_TILE:
        return with_more_tiles(rules, state, net, memory, best)
    if effect == p.SWAP_PAWNS:
        for one in range(state.players):
            for other in members(first_n(one)):
                swap = e.with_seats(stem, bit(one) | bit(other))
                best = better(best, try_move(rules, state, net, memory, swap))
        return best
    value = try_move(rules, state, net, memory, stem)[0]
    is_extra_actions = effect == p.EXTRA_ACTIONS and value != NO_VALUE  # the network does not see actions
    return value + (ev.ACTION_VALUE * rules.effect_size[card] if is_extra_actions else 0), stem
