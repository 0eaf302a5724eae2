"""Measure how well the Forbidden Island players use a designer's roles and cards. It times nothing.

Usage: python benchmarks/designs.py {traits,effects,rule-sets,retraining} [--policy NAME] [--games N]

traits, effects
    How often each is used, and what it is worth in paired games: a role with the trait against the same
    role without it, and two copies of a card against two blank cards.
rule-sets
    Planner against greedy, on twenty random rule sets that training never met.
retraining
    What `--retrain` gains planner on the same rule sets.
"""

import argparse
from collections.abc import Callable
from dataclasses import replace
from random import Random
from statistics import fmean
from typing import Any

import numpy as np

from islandsim.games.forbidden_island.spec import SPEC
from islandsim.games.grid import Grid
from islandsim.policies.forbidden_island.random_rules import random_design
from islandsim.simulator.compiler.records import copied
from islandsim.simulator.core.intervals import Z_95, Estimate
from islandsim.simulator.forbidden_island import events as e
from islandsim.simulator.forbidden_island import pieces as p
from islandsim.simulator.forbidden_island.cell import Cell
from islandsim.simulator.forbidden_island.state import State
from islandsim.simulator.forbidden_island.stepping import GameStepper, record_game, step
from islandsim.simulator.runner.backends.pool import ThreadBackend, cpu_count
from islandsim.simulator.runner.paired import PairedGames
from islandsim.simulator.runner.progress import Watcher
from islandsim.simulator.runner.targets import FixedGames
from islandsim.studies.retraining import retrain_policies

SEED = 101
RULE_SETS = 20
COUNTED_GAMES = 30  # in each cell, for how often something is used
BACKEND = ThreadBackend(cpu_count())
TESTER = "tester"  # the name of the role or the card that is measured
TRAITS: list[dict[str, Any]] = [
    *({"actions_per_turn": 4}, {"hand_limit": 7}, {"treasure_draws": 3}, {"cards_to_capture": 3}),
    *({"diagonals": True}, {"steps_per_move": 2}, {"dives": True}, {"swims": "anywhere"}),
    *({"carries": 1}, {"moves_others": 2}, {"flights_per_turn": 1}, {"flights_per_turn": 2}),
    *({"flights_per_game": 1}, {"flights_per_turn": 1, "flight_cost": 2}),
    *({"shore_tiles": 2}, {"shore_range": 2}, {"give_range": 2}, {"cards_per_gift": 3}),
    *({"takes_cards": True}, {"flood_peek": 3}, {"fewer_floods": 1}),
]
SIZES = {"shore": 2, "lift": 1, "lower-water": 1, "skip-floods": 2, "extra-actions": 2}
SIZES |= {"wild": 1, "raise": 1, "swap": 1}

IsUse = Callable[[State, int], bool]  # from a state, and the event that follows it


def _is_testers_turn(state: State) -> bool:
    return state.role[state.active] == len(p.ROLES)


def _ends_testers_draws(state: State, event: int) -> bool:
    return _is_testers_turn(state) and e.kind_of(event) == e.DRAW and state.draws_left == 1


def _captures_short(state: State, event: int) -> bool:
    return e.kind_of(event) == e.CAPTURE and state.hand[state.active, e.detail_of(event)] < 4


# What counts as a use of these traits. For any other, it is a move that a plain pawn could not make.
USES: dict[str, IsUse] = {
    "actions_per_turn": lambda state, event: (
        _is_testers_turn(state) and state.actions_left == 1 and e.is_action(event) and event != e.END
    ),
    "hand_limit": lambda state, event: (
        _ends_testers_draws(state, event) and state.hand_size[state.active] >= 5
    ),
    "treasure_draws": _ends_testers_draws,
    "fewer_floods": _ends_testers_draws,
    "cards_to_capture": _captures_short,
    "flood_peek": lambda _state, event: e.kind_of(event) == e.PEEK,
}


def _cells(rules: dict[str, Any], grid: Grid) -> list[Cell]:
    return list(SPEC.cells(SPEC.rule_set(rules, None).settings, grid))


def _uses_per_game(cells: list[Cell], is_use: IsUse) -> str:
    counts = []
    for cell in cells:
        for number in range(COUNTED_GAMES):
            record = record_game(cell, SEED, number)
            game = GameStepper.from_position(cell.settings, record.start)
            counts.append(0)
            for event in map(game.notation.event, record.events):
                counts[-1] += is_use(game.state, event)
                step(game.rules, game.state, event)
    margin = Z_95 * np.std(counts, ddof=1) / np.sqrt(len(counts))
    return f"{fmean(counts):.1f} ±{margin:.1f}"


