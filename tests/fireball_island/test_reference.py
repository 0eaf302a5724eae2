"""The compiled kernels against `fireball_reference`, step by step, under random play and random settings."""

import random
from collections import Counter

import fireball_reference as reference
import pytest
from fireball_kernels import COMPILED, KINDS, KernelGame
from fireball_samples import random_table
from scipy.stats import chisquare

from islandsim.simulator.fireball_island import events as e
from islandsim.simulator.fireball_island import pieces as p

pytestmark = pytest.mark.slow
GAMES_PER_TABLE = 2
ROLLS = {name for number, name in KINDS.items() if e.is_chance(number)} - {"GAME_OVER"}


def homing_route(game, routes):
    """The route that boards, or else passes most snapshots, or else ends nearest to one or to the helipad."""
    held = game.pawn.player.snapshots
    wanted = [space for space in game.snapshots if game.can_take_snapshot(space, held)]
    steps = game.distances(wanted[0] if wanted and not game.last_turns_cause else game.helipad)

    def merit(route):
        return route[-1] == reference.HELICOPTER, len(set(route) & set(wanted)), -steps.get(route[-1], 0)

    return max(routes, key=merit)


def choose(rng, game, question, is_homing):
    """A random option. Random play seldom gets home, so some players make for snapshots and the helipad."""
    options = sorted(question.options, key=str)
    if is_homing and question.kind == "ROUTE" and rng.random() < 0.8:
        return homing_route(game, options)
    return True if is_homing and question.kind == "TAKE_SNAPSHOT" else rng.choice(options)


def play_side_by_side(rng, kernels, difficulty):
    """Play a game that has been dealt, and yield each question or roll on which the two have agreed."""
    deal = kernels.summary()
    game = reference.Game(kernels.settings, difficulty, deal["slabs"], deal["cards"], deal["souvenirs"])
    is_homing = [rng.random() < 0.7 for _ in game.players]
    course, answer = game.play(), None
    while step := next_step(course, answer):
        assert (kernels.kind, kernels.summary()) == (step.kind, game.summary())
        events = kernels.events()
        if kernels.awaits_chance:
            assert set(events) == set(step.odds)
            answer = kernels.name(kernels.roll())
        else:
            assert (kernels.view["question"]["seat"], set(events)) == (step.seat, step.options)
            answer = choose(rng, game, step, is_homing[step.seat])
        yield step
        kernels.apply(events[answer])
    assert (kernels.kind, kernels.summary()) == ("GAME_OVER", game.summary())
    assert kernels.result() == ([game.score(player) for player in game.players], game.winners())


def next_step(course, answer):
    try:
        return course.send(answer)
    except StopIteration:
        return None


def compare(seeds):
    """Play the tables of these seeds, and count the kinds of step, the endings and the ties that were met."""
    met = Counter()
    for seed in seeds:
        rng = random.Random(seed)
        settings, difficulty, players = random_table(rng)
        kernels = KernelGame(COMPILED, settings, difficulty, players, seed)
        for _ in range(GAMES_PER_TABLE):
            kernels.deal(rng.randrange(10**6))
            met.update(step.kind for step in play_side_by_side(rng, kernels, difficulty))
            scores, winners = kernels.result()
            met[p.ENDINGS[kernels.view.ending]] += 1
            met["shared win"] += len(winners) > 1
            met["broken tie"] += len(winners) < scores.count(max(scores))
    return +met


def test_the_kernels_play_as_the_reference_does():
    everything = {*KINDS.values(), *p.ENDINGS, "shared win", "broken tie"} - {"GAME_OVER"}
    assert set(compare(range(120))) == everything


def test_outcomes_are_rolled_with_the_odds_of_the_settings():
    tested, samples = set(), 1500
    for seed in range(25):
        rng = random.Random(seed)
        settings, difficulty, players = random_table(rng)
        kernels = KernelGame(COMPILED, settings, difficulty, players, seed)
        for step in play_side_by_side(rng, kernels, difficulty):
            if step.kind not in ROLLS or len(step.odds) == 1:
                continue
            if (case := (step.kind, *sorted(step.odds.values()))) not in tested:
                tested.add(case)
                rolled = Counter(kernels.roll() for _ in range(samples))
                counts = [rolled[event] for event in map(kernels.events().get, step.odds)]
                expected = [samples * chance for chance in step.odds.values()]
                assert chisquare(counts, expected).pvalue > 1e-6, (step, counts)
    assert {kind for kind, *_ in tested} == ROLLS
