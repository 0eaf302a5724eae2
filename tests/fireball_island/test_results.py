"""Lineups, round robins and the strength of the policies."""

from collections import Counter

import pandas as pd
import pytest

from islandsim.api.simulate import simulate
from islandsim.games.fireball_island.spec import SPEC
from islandsim.games.grid import Grid
from islandsim.reports.page import GameReport
from islandsim.reports.significance import Significance
from islandsim.simulator.fireball_island.seating import seat_orders

TRAINED = ["collector", "photographer", "heart-hunter", "raider", "balanced"]
RUN = ("simulate", "fireball-island", "--difficulty", "normal", "--seed", 1)


def play_lineup(lineup, games=1200, seed=1, **others):
    return simulate("fireball-island", difficulty="normal", lineup=lineup, games=games, seed=seed, **others)


@pytest.mark.parametrize("players", [2, 3, 4, 5])
def test_seats_rotate_through_every_order(players):
    orders = seat_orders(players)
    assert len({tuple(order) for order in orders}) == len(orders) == {2: 2, 3: 6, 4: 24, 5: 120}[players]
    for rotation in orders.reshape(-1, players, players):
        assert all(sorted(seat) == list(range(players)) for seat in rotation.T)


@pytest.mark.slow
def test_four_copies_of_one_policy_share_the_wins_evenly(tmp_path):
    for name in "abcd":
        (tmp_path / f"{name}.toml").write_text('game = "fireball-island"\npolicy = "balanced"\n[weights]\n')
    result = play_lineup([str(path) for path in tmp_path.iterdir()], games=9600)
    assert result.rows["win_rate"].tolist() == pytest.approx([0.25] * 4, abs=0.017)  # four standard errors
    first, *_, last = result.tables["by_seat"].itertuples()
    assert first.ci_low > last.ci_high  # so it is the rotation that evens them out


def test_rows_add_up(command):
    run = command.json(*RUN, "--lineup", "collector,raider,raider,random", "--games", 240)
    rows = pd.DataFrame(run["rows"])
    assert rows[["policy", "seats", "games"]].to_numpy().tolist() == [
        ["collector", 1, 240],
        ["raider", 2, 240],
        ["random", 1, 240],
    ]
    assert (rows["win_rate"] * rows["seats"]).sum() == pytest.approx(1)
    assert rows.filter(regex="^points_[a-z]+$").sum(axis=1).tolist() == pytest.approx(
        rows["mean_score"].tolist()
    )
    assert (rows.filter(regex="^ended_|timeouts").sum(axis=1) == 240).all()
    assert sum(seat["win_rate"] for seat in run["tables"]["by_seat"]) == pytest.approx(1)
    duels = {(duel["policy"], duel["rival"]): duel["win_rate"] for duel in run["tables"]["head_to_head"]}
    assert all(rate + duels[rival, policy] == pytest.approx(1) for (policy, rival), rate in duels.items())
    assert duels["collector", "random"] > 0.9


def test_replay_shows_the_games_that_simulate_counted(command):
    cell = (*RUN[1:], "--lineup", "collector,photographer,balanced")
    seats = pd.DataFrame(
        seat
        for number in range(12)
        for seat in command.json("replay", *cell, "--game-number", number)["seats"]
    )
    rows = (
        pd.DataFrame(command.json("simulate", *cell, "--games", 12)["rows"]).set_index("policy").sort_index()
    )
    by_policy = seats.groupby("policy")
    assert rows["win_rate"].tolist() == pytest.approx(by_policy["win_share"].mean().tolist())
    assert rows["mean_score"].tolist() == pytest.approx(by_policy["score"].mean().tolist())
    assert rows["sd_score"].tolist() == pytest.approx(by_policy["score"].std().tolist())
    story = command.output("replay", *cell)
    assert all(
        words in story for words in ("Turn 3, seat 3 (balanced): ", "plays move", "wins", "is a model")
    )


@pytest.mark.slow
def test_intervals_cover_although_seats_depend_on_each_other():
    lineup = "collector,collector,collector,raider"
    truth = play_lineup(lineup, games=24_000, seed=0).rows.iloc[0]
    runs = pd.DataFrame(play_lineup(lineup, games=120, seed=seed).rows.iloc[0] for seed in range(1, 121))
    assert runs.eval("ci_low <= @truth.win_rate <= ci_high").mean() >= 0.89  # three standard errors under 95%
    assert 0.89 <= ((runs["mean_score"] - truth["mean_score"]).abs() <= runs["mean_score_ci"]).mean() < 1


def test_the_round_robin(command):
    rows = command.json(*RUN, "--games", 24)["rows"]
    assert Counter(row["players"] for row in rows) == {2: 11 * 2, 3: 11 * 3, 4: 6 * 4}  # one is the baseline
    (row,) = command.json(*RUN, "--games", 24, "--policy", "balanced", "--players", 4)["rows"]
    assert (row["lineup"], row["win_rate"]) == ("balanced,balanced,balanced,balanced", 0.25)
    assert "Head to head" in command.output(*RUN, "--games", 1)


