"""Flags and settings as people type them give the same result as clean ones, or a message with the cure."""

from pathlib import Path

import pytest

import islandsim
from islandsim.games.spec import get_game
from islandsim.simulator.config.settings import parse_value

TESTS = Path(__file__).parent
POSITION = TESTS / "stored" / "position-1.toml"
QUICK = ("simulate", "--policy=passive", "--seed=1")


def settings_in(text, game="forbidden-island"):
    Path("mine.toml").write_text(text)
    return get_game(game).rule_set("mine.toml", None).settings


@pytest.mark.parametrize("typed", ["1,000", "1 000", "1_000", "1'000", "1e3", "1k", "0.001M", "1000.0"])
def test_a_whole_number(command, typed):
    words = ("simulate", "--policy=passive", "--players=2", "--difficulty=novice")
    meta = command.json(*words, "--games", *typed.split(), f"--seed={typed}")["meta"]
    assert (meta["games"], meta["seed"]) == (1000, 1000)


@pytest.mark.parametrize("typed", ["1.000", "1,00", "1.5", "1,000.5", "1e999"])
def test_a_doubtful_number_is_refused(command, typed):
    assert "--games" in command.refusal(*QUICK, "--games", typed)


@pytest.mark.parametrize(
    "typed",
    [
        "--players 3, 4 --difficulty novice , elite",
        "--players=3 ,4 --difficulty novice elite forbidden-island",
        "--players 3 --difficulty novice --players 4 --difficulty=elite --players 3",
    ],
)
def test_a_list(command, typed):
    clean = command.json(*QUICK, "--games=5", "--players=3,4", "--difficulty=novice,extreme")
    assert command.json(*QUICK, "--games=5", *typed.split())["rows"] == clean["rows"]


def test_a_list_as_a_settings_value(command):
    assert "water_meter = [2, 3, 4, 5]" in command.output(
        "rules", "show", "--set", "water_meter=2,", "3,", "4,5"
    )
    assert (parse_value("1,000"), parse_value("1,500"), parse_value("1,50")) == (1000, 1500, [1, 50])


def test_no_repeated_flag_is_dropped_silently(command):
    for flag, first, second in (
        ("--roles", "pilot", "diver"),
        ("--lineup", "random,random", "passive,random"),
    ):
        assert f"{flag} is given more than once" in command.refusal("simulate", flag, first, flag, second)
    assert "only the last counts" in command.run(*QUICK, "--games=9", "--games=1").stderr
    assert "hand_limit twice" in command.refusal("sweep", "--vary=hand_limit=4", "--vary=Hand-Limit=6")
    assert "turns twice" in command.refusal("tune", "--target=50", "--limit=turns=9", "--limit=Turns=8")


def test_named_values_and_keys_in_any_case(command):
    typed = (
        'Preset = "Published"\ndiver_path = "Straight"\nreshuffle = "When Needed"\nstarting_level.Elite = 5'
    )
    clean = {"diver_path": "straight", "reshuffle": "when-needed", "starting_level.extreme": 5}
    assert settings_in(typed) == get_game("forbidden-island").rule_set("published", clean).settings
    levels = settings_in("difficulties.Calm.knock_down_scale = 0.1", "fireball-island").difficulties
    assert (list(levels), levels["calm"].knock_down_scale) == (["calm", "normal", "fierce"], 0.1)
    with pytest.raises(islandsim.InputError, match=r"diver_path: Unknown value 'anny'\. Did you mean 'any'"):
        settings_in('diver_path = "anny"')


@pytest.mark.parametrize(
    "text",
    [
        "[starting_level]\nMythic = 5\nmythic = 6",
        "[starting_level]\nelite = 5\nextreme = 6",
        "[abilities]\npilot = true\nPilot = false",
        "hand_limit = 4\nHand-Limit = 6",
        "game = 'fireball-island'\n[difficulties.Wild]\n[difficulties.wild]",
        "game = 'fireball-island'\naction_cards = [{move = 4, Move = 5}]",
    ],
)
def test_two_spellings_of_one_key_are_refused(command, text):
    Path("mine.toml").write_text(text)
    assert "are one name" in command.refusal("rules", "check", "mine.toml")


def test_an_island_drawn_with_other_marks_is_refused(command):
    assert "a space is not sea" in command.refusal("rules", "check", TESTS / "inputs" / "spaces-layout.toml")
    for drawing in ("XXXXXXX/XXXXXXX", "#######\n###X###", "  #######/#######"):
        with pytest.raises(islandsim.InputError, match="Use # for a tile"):
            islandsim.show_rules(changes={"layout": drawing})


@pytest.mark.parametrize(
    "drawing", ["\n    .#######\n    #######.\n  ", ".#######\n          #######.", ".####### / #######."]
)
def test_indentation_that_cannot_be_sea_is_dropped(command, drawing):
    assert settings_in(f'layout = """{drawing}"""').layout == ".#######/#######."


@pytest.mark.parametrize("change", ["initial_floods=40", "Starting-Hand=0", "starting_level.novice=3"])
def test_a_change_that_a_position_makes_meaningless_only_warns(command, change):
    words = (*QUICK, "--games=50", "--from", POSITION, "--format=csv")
    done = command.run(*words, "--set", change)
    assert (done.stdout, "changes nothing" in done.stderr) == (command.output(*words), True)


def test_a_set_up_change_that_another_needs_still_counts(command):
    words = (*QUICK, "--games=5", "--from", POSITION, "--set=hand_limit=1", "--set=starting_hand=1")
    assert command.json(*words)["meta"]["rules"]["hand_limit"] == 1


def test_a_run_from_a_position_resumes_whatever_set_up_it_saved(command):
    Path("few.toml").write_text("initial_floods = 3")
    words = (*QUICK, "--from", POSITION, "--set=initial_floods=3", "--rules=default")
    command.output(*words, "--games=5", "--out=dropped")
    command.output(*words[:-1], "--rules=few.toml", "--games=5", "--out=kept")
    for folder, floods in (("dropped", 6), ("kept", 3)):
        meta = command.json(*words, "--games=9", "--out", folder, "--resume")["meta"]
        assert (meta["games"], meta["rules"]["initial_floods"]) == (9, floods)
