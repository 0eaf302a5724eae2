"""The rules sheet: every change reaches the page in a player's words, and in the right rows."""

import html
import re
from pathlib import Path

import pytest

import islandsim
from islandsim.games.spec import get_game
from islandsim.reports.page import filled_in
from islandsim.reports.sheet import Sheet
from islandsim.simulator.config.overrides import Combination
from islandsim.simulator.core.intervals import wilson
from islandsim.simulator.fireball_island import pieces as fireball
from islandsim.simulator.fireball_island import settings as fireball_settings
from islandsim.simulator.forbidden_island.pieces import EFFECTS
from islandsim.simulator.forbidden_island.roles import Role
from islandsim.simulator.forbidden_island.scenario import Scenario, Seat
from islandsim.simulator.forbidden_island.settings import Settings
from islandsim.simulator.forbidden_island.special_cards import SpecialCard

EXAMPLES = Path(__file__).parent.parent / "examples"
FIREBALL = "fireball-island"


def sheet(game="forbidden-island", *, players=None, difficulty=None, **rules):
    rules = {"game": game, "preset": "published", **rules}
    return islandsim.rules_sheet(rules=rules, players=players, difficulty=difficulty, note=False)


def words(page):
    """The text that a reader sees."""
    return " ".join(html.unescape(re.sub(r"<[^>]*>", " ", page.rpartition("</style>")[2])).split())


def setup_rows(page):
    table = re.search(r'<table class="setup">.*?</table>', page, re.DOTALL)[0]
    return [words(row) for row in re.findall(r"<tr>.*?</tr>", table, re.DOTALL)]


def cards(page):
    return [words(card) for card in re.findall(r"<article.*?</article>", page, re.DOTALL)]


# A change to each setting. Whoever adds a setting must add one here, and then give it words.
FORBIDDEN_CHANGES = {
    "overrides": [{"players": 2, "hand_limit": 7}],
    **{"diver_path": "straight", "navigated_diver": "dives", "helicopter_rescue": True, "skull_loses": False},
    **{"hand_limit_check": "after-draws", "reshuffle": "when-needed", "layout": "skull-island"},
    **{"actions_per_turn": 4, "hand_limit": 6, "starting_hand": 0, "treasure_draws": 3, "max_turns": 30},
    **{"cards_per_treasure": 4, "cards_to_capture": 3, "waters_rise_cards": 2, "helicopter_cards": 2},
    **{"sandbag_cards": 1, "initial_floods": 4, "water_meter": [2, 3, 4], "treasures_to_win": 3},
    **{"engineer_tiles": 3, "navigator_steps": 3, "pilot_flights": 2},
    "starting_level": {"normal": 3},
    "abilities": {"diver": False},
    "rewards": {"fire": "sandbags"},
    "roles": {
        "pilot": {
            **{"like": "messenger", "starts_on": "Watchtower", "in_game": False, "swims": "nearest"},
            **{"actions_per_turn": 4, "hand_limit": 6, "treasure_draws": 0, "cards_to_capture": 3},
            **{"diagonals": True, "dives": True, "takes_cards": True, "shore_range": 0, "give_range": 2},
            **{"steps_per_move": 2, "carries": 1, "moves_others": 1, "shore_tiles": 2, "cards_per_gift": 2},
            **{"flights_per_turn": 2, "flights_per_game": 3, "flight_cost": 0},
            **{"flood_peek": 1, "fewer_floods": 1},
        }
    },
    "special_cards": {"sandbags": {"size": 2, "copies": 1}},
    "scenario": {
        "tiles": ["Watchtower", *"?" * 23],
        "flooded": ["Watchtower"],
        "sunk": ["Watchtower"],
        "players": [{"role": "pilot"}],
    },
}
FIREBALL_CHANGES = {
    "overrides": [{"players": 2, "hand_size": 4}],
    **dict.fromkeys(("three_snapshots", "helipad_with_snapshots"), "ends-game"),
    **{"last_fireball": "nothing", "first_boarding": "last-turns", "aboard_to_end": 1, "board": "ridge"},
    **{"snapshots_to_board": 2, "last_turns": 1, "equal_turns": True, "max_turns": 30, "hand_size": 3},
    **{"starting_souvenirs": 0, "pawns_with_two_players": 1, "tokens_per_colour": 10},
    **{"snapshots_per_colour": 3, "scar_fireballs": 0, "tracker_fireballs": 2, "heart_fireballs": 0},
    **{"points_by_seat": [0, 1], "souvenirs_by_seat": [0, 1]},
    "action_cards": [{"copies": 20, "move": 5}],
    "souvenirs": [],
    "score": {"tokens": [1, 2], "heart": 1, "penny": 1, "snapshot": 1},
    "difficulties": {"normal": {"cataclysms_per_fireball": 2, "knock_down_scale": 2.0}},
    "odds": {
        **{"ember_flies_off": 0.5, "ember_accuracy": 0.5, "marble_stops": 0.1, "carry": 1},
        "knock_down": dict.fromkeys(fireball_settings.KnockDown.model_fields, 0.3),
        "falls": {"stable": {"in_place": 0.3, "across": 0.3}, "unstable": {"river": 0.5, "off_map": 0.2}},
    },
}
SYNONYMS = [
    ["sandbag_cards", "special_cards.sandbags.copies"],
    ["pilot_flights", "roles.pilot.flights_per_turn"],
]


