"""A game in progress, and the things that every part of a turn does: ask, draw, note, place a pawn."""

from typing import Any, NamedTuple

from islandsim.simulator.compiler.jit import inlined, kernel
from islandsim.simulator.compiler.records import Ints
from islandsim.simulator.core.bits import first, only, rest
from islandsim.simulator.core.policy import PolicyState, makes_mistake
from islandsim.simulator.fireball_island import events as c
from islandsim.simulator.fireball_island import pieces as p
from islandsim.simulator.fireball_island import state as s
from islandsim.simulator.fireball_island.rules import Rules
from islandsim.simulator.fireball_island.state import Workspace
from islandsim.simulator.fireball_island.tally import Row

# How often a player with no skill makes each slip, in percent.
TAKES_NEXT_BEST, FORGETS_TO = 70, 20


class Play(NamedTuple):
    rules: Rules
    public: s.View  # numba reserves the attribute name `view`
    secrets: s.Secrets
    row: Row
    workspace: Workspace
    policy_states: Any  # in the lineup's order, as are the policies
    policies: Any
    log: Ints  # takes as many events as fit


@kernel
def note(play: Play, kind: int, seat: int, subject: int) -> None:
    start = play.workspace.events * c.EVENT_FIELDS
    play.workspace.events += 1
    if start < len(play.log):
        play.log[start], play.log[start + 1], play.log[start + 2] = kind, seat, subject


@inlined
def setting(fork: int, choice: int) -> int:
    """A fork with one of its lanes or facings, as one number."""
    return fork * p.SETTINGS_PER_FORK + choice


@inlined
def offer(view: s.View, option: int) -> None:
    view.question.option[view.question.options] = option
    view.question.options += 1


@kernel
def offer_each(view: s.View, options: int) -> None:
    while options:
        offer(view, first(options))
        options = rest(options)


@inlined
def _passes_over(policy_state: PolicyState, question: s.Question) -> bool:
    is_yes_or_no = question.options == 2 and question.option[0] == s.DECLINE
    return question.options > 1 and makes_mistake(
        policy_state, FORGETS_TO if is_yes_or_no else TAKES_NEXT_BEST
    )


@inlined
def _strike(question: s.Question, answer: int) -> None:
    question.options -= 1
    for option in range(answer, question.options):
        question.option[option] = question.option[option + 1]
    question.option[question.options] = 0


@inlined
def _consult(play: Play, entrant: int) -> int:
    """A careless player's choice may be struck from the options, again and again, for its next best.

    A lone option is taken without asking, except for the card and the route, by which a policy keeps track.
    """
    workspace, question, policy_state = play.workspace, play.public.question, play.policy_states[entrant]
    is_tracked = question.kind == s.CARD or question.kind == s.ROUTE
    while not workspace.is_faulty and (question.options > 1 or is_tracked):
        workspace.last_asked = entrant
        answer = play.policies[entrant](play.rules, play.public, policy_state)
        if not 0 <= answer < question.options:
            workspace.is_faulty = True
        elif policy_state.error_rate and _passes_over(policy_state, question):
            _strike(question, answer)
        else:
            return answer
    return 0


@kernel
def ask(play: Play, seat: int, kind: int, subject: int) -> int:
    """Have a seat choose among the options offered, then wipe all that was for its eyes only."""
    question = play.public.question
    question.kind, question.seat, question.subject = kind, seat, subject
    question.hand, question.souvenirs = play.secrets.hand[seat], play.secrets.souvenirs[seat]
    answer = _consult(play, play.row.entrant[seat])
    chosen = question.option[answer]
    for option in range(question.options):
        question.option[option] = 0
    question.options = question.kind = question.seat = question.subject = question.detail = 0
    question.hand = question.souvenirs = 0
    return chosen


@kernel
def agrees(play: Play, kind: int, subject: int) -> bool:
    """Ask the active player a question of yes or no."""
    offer(play.public, s.DECLINE)
    offer(play.public, s.YES)
    return ask(play, play.public.active, kind, subject) == s.YES


@kernel
def use_souvenir(play: Play, seat: int, effect: int) -> int:
    """Let a seat play a souvenir with this effect. Returns its amount, or 0 if none was played."""
    offer(play.public, s.DECLINE)
    offer_each(play.public, play.secrets.souvenirs[seat] & play.rules.souvenirs_with[effect])
    card = ask(play, seat, s.USE_SOUVENIR, effect)
    if card == s.DECLINE:
        return 0
    play.secrets.souvenirs[seat] &= ~only(card)
    play.public.souvenir_count[seat] -= 1
    play.public.souvenir_discard |= only(card)
    note(play, c.SOUVENIR_USED, seat, card)
    return play.rules.souvenir_amount[card]


@inlined
def place_pawn(view: s.View, seat: int, space: int) -> None:
    view.occupant[view.space[seat]] = p.NOBODY
    view.occupant[space] = seat if space < p.MAX_SPACES else p.NOBODY
    view.space[seat] = space


@inlined
def is_unstable(rules: Rules, space: int) -> bool:
    return rules.terrain[space] == p.BRIDGE or rules.terrain[space] == p.LADDER


@kernel
def take_heart(play: Play) -> None:
    note(play, c.HEART_TAKEN, play.public.active, play.public.heart_holder)
    play.public.heart_holder = play.public.active
