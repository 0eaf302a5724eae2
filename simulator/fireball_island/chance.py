"""Roll the outcomes of chance, list those that are possible, and deal out hidden cards."""

from islandsim.simulator.compiler.jit import inlined, kernel
from islandsim.simulator.compiler.records import Record
from islandsim.simulator.core.bits import bit, bit_if, first_n, size
from islandsim.simulator.core.streams import Stream, pick_by_count, pick_member, roll, start_stream
from islandsim.simulator.fireball_island import events as e
from islandsim.simulator.fireball_island import pieces as p
from islandsim.simulator.fireball_island import state as s
from islandsim.simulator.fireball_island.rules import Rules
from islandsim.simulator.fireball_island.state import Hands, State

# The purposes of a game's random streams. Those from FIRST_POLICY_PURPOSE on are for the policies.
_DEAL, _CARDS, _SOUVENIRS, _DIE, _MARBLES, FIRST_POLICY_PURPOSE = range(6)


class Chance(Record):
    """A game's random streams. With one for each purpose, games on the same deal stay alike for longer."""

    deal: Stream
    cards: Stream
    souvenirs: Stream
    die: Stream
    marbles: Stream


@kernel
def start_chance(chance: Chance, key: int, game_number: int) -> None:
    """Seed the streams for one game."""
    start_stream(chance.deal, key, game_number, _DEAL)
    start_stream(chance.cards, key, game_number, _CARDS)
    start_stream(chance.souvenirs, key, game_number, _SOUVENIRS)
    start_stream(chance.die, key, game_number, _DIE)
    start_stream(chance.marbles, key, game_number, _MARBLES)


@inlined
def cards_in_hand(rules: Rules, state: State, seat: int) -> int:
    """How many action cards a seat holds: one fewer than usual between playing and drawing."""
    return rules.hand_size - (1 if seat == state.seat and state.turn.card != p.NOTHING else 0)


@kernel
def deal_missing_cards(rules: Rules, state: State, hands: Hands, chance: Chance) -> None:
    """Fill every hand up from the decks, to the size that the state shows.

    That deals a new game. It also guesses at hidden cards, once they have been taken out of `hands`.
    """
    for seat in range(state.players):
        while size(hands.cards[seat]) < cards_in_hand(rules, state, seat):
            hands.cards[seat] |= bit(pick_member(chance.cards, s.action_deck(rules, state, hands)))
        while size(hands.souvenirs[seat]) < state.souvenir_count[seat]:
            hands.souvenirs[seat] |= bit(pick_member(chance.souvenirs, s.souvenir_deck(rules, state, hands)))


@inlined
def _chance_of_yes(rules: Rules, state: State) -> int:
    """The chance of YES, out of CERTAIN, when the game awaits HIT, FLY_OFF or MARBLE_STOP."""
    if state.awaits == e.HIT:
        return rules.hit_chance[state.space[state.turn.victim]]
    return rules.ember_flies_off if state.awaits == e.FLY_OFF else rules.marble_stops


@inlined
def _roll_lane(rules: Rules, state: State, rng: Stream) -> int:
    """The lane that an ember is aimed at, if its aim holds. Otherwise one by the odds of the fork."""
    turn = state.turn
    if turn.aim != p.NOTHING and roll(rng, p.CERTAIN) < rules.ember_accuracy:
        return turn.aim
    facing = state.facing[turn.fork]
    branch = pick_by_count(rng, rules.branch_odds[turn.fork, facing], p.CERTAIN)
    return rules.branch_lane[turn.fork, facing, branch]


@inlined
def _roll_landing(rules: Rules, state: State, rng: Stream) -> int:
    turn = state.turn
    if state.posture[turn.victim] == p.ACROSS:
        return roll(rng, rules.degree[state.space[turn.victim]])
    return min(turn.lane_index + roll(rng, rules.carry + 1), rules.lane_length[turn.lane] - 1)


@kernel
def roll_outcome(rules: Rules, state: State, hands: Hands, chance: Chance) -> int:
    """Roll for the chance event that the game awaits."""
    awaits = state.awaits
    if awaits == e.DRAW_CARD:
        return pick_member(chance.cards, s.action_deck(rules, state, hands))
    if awaits == e.LANE:
        return _roll_lane(rules, state, chance.marbles)
    if awaits == e.DRAW_SOUVENIR:
        return pick_member(chance.souvenirs, s.souvenir_deck(rules, state, hands))
    if awaits == e.CAVE_DIE:
        return roll(chance.die, rules.die_sides)
    if awaits == e.FALL:
        return pick_by_count(chance.marbles, rules.fall_odds[state.space[state.turn.victim]], p.CERTAIN)
    if awaits == e.LANDING:
        return _roll_landing(rules, state, chance.marbles)
    return e.YES if roll(chance.marbles, p.CERTAIN) < _chance_of_yes(rules, state) else e.NO


@inlined
def _possible_marble_outcomes(rules: Rules, state: State) -> int:
    turn, awaits = state.turn, state.awaits
    if awaits == e.LANE:
        is_sure_aim = turn.aim != p.NOTHING and rules.ember_accuracy == p.CERTAIN
        return bit(turn.aim) if is_sure_aim else rules.lanes_from[turn.fork, state.facing[turn.fork]]
    if awaits == e.FALL:
        falls = 0
        for fall in range(len(p.FALLS)):
            falls |= bit_if(rules.fall_odds[state.space[turn.victim], fall], fall)
        return falls
    if awaits == e.LANDING and state.posture[turn.victim] == p.ACROSS:
        return first_n(rules.degree[state.space[turn.victim]])
    if awaits == e.LANDING:
        return first_n(min(turn.lane_index + rules.carry + 1, rules.lane_length[turn.lane])) & ~first_n(
            turn.lane_index
        )
    yes = _chance_of_yes(rules, state)
    return bit_if(yes > 0, e.YES) | bit_if(yes < p.CERTAIN, e.NO)


@kernel
def possible_outcomes(rules: Rules, state: State, hands: Hands) -> int:
    """The set of events that `roll_outcome` can return, by which game records are checked."""
    if state.awaits == e.DRAW_CARD:
        return s.action_deck(rules, state, hands)
    if state.awaits == e.DRAW_SOUVENIR:
        return s.souvenir_deck(rules, state, hands)
    return first_n(rules.die_sides) if state.awaits == e.CAVE_DIE else _possible_marble_outcomes(rules, state)
