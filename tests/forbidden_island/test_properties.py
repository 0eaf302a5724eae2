"""Whole games under random settings, with invariants checked after every event."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from islandsim.games.forbidden_island.spec import SPEC
from islandsim.games.grid import Grid
from islandsim.policies.forbidden_island.value.network import HIDDEN_UNITS, ROWS
from islandsim.policies.weights import MAX_WEIGHT
from islandsim.simulator.core.bits import members
from islandsim.simulator.core.policy import new_policy_states
from islandsim.simulator.forbidden_island import events, pieces, stepping
from islandsim.simulator.forbidden_island.layouts import LAYOUTS
from islandsim.simulator.forbidden_island.notation import FORMS
from islandsim.simulator.forbidden_island.position import Position
from islandsim.simulator.forbidden_island.settings import Settings
from islandsim.simulator.forbidden_island.stepping import GameStepper, record_game

OWN_LAYOUTS = ["#######/#######", "#" * 48, "/".join(["########"] * 6), "/".join("#" * 14)]


@st.composite
def cells(draw, policies=("passive", "random", "greedy", "planner"), mixed=False):
    players, copies, limit = (
        draw(st.integers(2, 4)),
        draw(st.integers(1, 30)),
        draw(st.integers(1, 50) | st.integers(1, 6)),
    )
    values = {
        "diver_path": st.sampled_from(["straight", "any"]),
        "navigated_diver": st.sampled_from(["dives", "steps"]),
        "helicopter_rescue": st.booleans(),
        "hand_limit_check": st.sampled_from(["after-draws", "each-card"]),
        "reshuffle": st.sampled_from(["when-needed", "when-empty"]),
        "actions_per_turn": st.integers(1, 12),
        "starting_hand": st.integers(0, min(limit, 4 * copies // players)),
        "treasure_draws": st.integers(1, 12) | st.just(2),
        "cards_to_capture": st.integers(1, 5),
        "waters_rise_cards": st.integers(0, 5),
        "helicopter_cards": st.integers(0, 30) | st.just(3),
        "sandbag_cards": st.integers(0, 6),
        "initial_floods": st.integers(0, 14),
        "water_meter": st.lists(st.integers(0, 6), min_size=1, max_size=30),
        "skull_loses": st.booleans(),
        "max_turns": st.integers(1, 40) | st.just(40),
        "layout": st.sampled_from([*LAYOUTS, *OWN_LAYOUTS]),
        "abilities": st.dictionaries(st.sampled_from(pieces.ROLES), st.booleans()),
        "engineer_tiles": st.integers(1, 5),
        "navigator_steps": st.integers(1, 12),
        "pilot_flights": st.integers(0, 12),
    }
    chosen = Settings.parse(
        draw(st.fixed_dictionaries(values)) | {"cards_per_treasure": copies, "hand_limit": limit}
    )
    seats = [draw(st.sampled_from(policies)) for _ in range(players)]
    return SPEC.cells(
        chosen, Grid("novice", players, **{"lineup": seats} if mixed else {"policy": seats[0]})
    )[0]


def check_invariants(rules, state):
    assert (state.hand.sum(axis=0) + state.deck + state.discard == rules.deck).all()
    assert min(state.hand.min(), state.deck.min(), state.discard.min()) >= 0
    assert (state.hand.sum(axis=1) == state.hand_size).all()
    assert (state.deck.sum(), state.discard.sum()) == (state.deck_size, state.discard_size)
    assert not state.hand[:, pieces.WATERS_RISE].any()
    piles = [state.flood_discard, *state.flood_deck[: state.flood_groups]]
    assert sorted(tile for pile in piles for tile in members(pile)) == members(state.land)
    assert state.flooded & ~state.land == 0
    adrift = [seat for seat in range(state.players) if state.pawn[seat] not in members(state.land)]
    assert adrift == members(state.swimmers)
    if state.awaits in (pieces.ACTIONS, pieces.FLOOD_DRAW):
        assert not adrift
        assert state.hand_size.max() <= rules.hand_limit


@pytest.mark.slow
@settings(max_examples=150)
@given(cells(), st.integers(0, 10**6))
def test_a_simulated_game_replays_with_its_invariants_and_its_result(cell, number):
    record = record_game(cell, 1, number)
    game = GameStepper.from_position(cell.settings, record.start)
    for event in record.events:
        game.play(event)
        check_invariants(game.rules, game.state)
    row, end = cell.play(1, number, 1)[0], game.position()
    assert (end.outcome, end.turn_number) == (pieces.OUTCOMES[row["outcome"]], row["turns"])
    assert (len(end.sunk), len(end.captured)) == (row["sunk"], row["treasures"])


@pytest.mark.slow
@settings(max_examples=40)
@given(cells(), st.integers(0, 10**6))
def test_a_game_can_be_saved_and_resumed_at_every_moment(cell, number):
    record = record_game(cell, 1, number)
    unbroken, position = GameStepper.from_position(cell.settings, record.start), record.start
    for event in record.events[:150]:
        resumed = GameStepper.from_position(
            cell.settings, Position.model_validate_json(position.model_dump_json())
        )
        assert resumed.legal_events() == unbroken.legal_events()
        resumed.play(event)
        unbroken.play(event)
        position = resumed.position()
    assert position.model_dump(exclude={"flood_top"}) == unbroken.position().model_dump(exclude={"flood_top"})


@pytest.mark.slow
@settings(max_examples=300)
@given(cells(["greedy", "random", "planner", "greedy@0.5", "planner@0.2"]), st.integers(0, 10**6))
def test_policies_only_make_legal_moves_and_games_are_independent(cell, first):
    rows = cell.play(1, first, 60)
    assert rows[-1] == cell.play(1, first + 59, 1)[0]


@pytest.mark.slow
@settings(max_examples=100)
@given(
    cells(["greedy", "random@0.5", "passive", "planner", "greedy@0.3", "planner@0"], mixed=True),
    st.integers(0, 10**6),
)
def test_mixed_tables_only_make_legal_moves_and_their_games_are_independent(cell, first):
    assert cell.play(1, first, 30)[-1] == cell.play(1, first + 29, 1)[0]


@pytest.mark.slow
@settings(max_examples=60)
@given(
    cells(["master", "rollout", "master@0.3"]) | cells(["master", "rollout@0.5", "random"], mixed=True),
    st.integers(0, 10**6),
)
def test_the_searchers_only_make_legal_moves_and_their_games_are_independent(cell, first):
    cell.rules.max_turns = 4
    assert cell.play(1, first, 2)[1] == cell.play(1, first + 1, 1)[0]


@settings(max_examples=100)
@given(cells(["greedy"]), st.randoms(use_true_random=False))
def test_greedy_plays_legally_with_any_weights(cell, random):
    def any_weight():
        return random.choice([0, 1, MAX_WEIGHT, MAX_WEIGHT])

    weights = {
        name: [any_weight() for _ in old] if isinstance(old, list) else any_weight()
        for name, old in cell.policies[0].weights.items()
    }
    assert len(replace(cell, policies=(cell.policies[0].with_weights(weights),)).play(1, 0, 30)) == 30


@pytest.mark.slow
@settings(max_examples=40)
@given(cells(["planner", "master"]), st.integers(0, 10**6))
def test_planner_and_master_play_legally_with_any_network(cell, seed):
    table = np.random.default_rng(seed).integers(-(2**15), 2**15, (ROWS, HIDDEN_UNITS)) >> seed % 12
    policy = cell.policies[0].with_weights(
        {**cell.policies[0].weights, "network": table.astype("<i2").tobytes()}
    )
    cell.rules.max_turns = 4
    assert len(replace(cell, policies=(policy,)).play(1, 0, 2)) == 2


def copy_of(state):
    return np.array([state]).view(np.recarray)[0]


@pytest.mark.slow
@settings(max_examples=40)
@given(cells(), st.integers(0, 10**6))
def test_policies_leave_the_state_and_the_rules_alone(cell, number):
    record, policy_state = record_game(cell, 1, number), new_policy_states(cell.policies)[0]
    game = GameStepper.from_position(cell.settings, record.start)
    rules = game.rules.tobytes()
    for event in record.events:
        before = game.state.tobytes()
        cell.policies[0].compiled()(game.rules, game.state, policy_state)
        assert game.state.tobytes() == before
        game.play(event)
    assert game.rules.tobytes() == rules


@pytest.mark.slow
@settings(max_examples=25)
@given(cells(["random"]), st.integers(0, 10**6), st.randoms(use_true_random=False))
def test_the_list_of_moves_is_exactly_what_the_engine_accepts(cell, number, random):
    record = record_game(cell, 1, number)
    game = GameStepper.from_position(cell.settings, record.start)
    for event in record.events[: random.randrange(len(record.events))]:
        game.play(event)
    accepted, tiles = set(), [0, *(1 << tile for tile in range(game.rules.tile_count))]
    for kind in range(events.DRAW):  # test_reference tries the kinds that only a designer's own rules have
        form = FORMS[kind]
        seats = range(4) if "ROLE" in form or "HOLDER" in form else [0]
        details = range(16) if any(part in form for part in ("CARD", "TREASURE", "+")) else [0]
        for move in (
            events.on_tiles(events.pack(kind, s, d), t) for s in seats for d in details for t in tiles
        ):
            if stepping.step(game.rules, copy_of(game.state), move):
                accepted.add(move)
    listed = {move for move in game.legal_events() if events.tiles_of(move).bit_count() <= 1}
    unlisted_flights = {move | events.FLY for move in listed if events.kind_of(move) == events.MOVE}
    assert listed <= accepted <= listed | unlisted_flights