@pytest.mark.slow
@pytest.mark.parametrize("skill", ["1", "0.5,1"])
def test_the_baseline_is_in_no_table_chart_or_finding_of_the_others(skill):
    grid = {"difficulty": "normal", "players": [2, 5], "skill": skill, "games": 6, "seed": 1}
    run, trained = (simulate("fireball-island", **grid, policy=policy) for policy in (None, TRAINED))
    tables = run.rows[run.rows["baseline"]].drop_duplicates("lineup")
    assert tables["players"].tolist() == [2, 5] * len(skill.split(","))
    assert run.tables["baseline"]["lineup"].tolist() == tables["lineup"].tolist()
    assert run.rows["baseline"].equals(run.rows["lineup"].str.contains("random"))
    for name in run.tables.keys() - {"baseline"}:
        pd.testing.assert_frame_equal(run.tables[name], trained.tables[name])
    report, plain = (GameReport("", "", SPEC.report_spec, [one.as_run()]) for one in (run, trained))
    for chart in SPEC.report_spec.charts:
        pd.testing.assert_frame_equal(run.chart_data(chart.name), trained.chart_data(chart.name))
        assert [panel.note for panel in report.panels(chart)] == [panel.note for panel in plain.panels(chart)]
    *findings, note = report.findings(Significance())[0][1]
    assert findings == plain.findings(Significance())[0][1]
    assert note.startswith("As a baseline, random")
    assert f"of {3 * len(tables)} games with 5 players" in note
    assert run.to_text().count("Baseline, in 6 further games") == len(tables)


@pytest.mark.parametrize(
    "named",
    [
        {"lineup": "raider,random"},
        {"policy": "random,raider"},
        {"policy": "raider,collector,random,balanced"},
    ],
)
def test_random_counts_like_any_other_when_it_is_named(named):
    run = simulate("fireball-island", **named, games=2, seed=1)
    assert not run.rows["baseline"].any()
    assert run.tables["endings"]["games"].sum() == run.meta["games"]
    assert "random" in set(run.tables["by_strategy"]["policy"])
    assert "random is counted in these figures" in run.to_text()


def test_the_default_round_robin_resumes_with_its_baseline(tmp_path):
    grid = {"difficulty": "normal", "players": [4, 2], "seed": 1}
    simulate("fireball-island", **grid, games=2, out=tmp_path)
    resumed = simulate(out=tmp_path, resume=True, games=4)
    pd.testing.assert_frame_equal(resumed.rows, simulate("fireball-island", **grid, games=4).rows)


def test_a_slow_policy_plays_only_when_it_is_named():
    settings, balanced = SPEC.rule_set("default", None).settings, SPEC.catalogue.find("balanced")

    def names(cells):
        return {policy.name for cell in cells for policy in cell.policies}

    assert SPEC.catalogue.find("master").slowness > 1
    assert names(SPEC.cells(settings, Grid())) == {*TRAINED, "random"}
    assert names(SPEC.cells(settings, SPEC.study_grid(Grid()))) == set(TRAINED)
    assert names(SPEC.training_cells(settings, Grid(), balanced)(balanced)) == set(TRAINED)
    assert names(SPEC.cells(settings, SPEC.study_grid(Grid(policy="master,raider")))) == {"master", "raider"}


def test_five_players_have_five_seats_and_their_columns(tmp_path):
    run = simulate("fireball-island", difficulty="normal", players=5, games=120, out=tmp_path, per_game=True)
    games = run.per_game().query("cell == 0")
    shares = [games[f"seat{seat}_win_share"].mean() for seat in range(1, 6)]
    assert run.tables["by_seat"]["win_rate"].tolist() == pytest.approx(shares)
    assert sum(shares) == pytest.approx(1) == run.tables["by_strategy"]["win_rate"].sum()


@pytest.mark.parametrize(("pawns", "rounds"), [(1, 4), (2, 2)])
def test_a_round_is_a_turn_for_each_pawn(pawns, rounds):
    run = play_lineup("random,random", games=4, changes={"pawns_with_two_players": pawns, "max_turns": 8})
    assert run.chart_data("game_length")["rounds"].tolist() == [rounds]


def test_counts_do_not_depend_on_the_workers(command):
    flags = (*RUN, "--lineup", "raider,balanced,random", "--precision", 2)
    assert command.json(*flags, "--workers", 1)["rows"] == command.json(*flags, "--workers", 5)["rows"]


@pytest.mark.parametrize("rules", ["default", "published"])
@pytest.mark.parametrize("name", TRAINED)
def test_each_policy_beats_three_random_players_and_ends_its_games(name, rules):
    assert play_lineup([name, *["random"] * 3], rules=rules).rows["ci_low"][0] > (
        0.95 if name == "balanced" else 0.8
    )
    assert play_lineup([name] * 4, rules=rules).rows["timeouts"][0] == 0


def test_every_weight_has_a_value():
    for name in TRAINED:
        policy = SPEC.catalogue.find(name)
        assert set(policy.weights) == set(policy.choose.__annotations__["w"].dtype.names)


def test_a_policy_can_be_trained(command):
    flags = ("--policy", "raider", "--players", 2, "--generations", 2, "--population", 4, "--games", 6)
    before, after = command.json(
        "train", "fireball-island", *flags, "--rules", "default,published", "--out", "r.toml"
    )["rows"]
    assert before["games"] == after["games"] == 2 * 4 * 6 * 40
    assert command.json(*RUN, "--lineup", "r.toml,raider", "--games", 10)["rows"][0]["policy"] == "r.toml"


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("--lineup raider", "seats 2 to 5"),
        ("--lineup raider,raidr", "Did you mean 'raider'?"),
        ("--lineup raider,raider --players 3", "Leave --players out"),
        ("--lineup raider,raider --policy raider", "Give one of them"),
        ("--players 6", "takes 2 to 5"),
        ("--roles pilot", "does not apply"),
        ("--policy greedy", "Unknown policy"),
        ("--set hand_size=12", "too small to deal"),
        ("--set score.hart=9", "Did you mean 'heart'?"),
        ("--set odds.falls.stable.river=0.9", "odds.falls.stable: The odds sum to 1.75"),
        ("--set board=crator", "Did you mean 'crater'?"),
    ],
)
def test_bad_input_gets_its_cause(command, flags, cause):
    assert cause in command.refusal(*RUN, *flags.split())