def single_changes(table, prefix=""):
    for key, value in table.items():
        if isinstance(value, dict) and not prefix.startswith("odds.falls"):
            yield from single_changes(value, f"{prefix}{key}.")
        else:
            yield prefix + key, value


def test_there_is_a_change_to_every_setting_and_trait():
    given = {
        Settings: FORBIDDEN_CHANGES,
        Role: FORBIDDEN_CHANGES["roles"]["pilot"],
        SpecialCard: {"effect", *FORBIDDEN_CHANGES["special_cards"]["sandbags"]},
        Scenario: FORBIDDEN_CHANGES["scenario"],
        Seat: ("role", "at", "hand"),  # as in the scenario's own test
        fireball_settings.Settings: FIREBALL_CHANGES,
        fireball_settings.Score: FIREBALL_CHANGES["score"],
        fireball_settings.MarbleOdds: FIREBALL_CHANGES["odds"],
        fireball_settings.Difficulty: FIREBALL_CHANGES["difficulties"]["normal"],
    }
    for schema, changes in given.items():
        assert set(changes) == set(schema.model_fields), schema


@pytest.mark.parametrize(
    ("game", "changes"), [("forbidden-island", FORBIDDEN_CHANGES), (FIREBALL, FIREBALL_CHANGES)]
)
def test_every_change_has_words_of_its_own_and_none_is_a_settings_name(game, changes):
    spec = get_game(game)
    published = spec.rule_set("published", None)
    alike = {}
    for key, value in [("overrides", []), *single_changes(changes)]:  # the first changes nothing
        contents = Sheet(spec.sheet, published.changed({key: value}).settings, [Combination("normal", 2)])
        text = words(filled_in(spec.sheet.template, game="", title="", sheet=contents, note=None))
        text += " ".join(entry.part.text for entry in contents.rules("note"))
        assert "_" not in text, key
        alike.setdefault(text, []).append(key)
    assert [keys for keys in alike.values() if len(keys) > 1 and keys not in SYNONYMS] == []


def test_every_effect_and_action_has_words_of_its_own():
    own = {f"card{number}": {"effect": effect} for number, effect in enumerate(EFFECTS)}
    texts = re.findall(r"is a new special card: (\S.*?\u201d)", words(sheet(special_cards=own, players=2)))
    assert len(set(texts)) == len(EFFECTS)
    page = sheet(
        FIREBALL,
        players=2,
        action_cards=[{"move": 5, "action": action} for action in fireball.ACTIONS],
        souvenirs=[{"name": "hat", "effect": effect} for effect in fireball.EFFECTS],
    )
    assert len(set(re.findall(r"<td>1</td><td>5</td><td>(.+?)</td>", page))) == len(fireball.ACTIONS)
    assert len(set(re.findall(r"<td>1</td><td>Hat</td><td>(.+?)</td>", page))) == len(fireball.EFFECTS)


