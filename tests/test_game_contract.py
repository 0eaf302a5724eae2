"""What the runner, the studies and the reports expect of any game. A new game passes this first."""

import json
import pickle
import re
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import islandsim
from islandsim.games.grid import Grid
from islandsim.games.spec import GAMES, get_game
from islandsim.simulator.core.cell import FULL_WIN
from islandsim.simulator.core.policy import Policy

PACKAGE = Path(islandsim.__file__).parent
MODULES = {
    "simulator": "pieces settings rules state setup movegen effects chance turn events tally engine cell "
    "notation position stepping",
    "policies": "__init__ random",
    "reports": "summary tables charts findings replay",
    "games": "spec search_space positions",
}
KEY, GAME_COUNT = 7, 60


@pytest.fixture(params=GAMES)
def spec(request):
    return get_game(request.param)


@pytest.fixture
def cell(spec):
    lineup = [
        spec.default_policy_to_train,
        f"{spec.default_policy_to_train}@0.8",
        spec.default_policy_to_train,
    ]
    (only,) = spec.cells(spec.rule_set("published", None).settings, Grid("normal", lineup=lineup))
    return only


def test_the_same_jobs_have_the_same_file_names(spec):
    folder = spec.name.replace("-", "_")
    paths = [PACKAGE / layer / folder / f"{name}.py" for layer in MODULES for name in MODULES[layer].split()]
    assert [path for path in paths if not path.is_file()] == []


def test_a_game_depends_on_its_key_and_its_number_alone(cell):
    rows = cell.play(KEY, 0, GAME_COUNT)
    backwards = [cell.play(KEY, number, 1) for number in reversed(range(GAME_COUNT))]
    assert [row.tobytes() for row in rows] == [row.tobytes() for row in reversed(backwards)]
    assert rows.tobytes() != cell.play(KEY + 1, 0, GAME_COUNT).tobytes()


def test_a_cell_plays_the_same_after_a_trip_to_a_cluster(cell):
    assert pickle.loads(pickle.dumps(cell)).play(KEY, 0, 10).tobytes() == cell.play(KEY, 0, 10).tobytes()


def test_tallies_add_up_and_count_every_game_by_its_ending_and_length(cell):
    rows = cell.play(KEY, 0, GAME_COUNT)
    whole, start, end = cell.tally(rows), cell.tally(rows[:25]), cell.tally(rows[25:])
    assert {name: counts.shape for name, counts in whole.items()} == cell.tally_shapes()
    assert all((whole[name] == start[name] + end[name]).all() for name in whole)
    by_length = whole["turns"].sum(axis=0)
    assert by_length.tolist() == np.bincount(rows["turns"], minlength=len(by_length)).tolist()


def test_wins_by_game_agree_with_the_tally(spec, cell):
    rows = cell.play(KEY, 0, GAME_COUNT)
    labels = [policy.label for policy in cell.policies]
    seats = [max(1, labels.count(label)) for label in cell.rated_policies()]
    rates = cell.wins(rows).mean(axis=0) / FULL_WIN * seats
    assert rates.sum() > 0
    assert rates.tolist() == pytest.approx(cell.win_rates(cell.tally(rows)))
    assert spec.win_rates(cell.tally(rows)) == cell.win_rates(cell.tally(rows))


def test_the_fields_that_tell_the_winner_come_first_in_a_row(cell):
    """A GPU sends back only that much of a row for paired games."""
    fields = cell.engine.win_fields
    rows = cell.play(KEY, 0, 10)
    assert cell.engine.row.dtype.names[: len(fields)] == fields
    assert (cell.wins(rows[list(fields)]) == cell.wins(rows)).all()


def test_a_replay_is_the_game_that_was_counted(spec, cell):
    outcome = cell.columns(cell.play(KEY, 0, 8))["outcome"]
    replayed = [spec.replay(cell, KEY, number).ending["outcome"] for number in range(8)]
    assert replayed == [outcome.names[code] for code in outcome.codes]


