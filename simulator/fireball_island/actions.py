"""A card's actions, which follow its move, and the Cataclysm Tracker. `marbles` rolls what they launch."""

from islandsim.simulator.compiler.jit import inlined, kernel
from islandsim.simulator.core.bits import bit
from islandsim.simulator.fireball_island import events as e
from islandsim.simulator.fireball_island import pieces as p
from islandsim.simulator.fireball_island import state as s
from islandsim.simulator.fireball_island.rules import Rules
from islandsim.simulator.fireball_island.state import Hands, State
from islandsim.simulator.fireball_island.turn import await_card_draw


@inlined
def current_action(rules: Rules, state: State) -> int:
    """The one of ACTIONS that is in progress. Before the card's own actions, it is a souvenir's."""
    turn = state.turn
    return p.TURN_TREE if turn.action_index == p.NOTHING else rules.card_actions[turn.card, turn.action_index]


@inlined
def add_fireballs(state: State, count: int) -> None:
    """Move fireballs from the Tracker into the Scar, as far as there are any."""
    moved = min(count, state.tracker)
    state.tracker -= moved
    state.scar += moved


@inlined
def _put_card_on_tracker(rules: Rules, state: State) -> None:
    """Count a cataclysm. The last of a set has all played cards shuffled back, and adds a fireball."""
    state.action_discard &= ~bit(state.turn.card)
    state.tracker_cards |= bit(state.turn.card)
    state.cataclysms += 1
    if state.cataclysms >= rules.cataclysms_per_fireball:
        state.cataclysms = state.tracker_cards = state.action_discard = 0
        add_fireballs(state, 1)


@kernel
def next_action(rules: Rules, state: State, hands: Hands) -> None:
    """Finish the action in progress, whether or not it was taken. Offer the next, or else draw a card."""
    turn = state.turn
    if current_action(rules, state) == p.CATACLYSM:
        _put_card_on_tracker(rules, state)
    turn.action_index += 1
    action = current_action(rules, state)
    if action == p.NO_ACTION:
        await_card_draw(rules, state, hands)
    elif action == p.LAUNCH_EMBER:
        state.awaits = e.AIM_EMBER
    elif action == p.CATACLYSM or action == p.DRAW_SOUVENIR:
        state.awaits = e.DO_ACTION
    else:
        state.awaits = e.TURN_PIECE


@kernel
def begin_actions(rules: Rules, state: State, hands: Hands) -> None:
    """After the move: let the player turn trees with souvenirs, and then take the card's actions."""
    if state.turn.trees_to_turn:
        state.awaits = e.TURN_PIECE
    elif s.souvenirs_with(rules, hands, state.seat, p.TREE_TURNER):
        state.awaits = e.USE_TREE_TURNER
    else:
        next_action(rules, state, hands)


@kernel
def turn_piece(rules: Rules, state: State, hands: Hands, option: int) -> None:
    """Give Vul-Kar or a tree a new facing, unless that is declined."""
    if option != e.DECLINE:
        fork, facing = divmod(option, p.OPTIONS_PER_FORK)
        state.facing[fork] = facing
    if state.turn.trees_to_turn:
        state.turn.trees_to_turn -= 1
        begin_actions(rules, state, hands)
    else:
        next_action(rules, state, hands)


@kernel
def await_souvenir_draw(rules: Rules, state: State, hands: Hands) -> bool:
    """Await the draw of a souvenir, reshuffling an empty deck. False if the players hold them all."""
    if not s.souvenir_deck(rules, state, hands):
        state.souvenir_discard = 0
    if not s.souvenir_deck(rules, state, hands):
        return False
    state.awaits = e.DRAW_SOUVENIR
    return True
