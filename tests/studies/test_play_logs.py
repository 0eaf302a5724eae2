"""The logs that `calibrate` reads: apps' exports, and sheets as people keep them. All are synthetic."""

import json
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import islandsim
from islandsim.studies.calibrate.log_files import LogFiles

INPUTS = Path(__file__).parents[1] / "inputs"
CLEAN = "difficulty,players,result,roles,group\nnovice,2,won,diver+pilot,Café\nextreme,4,lost,,Café\n"
WIDE = "play ID,game ID,game name,comments," + ",".join(
    f"player {seat} {field}" for seat in range(1, 6) for field in ("name", "color", "win")
)


@pytest.fixture
def calibrate(command):
    return lambda *words: command.json("calibrate", *words, "--games=1", "--policy=passive")


def counts(study):
    (row,) = (row for row in study["rows"] if row["group"] == "(all)")
    return row["plays"], row["wins"]


def played(study):
    return {(row["rules"], row["difficulty"], row["players"]) for row in study["tables"]["fit"]}


def entries(path, encoding=None):
    return [entry for _, entry in LogFiles.read([Path(path)], {}, encoding, needs_level=True).entries]


def bg_stats(*plays, name="plays.bgsplay"):
    won = {"gameRefId": 1, "playerScores": [{"winner": 1, "role": None}, {"winner": 0}], "bggId": None}
    games = [{"id": 1, "name": "Die verbotene Insel", "bggId": 65244}]
    data = {"about": "Synthetic", "games": games, "plays": [won | play for play in plays]}
    Path(name).write_text(json.dumps(data))
    return name


@pytest.mark.parametrize(
    ("name", "right", "left_out"),
    [
        ("bgstats-export.json", (3, 2), {"no_level": 1, "ignored": 1, "other_game": 1}),
        ("bgg-plays.xml", (3, 2), {"no_players": 1, "incomplete": 1, "ignored": 1, "other_game": 1}),
        ("mixed-games.csv", (2, 2), {"other_game": 3}),
        ("flattened-bgstats.csv", (2, 1), {}),
    ],
)
def test_an_export_is_counted_and_the_rest_accounted_for(calibrate, name, right, left_out):
    study = calibrate(INPUTS / name)
    assert (counts(study), study["meta"]["left_out"]) == (right, left_out)
    assert sum(text.startswith("Left out") for text in study["findings"]) == len(left_out)


def test_a_board_gives_the_level_and_the_layout(calibrate):
    assert played(calibrate(INPUTS / "bgstats-export.json")) == {
        ("default", "legendary", 2),
        ("default with layout=skull-island", "normal", 3),
        ("default", "extreme", 2),
    }


def test_plays_without_a_level_take_the_one_given(calibrate, command):
    study = calibrate(INPUTS / "bgstats-export.json", "--difficulty", "Novice")
    assert (counts(study), ("default", "novice", 2) in played(study)) == ((4, 3), True)
    assert "--difficulty" in command.refusal("calibrate", bg_stats({"comments": "abnormally fun"}))
    assert "Did you mean 'novice'" in command.refusal("calibrate", bg_stats({}), "--difficulty=novise")


def test_what_is_unclear_is_never_guessed(calibrate):
    log = bg_stats(
        {"board": "Novice", "comments": "Legendary next time. A classic."},
        {"board": "Novice\uff0fHarbour"},
        {"comments": "Novice, and then normal"},
        {"board": "Novice\uff0fSkull Island\uff0fBone Island"},
        {"board": "Novice", "playerScores": [{"winner": True}] * 9},
        {"board": "Novice", "ignored": 1},
    )
    study = calibrate(log, "--difficulty=normal", "--set=layout=coral-reef")
    assert (counts(study), played(study)) == ((2, 2), {("default with layout=coral-reef", "novice", 2)})
    assert study["meta"]["left_out"] == dict.fromkeys(
        ("several_levels", "several_layouts", "player_count", "ignored"), 1
    )
    assert "no difference: Harbour." in " ".join(study["findings"])


def test_the_game_itself_is_no_player(calibrate):
    scores = [{"winner": False}, {"winner": False}, {"winner": True, "metaData": '{"isNpc":1}'}]
    study = calibrate(bg_stats({"board": "normal", "playerScores": scores}))
    assert (counts(study), played(study)) == ((1, 0), {("default", "normal", 2)})


