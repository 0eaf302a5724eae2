"""Whole games under random settings: conservation, secrecy, and compiled against plain Python."""

import numpy as np
import pytest
from fireball_scenes import BOARD, python_game
from hypothesis import given, settings
from hypothesis import strategies as st

from islandsim.games.fireball_island.spec import SPEC
from islandsim.games.grid import Grid
from islandsim.simulator.core.bits import members
from islandsim.simulator.fireball_island import pieces
from islandsim.simulator.fireball_island.tally import record_result
from islandsim.simulator.fireball_island.turn import play_turn

CHANCE = st.floats(0, 1)


@st.composite
def cells(draw):
    card = {
        "copies": st.integers(4, 6),
        "move": st.integers(1, 8),
        "action": st.sampled_from(pieces.ACTIONS),
        "amount": st.integers(1, 8),
    }
    souvenir = {
        "copies": st.integers(0, 5),
        "name": st.just("x"),
        "effect": st.sampled_from(pieces.EFFECTS),
        "amount": st.integers(1, 2),
    }
    values = {
        "board": st.sampled_from(["crater", "ridge", BOARD]),
        "action_cards": st.lists(st.fixed_dictionaries(card), min_size=3, max_size=10),
        "souvenirs": st.lists(st.fixed_dictionaries(souvenir), max_size=8),
        **dict.fromkeys(
            ("three_snapshots", "last_fireball", "first_boarding"), st.sampled_from(pieces.CONSEQUENCES)
        ),
        "aboard_to_end": st.integers(1, 4),
        "snapshots_to_board": st.integers(0, 3),
        "last_turns": st.integers(0, 4),
        "max_turns": st.integers(1, 60) | st.just(60),
        "hand_size": st.integers(1, 3),
        "starting_souvenirs": st.integers(0, 12),
        "tokens_per_colour": st.integers(0, 50),
        "snapshots_per_colour": st.integers(0, 4),
        "scar_fireballs": st.integers(0, 20),
        "tracker_fireballs": st.integers(1, 20),
        "score.tokens": st.lists(st.integers(0, 200), min_size=1, max_size=12),
        "odds.ember_accuracy": CHANCE,
        "odds.marble_stops": CHANCE,
        "odds.carry": st.integers(0, 32),
        "difficulties.normal.knock_down_scale": st.floats(0, 5),
    }
    lineup = draw(st.lists(st.sampled_from(list(SPEC.catalogue.policies)), min_size=2, max_size=4))
    return SPEC.cells(
        SPEC.rule_set("default", draw(st.fixed_dictionaries(values))).settings, Grid("normal", lineup=lineup)
    )[0]


def check_conservation(game):
    rules, view, hidden = game.rules, game.public, game.hidden
    lying = np.bincount(view.token_colour[members(view.tokens_lying)], minlength=3)
    assert (view.tokens.sum(axis=0) + view.maw + lying == rules.tokens_per_colour).all()
    held = np.bincount([colour for colours in view.snapshots for colour in members(colours)], minlength=3)
    assert (held + view.snapshot_supply == rules.snapshots_per_colour).all()
    assert min(view.tokens.min(), view.maw.min(), view.snapshot_supply.min(), view.scar, view.tracker) >= 0
    decks = {
        "actions": (rules.action_deck_size, [hidden.action_deck, view.action_discard, *hidden.hand]),
        "souvenirs": (
            rules.souvenir_deck_size,
            [hidden.souvenir_deck, view.souvenir_discard, *hidden.souvenirs],
        ),
    }
    for count, piles in decks.values():
        assert sorted(card for pile in piles for card in members(pile)) == list(range(count))
    assert [len(members(hand)) for hand in hidden.hand[: view.players]] == [rules.hand_size] * view.players
    assert [len(members(hand)) for hand in hidden.souvenirs] == view.souvenir_count.tolist()
    assert view.scar + view.tracker == rules.scar_fireballs + rules.tracker_fireballs
    assert (view.fireballs_rolled, view.embers_rolled) == (0, 0)
    pawns = {
        space: seat for seat, space in enumerate(view.space[: view.players]) if space < pieces.MAX_SPACES
    }
    assert len(pawns) == (view.space[: view.players] < pieces.MAX_SPACES).sum()
    assert {space: seat for space, seat in enumerate(view.occupant) if seat != pieces.NOBODY} == pawns


