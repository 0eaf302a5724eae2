"""Whole games under random settings: conservation, copies, secrecy, and compiled against plain Python."""

import random
from collections import Counter

import numpy as np
import pytest
from fireball_kernels import COMPILED, PLAIN, KernelGame
from fireball_samples import random_table

from islandsim.policies.fireball_island import CATALOGUE
from islandsim.simulator.core.bits import members, set_of
from islandsim.simulator.core.policy import new_policy_states
from islandsim.simulator.fireball_island import pieces as p
from islandsim.simulator.fireball_island.cell import Cell
from islandsim.simulator.fireball_island.chance import cards_in_hand, deal_missing_cards
from islandsim.simulator.fireball_island.rules import build_rules
from islandsim.simulator.fireball_island.state import state_of

pytestmark = pytest.mark.slow


def random_games(count):
    """Games that have just been dealt, each with a random number generator for its moves."""
    for seed in range(count):
        rng = random.Random(seed)
        yield KernelGame(COMPILED, *random_table(rng), seed), rng


def random_cell(seed):
    rng = random.Random(seed)
    settings, difficulty, players = random_table(rng)
    lineup = tuple(
        map(CATALOGUE.find, rng.choices(["random", "balanced", "raider", "photographer"], k=players))
    )
    return Cell(settings, build_rules(settings, difficulty), difficulty, lineup)


def step(game, luck):
    """Roll, or take the option that lies at this fraction of the list. Return the names of all on offer."""
    events = game.events()
    game.apply(game.roll() if game.awaits_chance else list(events.values())[int(luck * len(events))])
    return list(events)


def positions(game, rng):
    """Play at random, and pause before each step."""
    while game.kind != "GAME_OVER":
        yield game
        step(game, rng.random())


def contents(game):
    return state_of(game.view).tobytes(), game.hands.tobytes()


def check_pieces(game):
    settings, now = game.settings, game.summary()
    treasures = sum(
        [*now["treasures"], *now["slabs"].values(), now["maw"]], Counter(heart=now["heart_is_in_place"])
    )
    assert treasures == Counter(dict.fromkeys(p.COLOURS, settings.tokens_per_colour), heart=1, penny=1)
    assert sum(now["snapshots"], now["snapshots_left"]).total() == sum(settings.viewpoints.values())
    assert sum(now["fireballs"][:2]) == settings.scar_fireballs + settings.tracker_fireballs
    for piles in (
        [*now["cards"], now["played_cards"], now["cards_on_tracker"]],
        [*now["souvenirs"], now["used_souvenirs"]],
    ):
        assert sum(map(len, piles)) == len(set().union(*piles))
    assert list(map(len, now["cards"])) == [
        cards_in_hand(game.rules, game.view, n) for n in range(game.players)
    ]
    assert list(map(len, now["souvenirs"])) == game.view.souvenir_count[: game.players].tolist()


def check_indexes(view):
    """The fields that repeat others, for speed, agree with them."""
    pawns = [(space, pawn) for pawn, space in enumerate(view.space[: view.pawns]) if space < p.MAX_SPACES]
    assert [(space, view.occupant[space]) for space in np.flatnonzero(view.occupant != p.NOBODY)] == sorted(
        pawns
    )
    assert view.slabs_with.tolist() == [set_of(np.flatnonzero(counts)) for counts in view.slab_tokens.T]
    assert members(view.open_viewpoints) == np.flatnonzero(view.viewpoint_cards).tolist()
    assert (view.aboard, view.arrivals) == (view.boarded.max(), view.arrived.max())


def test_every_piece_is_conserved():
    for game, rng in random_games(15):
        for _ in positions(game, rng):
            check_pieces(game)
            check_indexes(game.view)


def test_routes_and_options_fit_the_room_that_a_gpu_gives_them():
    for game, rng in random_games(30):
        room = game.settings.max_route_nodes
        for _ in positions(game, rng):
            options = len(game.events())
            assert game.view.routes.node_count + p.MAX_NEIGHBOURS < room
            assert 0 < options <= (room if game.kind == "ROUTE" else p.MAX_OTHER_OPTIONS)


def test_a_copy_of_the_state_and_the_hands_plays_on_identically():
    for game, rng in random_games(12):
        while game.kind != "GAME_OVER":
            copy, luck = game.copy(), rng.random()
            assert step(copy, luck) == step(game, luck)
            assert contents(copy) == contents(game)


def test_plain_python_plays_as_the_compiled_kernels_do():
    for game, rng in random_games(10):
        plain = KernelGame(PLAIN, game.settings, "normal", game.players, 0)
        plain.rules = game.rules
        for one in (game, plain):
            one.deal(7)
        while game.kind != "GAME_OVER":
            luck = rng.random()
            assert step(plain, luck) == step(game, luck)
            assert contents(plain) == contents(game)
        assert plain.result() == game.result()


def test_a_player_is_shown_nothing_of_other_hands_or_of_the_routes_that_they_allowed():
    """The view is what the public state and the player's own cards make it, whatever was asked before."""
    changed = 0
    for game, rng in random_games(12):
        for _ in positions(game, rng):
            if game.awaits_chance or game.kind in (
                "ROUTE",
                "USE_EXTRA_MOVE",
            ):  # these keep the player's own tree
                continue
            game.events()
            guess, others = game.copy(), np.arange(p.MAX_PLAYERS) != game.view.question.seat
            guess.hands.cards[others] = guess.hands.souvenirs[others] = 0
            deal_missing_cards(guess.rules, guess.view, guess.hands, guess.chance)
            guess.events()
            assert guess.view.tobytes() == game.view.tobytes()
            changed += guess.hands.tobytes() != game.hands.tobytes()
    assert changed > 100


@pytest.mark.parametrize("name", CATALOGUE.policies)
def test_a_policy_changes_nothing_that_it_is_shown(name):
    policy = CATALOGUE.find(name)
    for game, _ in random_games(3 if policy.slowness == 1 else 1):
        memory, rules = new_policy_states([policy] * game.players), game.rules.tobytes()
        while game.kind != "GAME_OVER":
            events = list(game.events().values())
            if game.awaits_chance:
                game.apply(game.roll())
                continue
            shown = game.view.tobytes()
            index = policy.compiled()(game.rules, game.view, memory[game.view.question.seat])
            assert game.view.tobytes() == shown
            game.apply(events[index])
        assert game.rules.tobytes() == rules


def test_the_engine_plays_many_games_in_bounds_and_each_independently():
    for seed in range(40):
        cell = random_cell(seed)
        rows = cell.play(1, seed, 48)
        assert rows[-1].tobytes() == cell.play(1, seed + 47, 1)[0].tobytes()
        assert (rows["share"].sum(axis=1) == p.WIN_SHARES[len(cell.policies)]).all()
        assert cell.tally(rows)["turns"].sum() == 48
