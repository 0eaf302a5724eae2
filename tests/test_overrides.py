"""Overrides: settings for some difficulties or numbers of players."""

import json
import shlex
import tomllib
from pathlib import Path

import pandas as pd
import pytest

import islandsim
from islandsim.games.spec import get_game

FORBIDDEN, FIREBALL = "forbidden-island", "fireball-island"
EXAMPLES = Path(__file__).parent.parent / "examples"
STORED = Path(__file__).parent / "stored"
SMALL_ISLAND = "#######/#######"
FILE = f"""
preset = "published"
hand_limit = 6

[[overrides]]
players = 2
hand_limit = 7
water_meter.1 = 1
abilities.pilot = false

[[overrides]]
difficulty = ["Elite", "legendary"]
max_turns = 30
layout = "{SMALL_ISLAND}"
water_meter = [2, 2, 3, 3, 4]

[[overrides]]
players = [2, 3]
difficulty = "legendary"
hand_limit = 8

[overrides.starting_level]
legendary = 2
"""
RULES = tomllib.loads(FILE)
FIREBALL_RULES = {
    "overrides": [
        {"players": 2, "board": "ridge", "pawns_with_two_players": 2},
        {"difficulty": "calm", "score.heart": 20, "max_turns": 50},
    ]
}


def settings_of(rules, changes=None, game=FORBIDDEN):
    return get_game(game).rule_set(rules, changes).settings


def counts(result):
    return result.rows.drop(columns="rules").reset_index(drop=True)


@pytest.mark.parametrize(
    ("difficulty", "players", "expected"),
    [
        ("novice", 3, (6, 200, [2, 2, 3], True, 4)),
        ("novice", 2, (7, 200, [1, 2, 3], False, 4)),
        ("extreme", 2, (7, 30, [2, 2, 3], False, 4)),
        ("legendary", 2, (8, 30, [2, 2, 3], False, 2)),
        ("legendary", 4, (6, 30, [2, 2, 3], True, 4)),
        (None, 2, (7, 200, [1, 2, 3], False, 4)),
    ],
)
def test_those_whose_conditions_hold_apply_and_later_ones_win(difficulty, players, expected):
    own = settings_of(RULES).for_cell(difficulty, players)
    levels = own.starting_level["legendary"]
    assert (own.hand_limit, own.max_turns, own.water_meter[:3], own.abilities["pilot"], levels) == expected
    assert own.overrides == []


@pytest.mark.parametrize(
    "changes",
    [
        {"hand_limit": 6},
        {"hand-limit": 4, "layout": "classic"},
        {"water_meter.1": 3, "water_meter.4": 5},
        {"water_meter": [1, 2, 3, 4, 5, 6]},
        {"abilities.Pilot": True},
        {"abilities": {"diver": False}},
        {"starting_level.legendary": 3},
    ],
)
def test_a_change_wins_as_if_it_were_made_after_the_overrides(changes):
    rule_set = get_game(FORBIDDEN).rule_set(RULES, None)
    changed = rule_set.changed(changes)
    for one in rule_set.settings.combinations:
        assert changed.for_cell(*one).settings == rule_set.for_cell(*one).changed(changes).settings


def test_overrides_win_over_their_own_dicts_later_keys():
    rules = {"overrides": [{"players": 2, "hand_limit": 7}], "hand_limit": 6}
    assert settings_of(rules).for_cell("normal", 2).hand_limit == 7


@pytest.mark.parametrize(
    ("game", "rules", "grid"),
    [
        (FORBIDDEN, RULES, {"difficulty": "novice,legendary", "players": "2,4"}),
        (FIREBALL, FIREBALL_RULES, {"difficulty": "calm,normal", "players": "2,3", "policy": "random"}),
    ],
)
def test_each_cell_plays_and_is_labelled_as_if_its_rules_were_given_alone(game, rules, grid):
    whole = islandsim.simulate(game, rules=rules, games=20, seed=1, **grid)
    alone = []
    for difficulty, players in whole.rows[["difficulty", "players"]].itertuples(index=False):
        own = whole.rule_set.for_cell(difficulty, players)
        plain = {"preset": own.preset, **own.settings.model_dump()}
        cell = grid | {"difficulty": difficulty, "players": players}
        alone.append(counts(islandsim.simulate(game, rules=plain, games=20, seed=1, **cell)))
    pd.testing.assert_frame_equal(counts(whole), pd.concat(alone, ignore_index=True))
    assert (whole.rows["changes"].nunique(), whole.rows["layout"].nunique()) == (4, 2)