def test_the_printed_game_has_no_changes_and_the_default_preset_has_five(tmp_path):
    islandsim.show_rules(rules="published", out=tmp_path / "full.toml")
    page = islandsim.rules_sheet(rules=tmp_path / "full.toml", note=False)
    assert "Changed rules None." in words(page)
    assert "Not in the box" not in page
    assert setup_rows(page)[1:] == ["2\u20134 Novice 1", "Normal 2", "Extreme 3", "Legendary 4"]
    assert len(cards(page)) == 8
    assert not re.search(r"https?:|<script|<img", page)
    changed = islandsim.rules_sheet(note=False).partition("Changed rules")[2].partition("</ul>")[0]
    assert changed.count("<li") == 5


def test_the_table_has_what_varies_and_a_sentence_has_what_does_not():
    overrides = [
        {"players": 2, "difficulty": "novice", "initial_floods": 4, "sandbag_cards": 4},
        {"players": 2, "difficulty": "normal", "starting_level.normal": 3, "helicopter_cards": 2},
        {"players": 5, "cards_per_treasure": 6},
    ]
    page = sheet(difficulty="novice,normal", hand_limit=6, waters_rise_cards=2, overrides=overrides)
    assert setup_rows(page) == [
        "Players Level Water starts on mark Tiles flooded usually 6 Treasure deck",
        "2 Novice 1 4 Add 2 Sandbags",
        "Normal 3 6 Take out 1 Helicopter",
        "3 or 4 Novice 1 6 \u2013",
        "Normal 2 6 \u2013",
        "5 Novice 1 6 Add 1 of each treasure",
        "Normal 2 6 Add 1 of each treasure",
    ]
    text = words(page)
    assert "The hand limit is 6 cards, instead of 5." in text
    assert "Take 1 Waters Rise card out of the deck." in text
    assert "You also need: 2 more Sandbags cards; 1 more card of each treasure." in text
    assert "3 3 Normal 2 players 2 2 Normal 3\u20135 players 1 2 Novice" in text
    titles = [card.split()[2] for card in cards(page) if not card.startswith("Role")]
    assert titles == ["Helicopter", "Sandbags", "Sandbags", "Earth", "Ocean", "Wind", "Fire"]


def test_whatever_else_varies_has_a_letter_in_its_rows():
    overrides = [
        {"players": 2, "layout": "####/####/####/####", "abilities.pilot": False},
        {"difficulty": "normal", "water_meter": [1, 2, 6]},
    ]
    page = sheet(difficulty="novice,normal", players="2,3", overrides=overrides)
    assert setup_rows(page)[1:] == ["2 Novice 1 A", "Normal 2 A B", "3 Novice 1 \u2013", "Normal 2 B"]
    text = words(page)
    assert "The island A With 2 players 16 tiles" in text
    assert "A With 2 players: Leave Crimson Forest, " in text
    assert "The water meter B On Normal Mark Flood cards Start here 4 You lose 3 6 2 2 Normal 1 1" in text
    flying, plain = (card for card in cards(page) if card.startswith("Role Pilot"))
    assert "Once a turn, fly" in flying
    assert flying.endswith("With 3 players")
    assert plain == "Role Pilot You have no special ability. Start on Fool's Landing. A With 2 players"


def test_each_drawing_shares_its_letter_with_its_sentence():
    overrides = [
        {"players": 2, "layout": "skull-island", "water_meter": [1, 2]},
        {"players": 3, "layout": "bone-island", "water_meter": [2, 3]},
    ]
    page = sheet(difficulty="novice", overrides=overrides)
    assert setup_rows(page)[1:] == ["2 Novice 1 A", "3 Novice 1 B", "4 Novice 1 \u2013"]
    assert "B With 3 players: Use this sheet's water meter, which reads 2, 3 from" in words(page)


