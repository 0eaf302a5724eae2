"""Listing, writing and varying a designer's own roles, cards and scenario."""

import tomllib
from pathlib import Path

import pytest

import islandsim
from islandsim.games.forbidden_island.file_tables import EFFECT_MEANINGS
from islandsim.games.forbidden_island.spec import SPEC
from islandsim.simulator.config.parameters import asked_to_vary
from islandsim.simulator.config.rules_file import rules_text
from islandsim.simulator.forbidden_island.pieces import EFFECTS
from islandsim.simulator.forbidden_island.roles import Role

EXAMPLES = Path(__file__).parents[2] / "examples"
EXPANSION = EXAMPLES / "expansion.toml"
FEW = {"rules": EXPANSION, "difficulty": "novice", "roles": "scout,builder", "games": 200, "seed": 1}


def settings_of(rules):
    return SPEC.rule_set(rules, None).settings


def test_each_trait_and_effect_is_listed_once_with_its_meaning():
    listed = islandsim.list_settings().set_index("setting")
    traits = listed[listed.index.str.startswith("roles.")]
    assert list(traits["meaning"]) == [field.description for field in Role.model_fields.values()]
    assert listed.loc["roles.NAME.shore_range", "published"] == "1"
    assert {"special_cards.NAME.effect", "rewards.TREASURE", "scenario.tiles"} <= set(listed.index)
    assert sorted(EFFECT_MEANINGS) == sorted(EFFECTS)


@pytest.mark.parametrize("name", ["solo", "five-and-six", "expansion", "treasure-powers", "puzzle"])
def test_a_written_file_gives_the_same_settings(tmp_path, name):
    rule_set = SPEC.rule_set(EXAMPLES / f"{name}.toml", None)
    whole = islandsim.show_rules(rules=EXAMPLES / f"{name}.toml")
    for text in (whole, rules_text(rule_set, "", only_changes=True)):
        (tmp_path / "mine.toml").write_text(text, "utf-8")
        assert settings_of(tmp_path / "mine.toml") == rule_set.settings


def test_tables_can_be_pasted_under_the_shown_file():
    shown = islandsim.show_rules()
    assert SPEC.rule_set(tomllib.loads(shown), None).changes == ""
    assert "shore_tiles is the setting engineer_tiles" in shown
    pasted = '[scenario]\nsunk = ["Watchtower"]\n[rewards]\nfire = "sandbags"\n[roles.ace]\nlike = "pilot"\n'
    assert len(SPEC.rule_set(tomllib.loads(shown + pasted), None).changes.split(";")) == 3


def test_a_key_that_the_file_leaves_out_can_be_varied():
    vary = ["roles.scout.swims=all", "abilities.scout=all", "special_cards.sandbags.size=1..2"]
    assert list(asked_to_vary(settings_of(EXPANSION), vary).values()) == [
        ["adjacent", "nearest", "anywhere"],
        [False, True],
        [1, 2],
    ]
    study = islandsim.sweep(vary="roles.builder.cards_to_capture=1,6", **FEW)
    cheap, dear = study.rows["win_rate"]
    assert cheap > dear + 0.2


def test_a_key_that_the_file_leaves_out_can_be_tuned():
    vary = ["roles.builder.cards_to_capture=3", "roles.messenger.give_range=1"]
    changes = islandsim.tune(target=50, vary=vary, **FEW).rows["changes"][0]
    assert changes == "roles.builder.cards_to_capture 4 to 3; roles.messenger.give_range any to 1"


def test_sensitivity_steps_only_what_a_file_gives_its_roles_and_cards():
    def stepped(rules):
        return {step.setting for step in SPEC.search_space.steps(settings_of(rules))}

    printed = stepped("published")
    assert "treasures_to_win" in printed
    assert {key.partition(".")[0] for key in printed if "." in key} == {"abilities"}
    assert stepped(EXAMPLES / "puzzle.toml") == printed
    assert stepped(EXPANSION) - printed == {
        *(f"abilities.{role}" for role in ("archaeologist", "scout", "builder")),
        *("roles.archaeologist.cards_to_capture", "roles.scout.flood_peek"),
        *("roles.builder.actions_per_turn", "roles.builder.hand_limit"),
        *("special_cards.ebb-tide.size", "special_cards.ebb-tide.copies"),
    }


def test_a_starter_scenario_fixes_the_whole_set_up(command):
    deal = ("rules", "scenario", "--rules", EXPANSION, "--players", 6, "--seed", 1)
    assert "Wrote" in command.output(*deal, "--roles", "scout", "--out", "puzzle.toml")
    assert "already exists" in command.refusal(*deal, "--out", "puzzle.toml")
    assert "one team" in command.refusal(*deal, "--roles", "all")
    assert "No faults." in command.output("rules", "check", "puzzle.toml")
    scenario = tomllib.loads(Path("puzzle.toml").read_text("utf-8"))["scenario"]
    assert list(map(len, scenario["tiles"])) == [2, 4, 6, 6, 4, 2]
    assert "scout" in [seat["role"] for seat in scenario["players"]]
    for seed in (2, 3):
        start = islandsim.replay(rules="puzzle.toml", difficulty="novice", policy="random", seed=seed)
        assert [start.record["start"][key] for key in ("players", "flooded")] == [
            scenario["players"],
            scenario["flooded"],
        ]


def test_a_description_counts_a_scenario_and_still_tells_two_apart():
    one, other = (
        SPEC.rule_set(EXAMPLES / "puzzle.toml", {"scenario.players.1.at": tile})
        for tile in ("Watchtower", "Observatory")
    )
    assert len(one.description) < 250 < len(one.changes)
    assert one.description != other.description
