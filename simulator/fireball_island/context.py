"""A game in progress, and the steps that every part of a turn shares: logging events and asking policies.

To put a question, list its options with `state.offer`, then call `ask`.
"""

from typing import Any, NamedTuple

from islandsim.simulator.compiler.jit import inlined, kernel
from islandsim.simulator.compiler.records import Ints
from islandsim.simulator.core.bits import only
from islandsim.simulator.core.policy import PolicyState, makes_mistake
from islandsim.simulator.fireball_island import events as e
from islandsim.simulator.fireball_island import state as s
from islandsim.simulator.fireball_island.rules import Rules
from islandsim.simulator.fireball_island.tally import Row

# How often a player with no skill makes each mistake, in percent.
_WRONG_YES_OR_NO = 20
_TAKES_NEXT_BEST = 70


class GameContext(NamedTuple):
    """Everything that the kernels need to play one game."""

    rules: Rules
    public: s.View  # numba reserves the attribute name `view`
    hidden: s.HiddenState
    row: Row
    workspace: s.Workspace
    policy_states: Any  # in the lineup's order
    policies: Any  # their compiled functions, in the same order
    log: Ints  # takes as many events as fit


@kernel
def log_event(game: GameContext, kind: int, seat: int, subject: int) -> None:
    """Count an event, and write it to the log if there is room."""
    start = game.workspace.events * e.EVENT_FIELDS
    game.workspace.events += 1
    if start < len(game.log):
        game.log[start], game.log[start + 1], game.log[start + 2] = kind, seat, subject


@inlined
def _overlooks_choice(policy_state: PolicyState, question: s.Question) -> bool:
    """Roll for whether an unskilled player misses the option that its policy chose."""
    is_yes_or_no = question.option_count == 2 and question.option[0] == s.DECLINE
    percent = _WRONG_YES_OR_NO if is_yes_or_no else _TAKES_NEXT_BEST
    return question.option_count > 1 and makes_mistake(policy_state, percent)


@inlined
def _remove_option(question: s.Question, index: int) -> None:
    question.option_count -= 1
    for later in range(index, question.option_count):
        question.option[later] = question.option[later + 1]
    question.option[question.option_count] = 0


@inlined
def _ask_policy(game: GameContext, entrant: int) -> int:
    """The index of the option that an entrant takes.

    After a mistake the chosen option is removed and the policy is asked again, which can go wrong again.
    A lone option is taken without asking, unless it is a card or a route: policies plan their turn on those.
    Once any answer has been illegal, the first option is taken, so that the turn can finish.
    """
    workspace, question, policy_state = game.workspace, game.public.question, game.policy_states[entrant]
    is_always_asked = question.kind == s.CARD or question.kind == s.ROUTE
    while not workspace.illegal_answer and (question.option_count > 1 or is_always_asked):
        workspace.last_asked = entrant
        answer = game.policies[entrant](game.rules, game.public, policy_state)
        if not 0 <= answer < question.option_count:
            workspace.illegal_answer = True
        elif policy_state.error_rate and _overlooks_choice(policy_state, question):
            _remove_option(question, answer)
        else:
            return answer
    return 0


@kernel
def ask(game: GameContext, seat: int, kind: int, subject: int) -> int:
    """Have a seat choose among the options offered, and return the one that it takes.

    The question shows the seat its own cards, so it is cleared before anyone else can see it.
    """
    question = game.public.question
    question.kind, question.seat, question.subject = kind, seat, subject
    question.hand, question.souvenirs = game.hidden.hand[seat], game.hidden.souvenirs[seat]
    answer = _ask_policy(game, game.row.entrant[seat])
    chosen = question.option[answer]
    for index in range(question.option_count):
        question.option[index] = 0
    question.option_count = question.kind = question.seat = question.subject = question.detail = 0
    question.hand = question.souvenirs = 0
    return chosen


@kernel
def ask_yes_no(game: GameContext, kind: int, subject: int) -> bool:
    """Whether the active player says yes to a question."""
    s.offer(game.public, s.DECLINE)
    s.offer(game.public, s.YES)
    return ask(game, game.public.active, kind, subject) == s.YES


@kernel
def use_souvenir(game: GameContext, seat: int, effect: int) -> int:
    """Let a seat play a souvenir with this effect. Returns its amount, or 0 if none is played."""
    s.offer(game.public, s.DECLINE)
    s.offer_each(game.public, game.hidden.souvenirs[seat] & game.rules.souvenirs_with[effect])
    card = ask(game, seat, s.USE_SOUVENIR, effect)
    if card == s.DECLINE:
        return 0
    game.hidden.souvenirs[seat] &= ~only(card)
    game.public.souvenir_count[seat] -= 1
    game.public.souvenir_discard |= only(card)
    log_event(game, e.SOUVENIR_USED, seat, card)
    return game.rules.souvenir_amount[card]


@kernel
def take_heart(game: GameContext) -> None:
    """Give the Heart to the active player, from its space or from its holder."""
    log_event(game, e.HEART_TAKEN, game.public.active, game.public.heart_holder)
    game.public.heart_holder = game.public.active