def _play_paired(sides: list[list[Cell]], games: int) -> PairedGames:
    paired = PairedGames.of(sides, "designs", SEED)
    BACKEND.prepare([cell for side in sides for cell in side], Watcher())
    BACKEND.run_step(paired.jobs, FixedGames(games // len(paired.jobs)))
    return paired


def _gain(paired: PairedGames, side: int) -> Estimate:
    label = paired.rated_policies[0]
    return paired.difference((side, label), (0, label))


def _points(gain: Estimate) -> str:
    low, high = gain.interval(Z_95)
    return f"{100 * gain.value:+.1f} ({100 * low:+.1f} to {100 * high:+.1f})"


def _base_rate(paired: PairedGames) -> str:
    return f"{paired.rate((0, paired.rated_policies[0]))['win_rate']:.1%}"


def traits(policy: str, games: int) -> None:
    grid = Grid("extreme", "2,3,4", TESTER, policy)
    roles = [{"starts_on": "Observatory", **trait} for trait in [{}, *TRAITS]]
    plain, *sides = (_cells({"preset": "published", "roles": {TESTER: role}}, grid) for role in roles)
    paired = _play_paired([plain, *sides], games)
    print(f"With a plain pawn: {_base_rate(paired)} of {games} games")

    def is_beyond_plain(state: State, event: int) -> bool:
        return not step(plain[0].rules, copied(state), event)

    for side, (trait, cells) in enumerate(zip(TRAITS, sides, strict=True), 1):
        uses = _uses_per_game(cells, USES.get(next(iter(trait)), is_beyond_plain))
        print(trait, uses, _points(_gain(paired, side)), sep=" | ", flush=True)


def effects(policy: str, games: int) -> None:
    grid = Grid("extreme", "2,3,4", policy=policy)
    cards = [{"effect": effect, "size": size, "copies": 2} for effect, size in {"blank": 1, **SIZES}.items()]
    sides = [_cells({"preset": "published", "special_cards": {TESTER: card}}, grid) for card in cards]
    paired = _play_paired(sides, games)
    print(f"With blank cards: {_base_rate(paired)} of {games} games")
    for side, card in enumerate(cards[1:], 1):
        is_wild = card["effect"] == "wild"
        is_use = _captures_short if is_wild else lambda _state, event: e.kind_of(event) == e.PLAY
        print(card, _uses_per_game(sides[side], is_use), _points(_gain(paired, side)), sep=" | ", flush=True)


def _compare_on_rule_sets(policy: str, improved: Callable[[Cell], Cell], games: int) -> None:
    """Print what the `improved` cell gains on each held-out rule set, and then on average."""
    rng = Random("held out")
    gains = []
    for number in range(1, RULE_SETS + 1):
        rules, difficulty, players = random_design(rng)
        [cell] = _cells(rules, Grid(difficulty, players, policy=policy))
        paired = _play_paired([[cell], [improved(cell)]], games)
        gains.append(_gain(paired, 1))
        print(number, f"{players} players", _base_rate(paired), _points(gains[-1]), sep=" | ", flush=True)
    values, errors = np.array([gain[:2] for gain in gains]).T
    mean = Estimate(values.mean(), np.sqrt((errors**2).sum()) / RULE_SETS)
    print(f"Mean of {RULE_SETS} rule sets, {games} games each: {_points(mean)}")


def rule_sets(policy: str, games: int) -> None:
    rival = SPEC.catalogue.find(policy)
    _compare_on_rule_sets("greedy", lambda cell: replace(cell, policies=(rival,)), games)


def retraining(policy: str, games: int) -> None:
    _compare_on_rule_sets(
        policy, lambda cell: retrain_policies(SPEC, [cell], SEED, BACKEND, Watcher())[0], games
    )


if __name__ == "__main__":
    parts = {"traits": traits, "effects": effects, "rule-sets": rule_sets, "retraining": retraining}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("part", choices=parts)
    parser.add_argument("--policy", default="planner")
    parser.add_argument("--games", type=int, default=6000, help="for each side of a comparison")
    arguments = parser.parse_args()
    parts[arguments.part](arguments.policy, arguments.games)