def test_the_command_of_a_run_with_a_dict_repeats_it(command):
    grid = {"difficulty": "legendary", "players": "2,4", "games": 10, "seed": 1}
    result = islandsim.simulate(rules=RULES, changes={"hand_limit": 4}, **grid)
    assert command.json(*shlex.split(result.command)[1:])["meta"]["rules"] == result.meta["rules"]


def test_a_saved_run_resumes_replays_and_has_charts_for_each_layout(tmp_path):
    grid = {"difficulty": "novice,legendary", "players": 2, "seed": 1, "rules": RULES}
    islandsim.simulate(games=20, out=tmp_path, per_game=True, **grid)
    islandsim.simulate(games=60, out=tmp_path, resume=True)
    run = islandsim.load(tmp_path)
    pd.testing.assert_frame_equal(run.rows, islandsim.simulate(games=60, **grid).rows)
    squares = run.chart_data("landing_place").groupby("layout")["row"].max()
    assert squares.to_dict() == {"classic": 5, SMALL_ISLAND: 1}
    record = islandsim.find_example(tmp_path, difficulty="legendary", game_number=3).record
    assert (record["rules"]["hand_limit"], record["rules"]["overrides"]) == (8, [])
    assert next(islandsim.replay_file(record)).ending["outcome"]
    with pytest.raises(islandsim.InputError, match="overrides was"):
        islandsim.simulate(out=tmp_path, resume=True, changes={"max_turns": 200})


def test_tiles_at_a_win_are_counted_on_each_cells_own_island():
    rules = {"water_meter": [0] * 9, "overrides": [{"difficulty": "normal", "layout": SMALL_ISLAND}]}
    run = islandsim.simulate(rules=rules, difficulty="novice,normal", players=2, games=20, seed=1)
    seen = run.chart_data("tiles_at_win").query("share > 0")
    most = seen.groupby("difficulty", observed=True)["tiles"].max()
    assert most.to_dict() == {"novice": 24, "normal": 14}


def test_each_board_of_a_run_has_its_own_map_and_caveat():
    grid = {"difficulty": "normal", "players": "2,3", "policy": "random", "games": 6}
    run = islandsim.simulate(FIREBALL, rules=FIREBALL_RULES, seed=1, **grid)
    spaces = run.chart_data("visits").groupby("layout")["space"].agg(set).to_dict()
    boards = {name: settings_of("default", {"board": name}, FIREBALL).board for name in ("ridge", "crater")}
    assert spaces == {name: set(board.spaces) for name, board in boards.items()}
    assert all(f"Board {name} is a model" in run.meta["caveat"] for name in boards)


class Notices(islandsim.Watcher):
    def __init__(self):
        self.texts = []

    def notice(self, text):
        self.texts.append(text)


def test_a_position_takes_the_overrides_for_its_number_of_players():
    position = islandsim.replay(seed=1, difficulty="novice", players=2, roles="pilot,diver").record["start"]
    position["turn"] = "pilot"
    overrides = [{"players": 2, "abilities.pilot": False}, {"difficulty": "novice", "max_turns": 1}]
    given, plain = {"rules": {"overrides": overrides}}, {"changes": {"abilities.pilot": False}}
    notices = Notices()
    moves = islandsim.legal_moves(position, **given, watcher=notices)
    assert moves == islandsim.legal_moves(position, **plain) != islandsim.legal_moves(position)
    assert "The overrides that name a difficulty do not apply, since a position has none." in notices.texts
    runs = [islandsim.simulate(start=position, games=20, seed=1, **rules) for rules in (given, plain)]
    pd.testing.assert_frame_equal(*map(counts, runs))
    flight = next(move for move in islandsim.legal_moves(position)[0] if move.startswith("fly"))
    record = {"start": position, "events": [flight], **given}
    with pytest.raises(islandsim.InputError, match="impossible"):
        next(islandsim.replay_file(record))
    assert next(islandsim.replay_file(record, changes={"abilities.pilot": True})).ending["outcome"] is None