@pytest.mark.parametrize(
    ("typed", "roles"),
    [
        (["The Pilot (red)", "navigater"], ("navigator", "pilot")),
        (["Blue", "grey"], ("messenger", "pilot")),
        (["purple", "DIVER"], ("diver",)),
        (["pilot", "blue"], ()),
    ],
)
def test_roles_are_read_as_they_are_typed(command, monkeypatch, typed, roles):
    from islandsim.studies.calibrate import study

    simulated, simulate = [], study._simulate_curves
    monkeypatch.setattr(
        study, "_simulate_curves", lambda *given: simulated.extend(given[1].values()) or simulate(*given)
    )
    log = bg_stats({"board": "normal", "playerScores": [{"role": role} for role in typed]})
    findings = " ".join(islandsim.calibrate(log, games=1, policy="passive").findings)
    assert {cell.roles for cell in simulated} == {(), roles}
    assert ("drawn at random" in findings) == (len(roles) < len(typed))


def test_a_play_in_several_files_counts_once_by_its_fullest_copy(calibrate):
    first = bg_stats({"uuid": "A", "bggId": 2}, {"uuid": "B", "board": "normal"}, name="first.json")
    second = bg_stats({"uuid": "b", "board": "normal"}, {"uuid": "C", "bggId": 5, "board": "normal"})
    study = calibrate(first, second, INPUTS / "bgg-plays.xml", "--difficulty=legendary")
    assert (counts(study), study["meta"]["left_out"]["duplicate"]) == ((4, 3), 3)
    assert {level for _, level, _ in played(study)} == {"novice", "normal", "extreme"}


def test_python_takes_one_path_or_several(command):
    sheet, page = INPUTS / "mixed-games.csv", INPUTS / "bgg-plays.xml"
    for plays, right in ((sheet, 2), (str(sheet), 2), ([sheet, str(page), sheet], 5)):
        assert islandsim.calibrate(plays, games=1, policy="passive").rows["plays"].tolist() == [right]


def test_boardgamegeeks_wide_sheet(calibrate):
    rows = [
        '2,65244,Forbidden Island,"Elite\nclose, but, won, at last",A,Pilot,,B,red,1.0,,,0',
        "8,65244,Forbidden Island,novice,A,,0,B,,0,C,,0",
        "9,65244,Forbidden Island,novice",
        "10,1,Made-up Game,novice,A,,1,B,,1",
    ]
    Path("wide.csv").write_text("\n".join([WIDE, *rows]))
    study = calibrate("wide.csv")
    assert (counts(study), played(study)) == ((2, 1), {("default", "extreme", 2), ("default", "novice", 3)})
    assert calibrate("wide.csv", INPUTS / "bgg-plays.xml")["meta"]["left_out"]["duplicate"] == 1


def test_a_sheets_quantities_and_marks_count_and_its_row_numbers_do_not(calibrate):
    text = (
        "game,play id,level,players,result,winner,quantity,incomplete\n"
        "1,1,novice,2,won,Ann,3,\n2,2,novice,2,,,2,yes\n3,3,novice,2,lost,,,0\n"
    )
    for name in ("a.csv", "b.csv"):
        Path(name).write_text(text)
    study = calibrate("a.csv", "b.csv")
    assert (counts(study), study["meta"]["left_out"]) == ((8, 6), {"incomplete": 4})


def test_a_missing_column_is_named_and_can_be_mapped(calibrate, command):
    Path("plays.csv").write_text("Our plays\nlevel;players;Ergebnis;game\nnovice;2;won;first\n")
    refusal = command.refusal("calibrate", "plays.csv")
    assert all(part in refusal for part in ("no column for the result", "Ergebnis", "--column result="))
    mapped = ("plays.csv", "--column", "result=ergebnis")
    assert "another game (first)" in command.refusal("calibrate", *mapped)
    assert counts(calibrate(*mapped, "--column=game=")) == (1, 1)
    assert "heading 'Gruppe'" in command.refusal("calibrate", *mapped, "--column=group=Gruppe")


def test_an_encoding_is_named_and_never_guessed(calibrate, command):
    sheet = INPUTS / "cp1251.csv"
    assert "--encoding" in command.refusal("calibrate", sheet)
    assert "such as cp1252" in command.refusal("calibrate", sheet, "--encoding=russian")
    study = calibrate(sheet, INPUTS / "bgstats-export.json", "--encoding=cp1251")
    assert [row["group"] for row in study["rows"]] == ["Семья", "Клуб", "(no group)", "(all)"]
    assert counts(study) == (5, 3)