def test_a_roles_card_does_not_vary_with_the_games_hand_limit():
    page = sheet(roles={"diver": {"hand_limit": 6}}, overrides=[{"players": 2, "hand_limit": 6}])
    assert len(cards(page)) == 8
    assert [card.split()[1] for card in cards(page) if "Your hand limit is 6" in card] == ["Diver"]


def test_a_scenario_is_drawn_and_listed():
    text = words(islandsim.rules_sheet(rules=EXAMPLES / "puzzle.toml", note=False))
    assert "Watchtower Iron Gate 1 Bronze Gate" in text
    assert "Misty Marsh flooded Lost Lagoon sunk" in text
    assert "2 Engineer Gold Gate 1 Fire, 1 Ocean and 1 dealt from the deck" in text
    assert "Flood no others." in text


def test_a_number_of_players_that_cannot_play_is_left_out_with_a_notice(command):
    seats = 'scenario.players=[{role="pilot"},{role="diver"},{role="engineer"}]'
    done = command.run("rules", "sheet", "--set", seats, "--no-note", "--out", "s.html")
    assert "leaves out games of 2" in done.stderr
    assert "For 3 or 4 players." in words(Path("s.html").read_text("utf-8"))


def test_the_note_has_the_rates_that_simulate_gives_and_comes_last():
    run = {"rules": EXAMPLES / "overrides.toml", "difficulty": "legendary", "games": 50, "seed": 7}
    players, _, note = words(islandsim.rules_sheet(skill=0.5, **run)).partition("Note for the designer")
    wins = islandsim.simulate(skill=0.5, **run).rows["wins"]
    rates = [(n / 50, *wilson(n / 50, 50)) for n in wins]
    row = " ".join(f"{rate:.1%} ({100 * low:.1f} to {100 * high:.1f})" for rate, low, high in rates)
    assert "greedy@0.5, of 50 games for each figure" in note
    assert f"2 players 3 players 4 players Legendary {row}" in note
    assert "Seed 7" in note
    assert "not measured on people" in note
    assert "%" not in players


def test_fireball_island_has_its_scores_and_its_caveat_and_is_found_from_the_file():
    run = {
        "rules": EXAMPLES / "fireball-cards.toml",
        "difficulty": "calm",
        "players": 2,
        "games": 4,
        "seed": 1,
    }
    players, _, note = words(islandsim.rules_sheet(**run)).partition("Note for the designer")
    assert "5 or more tokens of one colour 15 The Heart of Vul-Kar 10" in players
    assert "10 5 Launch 1 ember" in players
    assert "Board ridge is a model" in note
    assert "fells a pawn on a bridge is 70%, not 90%" in note
    seats = islandsim.simulate(FIREBALL, policy="balanced", **run).tables["by_seat"]
    assert re.findall(r"([\d.]+)% \(", note) == [f"{100 * rate:.1f}" for rate in seats["win_rate"]]


def test_users_text_stays_text(tmp_path):
    path = tmp_path / "a&b.toml"
    path.write_text('[starting_level]\n"<script>\\u001b" = 2\n', "utf-8")
    page = islandsim.rules_sheet(rules=path, difficulty=["<script>\x1b"], players=2, games=2)
    assert "<h1>A&amp;b</h1>" in page
    assert r"&lt;script&gt;\x1b" in page
    assert "<script" not in page + islandsim.rules_sheet(title="<script>", note=False)


def test_out_is_checked_before_any_game_and_replaced_only_if_asked(command):
    Path("sheet.html").write_text("mine")
    endless = ("rules", "sheet", "--games", "1000000000", "--out")
    assert "--overwrite" in command.refusal(*endless, "sheet.html")
    assert "Cannot write in" in command.refusal(*endless, "missing/sheet.html")
    assert "should end in .html" in command.refusal(*endless, "sheet.pdf")
    assert "Leave --games out" in command.refusal(*endless, "other.html", "--no-note")
    assert [(path.name, path.read_text()) for path in Path().iterdir()] == [("sheet.html", "mine")]
    command.output("rules", "sheet", "--out", "sheet.html", "--overwrite", "--no-note")
    page = Path("sheet.html").read_text("utf-8")
    assert "Setting up" in page
    assert "designer" not in page