def test_a_fireball_position_takes_those_for_its_difficulty_too():
    start = tomllib.loads((EXAMPLES / "fireball-position.toml").read_text()) | {"difficulty": "Calm"}
    overrides = [{"difficulty": "calm", "score.heart": 20}, {"difficulty": "normal", "score.penny": 1}]
    run = islandsim.simulate(FIREBALL, start=start, rules={"overrides": overrides}, policy="random", games=2)
    assert set(run.rows["changes"]) == {"score.heart=20"}


def test_a_warning_says_where_it_holds_and_is_given_only_if_that_is_played():
    rules = {"overrides": [{"players": 2, "helicopter_cards": 0}]}
    warning = "No game can be won: there is no helicopter to escape with."
    for players, expected in (("2,3", [f"With 2 players: {warning}"]), (2, [warning]), (3, [])):
        notices = Notices()
        islandsim.simulate(rules=rules, players=players, games=1, watcher=notices)
        assert [text for text in notices.texts if "won" in text] == expected


@pytest.mark.parametrize(
    ("game", "rules"),
    [
        (FORBIDDEN, RULES),
        (FIREBALL, FIREBALL_RULES),
        (
            FIREBALL,
            {"overrides": [{"players": 2, "board": STORED / "board-1.toml", "souvenirs": "island-2"}]},
        ),
    ],
)
def test_the_shown_file_gives_the_same_overrides(command, game, rules):
    text = islandsim.show_rules(game, rules=rules, out="mine.toml")
    shown, given = settings_of("mine.toml", game=game), settings_of(rules, game=game)
    assert all(shown.for_cell(*one) == given.for_cell(*one) for one in given.combinations)
    assert text.count("\n[[overrides]]\n") == len(rules["overrides"])
    assert "No faults" in command.output("rules", "check", "mine.toml")
    assert settings_of(json.loads(given.model_dump_json()), game=game) == given


def test_an_override_can_be_added_to_a_shown_file(command):
    Path("mine.toml").write_text(f"{islandsim.show_rules()}\n[[overrides]]\nplayers = 2\nhand_limit = 7\n")
    assert "Override with 2 players: hand_limit=7." in command.output("rules", "check", "mine.toml")


@pytest.mark.parametrize(
    ("third", "message"),
    [
        ("players = 4\nhand_limit = 0", "line 9: overrides[3]: hand_limit: It should be greater"),
        ("players = 4\nhand_limt = 4", "line 9: overrides[3]: Unknown setting 'hand_limt'"),
        ("hand_limit = 4\nplayers = [2, 9]", "line 9: overrides[3]: players: Give a number from"),
        ("hand_limit = 4\nplayers = true", "line 9: overrides[3]: players: Give a number from"),
        ("hand_limit = 4\nplayers = []", "line 9: overrides[3]: players: It is empty"),
        ("hand_limit = 4\ndifficulty = 'nomal'", "line 9: overrides[3]: difficulty: Unknown difficulty"),
        ("hand_limit = 4", "line 7: overrides[3]: It does not say when it applies"),
        ("players = 4\npreset = 'published'", "line 9: overrides[3]: preset is for the whole file"),
        ("players = 4\nstarting_level.nomal = 1", "line 9: overrides[3]: nomal is not a difficulty"),
        (
            "players = 4\n[overrides.abilities]\npilto = false",
            "line 10: overrides[3]: abilities: Unknown role",
        ),
        (
            "players = 4\nwater_meter = [2, 2]",
            "line 9: overrides[3]: extreme starts at water level 3",
        ),
        (
            "difficulty = 'novice'\nstarting_hand = 4",
            "line 9: overrides[3], on novice with 2 players: starting_hand (4) is over hand_limit (3)",
        ),
        (
            "players = 4\nmax_turns = 'many'\n[[overrides]]\nplayers = 4\nmax_turns = 9",
            "line 9: overrides[3]: max_turns: It should be a valid integer",
        ),
    ],
)
def test_a_fault_in_an_override_is_given_with_its_line(command, third, message):
    first_two = "[[overrides]]\nplayers = 2\nhand_limit = 3\n[[overrides]]\nplayers = 3\nhand_limit = 6\n"
    Path("mine.toml").write_text(f"{first_two}[[overrides]]\n{third}")
    assert message in command.refusal("rules", "check", "mine.toml")