class Cheat(Policy):
    def python_callable(self):
        return lambda _rules, _view, _state: -2


def test_an_illegal_move_stops_the_run(spec, cell):
    policy = Cheat("cheat", "", spec.catalogue.find("random").choose, debug=True)
    with pytest.raises(islandsim.PolicyError, match="cheat chose an illegal move"):
        replace(cell, policies=(policy,) * len(cell.policies)).play(KEY, 0, 1)


def test_each_preset_comes_back_from_its_rules_file(spec, tmp_path):
    for preset in spec.settings.presets:
        islandsim.show_rules(spec.name, rules=preset, out=tmp_path / f"{preset}.toml")
        read = spec.rule_set(tmp_path / f"{preset}.toml", None)
        assert read.settings == spec.settings.of_preset(preset)


def test_the_studies_vary_settings_that_exist(spec):
    base = spec.rule_set("default", None)
    keys = [parameter.key for parameter in spec.search_space.parameters(base.settings, ["normal"])]
    keys += [key for step in spec.search_space.steps(base.settings) for key in step.changes]
    assert {key.partition(".")[0] for key in keys} <= spec.settings.model_fields.keys()
    assert len(keys) > 10


def test_a_result_has_the_common_columns_and_data_for_the_examples(spec, tmp_path):
    result = islandsim.simulate(spec.name, policy="random", players=2, games=5, out=tmp_path, per_game=True)
    assert {"difficulty", "players", "policy", "games", "win_rate", "ci_low", "ci_high", "mean_turns"} <= set(
        result.rows
    )
    tested = {re.match(r"\w+", text)[0] for conditions in spec.named_searches.values() for text in conditions}
    assert tested | {"outcome", "turns"} <= set(result.per_game())


def test_a_record_names_its_game_and_replays_as_it_was_played(spec, cell, tmp_path):
    played = spec.replay(cell, KEY, 3)
    (tmp_path / "game.json").write_text(json.dumps(played.record))
    (read,) = islandsim.replay_file(tmp_path / "game.json")
    assert (read.text, read.ending, read.record) == (played.text, played.ending, played.record)
    assert islandsim.legal_moves(played.ending["position"], rules="published") == [[]]


def test_a_game_can_be_cut_in_two_at_a_position(spec, cell):
    played = spec.replay(cell, KEY, 3)
    record, half = played.record, len(played.record["events"]) // 2
    (first,) = islandsim.replay_file(record | {"events": record["events"][:half]})
    (second,) = islandsim.replay_file(
        record | {"start": first.ending["position"], "events": record["events"][half:]}
    )
    assert (first.ending["outcome"], second.ending["outcome"]) == (None, played.ending["outcome"])
    assert second.ending["position"]["players"] == played.ending["position"]["players"]
    with pytest.raises(islandsim.InputError, match="event 1, 'fly away', is impossible"):
        next(islandsim.replay_file(record | {"events": ["fly away"]}))


def test_a_position_has_moves_advice_and_a_simulation(spec, cell):
    start = spec.replay(cell, KEY, 3).record["start"]
    (moves,) = islandsim.legal_moves(start, rules="published")
    advice = islandsim.advise(
        start, rules="published", plans=2, policy=spec.default_policy_to_train, games=20, seed=1
    )
    assert len(advice.rows) == 2
    for plan in advice.rows["plan"]:
        assert plan.split("; ")[0] in moves
        next(islandsim.replay_file({"rules": "published", "start": start, "events": plan.split("; ")}))
    rows = islandsim.simulate(spec.name, start=start, rules="published", games=20, seed=1).rows
    assert set(rows["difficulty"]) == {"position"}
    for other in set(GAMES) - {spec.name}:
        with pytest.raises(islandsim.InputError, match=f"This position is of {spec.name}, not {other}"):
            islandsim.simulate(other, start=start)