@pytest.mark.slow
@settings(max_examples=60)
@given(cells(), st.integers(0, 10**6))
def test_everything_is_conserved_and_the_compiled_game_is_the_same(cell, number):
    row, events = cell.play_with_events(1, number)
    game = python_game(cell, number, [policy.compiled() for policy in cell.policies], np.zeros_like(events))
    while game.public.ending == pieces.PLAYING:
        play_turn(game)
        check_conservation(game)
    record_result(game.rules, game.public, game.row)
    assert (game.log == events.ravel()).all()
    assert game.row.tobytes() == row.tobytes()
    assert row["share"].sum() == pieces.WHOLE_WIN


@pytest.mark.slow
@settings(max_examples=100)
@given(cells(), st.integers(0, 10**6))
def test_many_games_stay_in_bounds_and_are_independent(cell, first):
    rows = cell.play(1, first, 48)
    assert rows[-1].tobytes() == cell.play(1, first + 47, 1)[0].tobytes()
    assert cell.tally(rows)["turns"].sum() == 48


def shown_until_the_second_seat_has_chosen_a_card(cell, number, alter):
    """All that seat 1 is shown, if seat 0 always plays its first card and `alter` edits the hidden state."""
    shown = []

    def spy(rules, view, policy_state):
        if view.question.seat == 1:
            shown.append(rules.tobytes() + view.tobytes())
        return 0

    game = python_game(cell, number, [spy] * 2)
    alter(game.hidden)
    play_turn(game)
    play_turn(game)
    return shown[0]


def test_a_player_is_shown_nothing_of_other_hands_or_the_decks():
    cell = SPEC.cells(SPEC.rule_set("default", None).settings, Grid("normal", lineup="random,random"))[0]

    def swap_unseen_cards(hidden):
        """Seat 0's unplayed card and its souvenir change places with cards of the decks."""
        kept, other = members(hidden.hand[0])[1], members(hidden.action_deck)[-1]
        if other > kept:
            hidden.hand[0] ^= 1 << kept | 1 << other
            hidden.action_deck ^= 1 << kept | 1 << other
        swap = hidden.souvenirs[0] | 1 << members(hidden.souvenir_deck)[0]
        hidden.souvenirs[0] ^= swap
        hidden.souvenir_deck ^= swap
        hidden.action_rng.position += 1

    def swap_own_hand(hidden):
        hidden.hand[1] ^= 1 << members(hidden.action_deck)[0]

    for number in range(0, 40, 2):
        plain = shown_until_the_second_seat_has_chosen_a_card(cell, number, lambda _: None)
        assert shown_until_the_second_seat_has_chosen_a_card(cell, number, swap_unseen_cards) == plain
        assert shown_until_the_second_seat_has_chosen_a_card(cell, number, swap_own_hand) != plain


@pytest.mark.slow
@settings(max_examples=15)
@given(cells(), st.integers(0, 10**6))
def test_policies_change_nothing_that_they_are_shown(cell, number):
    def watched(policy):
        def choose(rules, view, policy_state):
            before = view.tobytes()
            option = policy(rules, view, policy_state)
            assert view.tobytes() == before
            return option

        return choose

    rules = cell.rules.tobytes()
    game = python_game(cell, number, [watched(policy.compiled()) for policy in cell.policies])
    while game.public.ending == pieces.PLAYING:
        play_turn(game)
    assert cell.rules.tobytes() == rules
