"""`rules show` and `rules check`."""

import tomllib
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import islandsim
from islandsim.games.spec import GAMES, get_game
from islandsim.simulator.config.parameters import asked_to_vary

STORED = Path(__file__).parent / "stored"


@pytest.mark.parametrize(
    ("game", "changes"),
    [
        ("forbidden-island", {}),
        (
            "forbidden-island",
            {"layout": "#######/#######", "starting_level": {"very hard": 6}, "water_meter.2": 3},
        ),
        ("fireball-island", {"action_cards.2.move": 3}),
        ("fireball-island", {"board": STORED / "board-1.toml", "difficulties.wild.knock_down_scale": 2.0}),
    ],
)
def test_the_shown_file_is_complete_and_gives_the_same_settings(command, game, changes):
    text, played = (
        islandsim.show_rules(game, rules="published", changes=changes, out="mine.toml"),
        get_game(game),
    )
    assert set(played.settings.model_fields) - {"overrides"} <= set(tomllib.loads(text))
    assert played.rule_set("mine.toml", None).settings == played.rule_set("published", changes).settings
    assert played.title in command.output("rules", "check", "mine.toml")
    assert "already exists" in command.refusal("rules", "show", "--out", "mine.toml")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (
            "hand_limit = 6\n\nsandbag_card = 99",
            "line 3: sandbag_cards: It should be less than or equal to 30",
        ),
        ("# hand_limit\nhand_limt = 6", "line 2: Unknown setting 'hand_limt'. Did you mean 'hand_limit'?"),
        ("[abilities]\ndiver = true\npilto = false", "line 3: abilities: Unknown role 'pilto'"),
        ("max_turns = 9\nlayout = '''\n###\n...\n'''", "line 2: layout: The layout has 3 tiles"),
        ("[starting_level]\nnovice = 1\nmythic = 12", "line 3: mythic starts at water level 12"),
        ("game = 'fireball-island'\nhand_size = 2\n[score]\nheart = -1", "line 4: score.heart"),
        ("preset = 'publishd'", "line 1: Unknown preset"),
        ("hand_limit = 6\nlayout = classic", "line 2"),
    ],
)
def test_a_fault_is_given_with_its_key_and_line(command, text, message):
    Path("mine.toml").write_text(text)
    assert message in command.refusal("rules", "check", "mine.toml")


@pytest.mark.parametrize("text", ["helicopter_cards = 0", "hand_limit = 3", "max_turns = 3"])
def test_a_game_that_cannot_be_won_is_warned_of(command, text):
    Path("mine.toml").write_text(text)
    assert "Warning: No game can be won" in command.output("rules", "check", "mine.toml")


KEYS = st.sampled_from(
    [key for game in GAMES for key in islandsim.list_settings(game)["setting"]]
    + ["water_meter.1", "score", "game"]
)
VALUES = st.sampled_from(
    [
        "0",
        "-1",
        "7",
        "1e99",
        "nan",
        "true",
        "'all'",
        "[]",
        "[[1]]",
        "[2,3]",
        "{a=1}",
        "{1=2}",
        "'#/#'",
        "1..3",
        "all",
        "9" * 30,
    ]
)


@pytest.mark.slow
@settings(max_examples=300, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    st.sampled_from(GAMES), st.lists(st.tuples(KEYS, VALUES | st.text(max_size=4)), min_size=1, max_size=3)
)
def test_any_rules_file_and_any_vary_is_accepted_or_refused(tmp_path, game, pairs):
    texts, file = [f"{key}={value}" for key, value in pairs], tmp_path / "mine.toml"
    file.write_text("\n".join(texts), "utf-8", errors="replace")
    standard = get_game(game).rule_set("default", None).settings
    for read in (lambda: islandsim.check_rules(file, game), lambda: asked_to_vary(standard, texts)):
        try:
            assert read()
        except islandsim.InputError as error:
            assert len(str(error)) < 600