def test_a_later_override_may_put_right_what_an_earlier_one_breaks():
    overrides = [{"players": 2, "hand_limit": 1}, {"players": 2, "starting_hand": 1}]
    assert settings_of({"overrides": overrides}).for_cell("normal", 2).hand_limit == 1


def test_numbers_of_players_outside_the_default_grid_are_checked(command):
    cards = "action_cards = [{move = 4, copies = 9}]"
    Path("named.toml").write_text(f"game = '{FIREBALL}'\n[[overrides]]\nplayers = 5\n{cards}")
    assert "overrides[1]: The deck is too small" in command.refusal("rules", "check", "named.toml")
    Path("met.toml").write_text(f"game = '{FIREBALL}'\n[[overrides]]\ndifficulty = 'calm'\n{cards}")
    warning = "Warning: No game can be set up on calm with 5 players: The deck is too small"
    assert warning in command.output("rules", "check", "met.toml")


def test_training_notes_each_rule_set_that_it_played(tmp_path):
    brief = {"generations": 1, "population": 4, "games": 1, "difficulty": "novice", "players": "2,3"}
    rules = {"overrides": [{"players": 2, "hand_limit": 7}, {"players": 4, "hand_limit": 8}]}
    training = islandsim.train(out=tmp_path / "mine.toml", rules=rules, seed=1, **brief)
    assert training.weights.training["changes"] == ["hand_limit=7", ""]


OWN_RULES = """
[[overrides]]
players = 1
treasure_draws = 3
roles.scout = {starts_on = "Watchtower", flood_peek = 2}
special_cards.flare = {effect = "shore", copies = 2}

[[overrides]]
difficulty = "legendary"
roles.diver.in_game = false
scenario.flooded = ["Fool's Landing"]

[[overrides.scenario.players]]
role = "pilot"
at = "Gold Gate"
"""


def test_roles_cards_and_scenarios_can_be_overridden(command):
    Path("own.toml").write_text(OWN_RULES)
    islandsim.show_rules(rules="own.toml", out="shown.toml")
    assert settings_of("shown.toml") == settings_of("own.toml")
    grid = {"difficulty": "novice,legendary", "players": "1,2", "policy": "random", "games": 100}
    run = islandsim.simulate(rules="own.toml", seed=1, out="run", per_game=True, **grid)
    games = run.per_game().astype({"team": str, "difficulty": str})
    teams = games.groupby(["difficulty", "players"])["team"].agg(
        lambda teams: set("+".join(teams).split("+"))
    )
    assert ["scout" in teams["novice", players] for players in (1, 2)] == [True, False]
    assert (teams["legendary", 1], "diver" in teams["legendary", 2]) == ({"pilot"}, False)
    assert games.groupby("difficulty")["landing_flooded"].all().to_dict() == {
        "novice": False,
        "legendary": True,
    }
    record = islandsim.find_example("run", difficulty="novice", players=1, roles="pilot").record
    assert "flare" in record["rules"]["special_cards"]
    assert next(islandsim.replay_file(record)).ending["outcome"]


def test_every_team_is_made_of_its_own_cells_roles():
    grid = {"difficulty": "novice", "players": "1,2", "roles": "all", "policy": "random", "games": 1}
    rows = islandsim.simulate(rules=tomllib.loads(OWN_RULES), **grid).rows
    assert rows.groupby("players").size().to_dict() == {1: 7, 2: 15}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("roles.scout.flood_peek = 99", "line 19: overrides[3]: roles.scout.flood_peek: It"),
        ("scenario.players = [\n{at = 'Gold Gate'},\n{at = 'Gold Gat'}]", "line 21: overrides[3]"),
    ],
)
def test_a_fault_in_an_overridden_role_or_scenario_is_given_with_its_line(command, text, message):
    Path("own.toml").write_text(f"{OWN_RULES}\n[[overrides]]\nplayers = 1\n{text}")
    assert message in command.refusal("rules", "check", "own.toml")