@pytest.mark.parametrize("name", ["bgstats-export.json", "bgg-plays.xml", "mixed-games.csv"])
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_any_unicode_opens_under_any_name(tmp_path, name, encoding):
    (tmp_path / "saved.txt").write_text((INPUTS / name).read_text("utf-8"), encoding, newline="\r\n")
    assert entries(tmp_path / "saved.txt") == entries(INPUTS / name)


@pytest.mark.parametrize(
    ("saved", "encoding"),
    [
        (CLEAN.replace(",", ";").encode("cp1252"), "cp1252"),
        (CLEAN.replace(",", "\t").replace("\n", "\r\n").encode("utf-16"), None),
        (("\ufeffsep=,\nOur playtests, spring\n,,,\n" + CLEAN.replace("\n", "\n,,,,\n\n")).encode(), "utf-8"),
        (
            "Date;Level;# Players;Won?;Team;Group;Mood\n"
            '1.2.;novice;2,0;YES;"Pilot, Diver";Café;"long;\nnote"\n;extreme;4 players;0;;Café\n'.encode(),
            None,
        ),
        (
            "difficulty,players,lost,roles,group\nnovice,,no,pilot and diver,Café\n"
            "extreme,four,TRUE,random,Café".encode(),
            None,
        ),
    ],
)
def test_a_sheet_as_people_save_it_reads_like_a_clean_one(tmp_path, saved, encoding):
    (tmp_path / "clean.csv").write_text(CLEAN, "utf-8")
    (tmp_path / "saved.csv").write_bytes(saved)
    read, clean = entries(tmp_path / "saved.csv", encoding), entries(tmp_path / "clean.csv")
    assert [entry[1:] for entry in read] == [entry[1:] for entry in clean]


def test_a_seat_of_unknown_role_is_still_a_player(calibrate):
    Path("plays.csv").write_text("level,roles,result\nnovice,pilot+diver+?,won")
    assert played(calibrate("plays.csv")) == {("default", "novice", 3)}


def test_no_row_is_dropped_silently(calibrate, command):
    Path("plays.csv").write_text(CLEAN + "novice,2,abandoned\nmythic,3,won\nnovice,9,won\n,2,won\n", "utf-8")
    files = "plays.csv", bg_stats({"gameRefId": 2})
    refusal, study = command.refusal("calibrate", *files), calibrate(*files, "--skip-bad-rows")
    assert (counts(study), study["meta"]["left_out"]) == ((2, 1), {"unreadable": 5})
    for place in ("line 4:", "line 5:", "line 6:", "line 7:", "plays.bgsplay, play 1:"):
        assert place in refusal
        assert place in " ".join(study["findings"])


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (
            'difficulty,players,won,lost,notes\nnovice,2,yes,,"great game\nnovice,3,no,,x',
            "line 2 is not closed",
        ),
        ("difficulty,players,won,lost\nnovice,2,1,1", "disagree"),
        ('<!DOCTYPE plays [<!ENTITY a "aa"><!ENTITY b "&a;&a;">]><plays>&b;</plays>', "DOCTYPE"),
        ("<plays><play>", "not valid XML"),
        ("<html></html>", "not a list of plays"),
        ('<plays><play quantity="many"/></plays>', "play 1: quantity"),
        ('{"tiles": []}', "no games and plays"),
        ('{"games": 3, "plays": []}', "games: It should be a valid list"),
    ],
)
def test_a_log_that_could_be_misread_is_refused(command, text, cause):
    Path("log").write_text(text)
    assert cause in command.refusal("calibrate", "log")


def test_a_rows_own_rules_stand_and_unused_columns_are_named(command):
    Path("plays.csv").write_text(
        "difficulty,players,result,rules,mood\nnovice,2,won,published\nnovice,2,won\n"
    )
    study = islandsim.calibrate("plays.csv", changes={"hand_limit": 6}, games=5)
    assert set(study.tables["fit"]["rules"]) == {"published", "default with hand_limit=6"}
    assert "not used: mood" in study.to_text()


@settings(max_examples=150, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    st.lists(
        st.sampled_from([*CLEAN.replace("\n", ",").split(","), *',;\t"\n\r \0', "2.0"]) | st.text(max_size=3),
        max_size=40,
    )
)
def test_any_log_is_read_or_refused(tmp_path, pieces):
    for start in ("", CLEAN, WIDE + "\n"):
        (tmp_path / "plays.csv").write_text(start + "".join(pieces), "utf-8", errors="replace")
        try:
            read = entries(tmp_path / "plays.csv")
        except islandsim.InputError as error:
            assert "plays.csv" in str(error)
        else:
            assert len(read) >= 2 * (start == CLEAN)
