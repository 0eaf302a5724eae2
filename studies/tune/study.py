"""`tune`: find small changes to the rules that hit a target, and confirm them on fresh deals.

The search picks candidates for their good results, so its own measurements flatter them. Only those from
the fresh deals are reported. A *goal* is a metric with the range that it must lie in; the results call a
metric a "figure".
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd

from islandsim.games.grid import Grid, Names
from islandsim.games.metrics import win_rate
from islandsim.games.positions import PositionSource
from islandsim.games.spec import DEFAULT_GAME, GameSpec
from islandsim.policies.catalogue import SKILL_DIGITS
from islandsim.reports.study_text import metric_text
from islandsim.reports.text import joined
from islandsim.runs import arguments
from islandsim.simulator.config.files import user_path, write_whole
from islandsim.simulator.config.locks import reserved_file
from islandsim.simulator.config.parameters import Parameter, Vary
from islandsim.simulator.config.rules_file import rules_text
from islandsim.simulator.config.settings import DEFAULT_PRESET, RulesSource
from islandsim.simulator.core.cell import Cell
from islandsim.simulator.core.intervals import Z_95
from islandsim.simulator.core.policy import FULL_SKILL, Policy
from islandsim.simulator.errors import InputError, StorageError, arg
from islandsim.simulator.runner.progress import Watcher
from islandsim.simulator.runner.scheduler import Job
from islandsim.studies.context import StudyContext, describe_cells, label_values, policy_names
from islandsim.studies.study import Study
from islandsim.studies.tune import goals as g
from islandsim.studies.tune.candidates import Candidate, CandidateSpace, setting_of
from islandsim.studies.tune.stages import find_candidates, jobs_for

MAX_SOLUTIONS = 10
SKILL_STEP = 0.3  # from the given player to a weaker or a stronger one
REFERENCE_GAMES = 40_000  # for the unchanged rules' rate, or another player's; divided by the slowness


def _target_goals(
    context: StudyContext, target: g.ParsedTarget, cells: Sequence[Cell], within: float | None
) -> list[g.Goal]:
    """The target's goals. For EVEN, it first measures the mean win rate that is to hold for all."""
    if target == g.FAIR:
        return g.fair_goals(context.game, cells, within)
    if isinstance(target, dict):
        return g.rate_goals(target, cells, within)
    player_counts = label_values(cells, "players")
    if len(player_counts) == 1 or context.game.search_space.fair_shares:
        needs = "a cooperative game with several numbers of players"
        raise InputError(f"{arg('target', g.EVEN)} needs {needs}. Give a rate, or fair.")
    jobs = jobs_for(context, cells, "present")
    context.play(jobs, context.games_per_cell(None, REFERENCE_GAMES, cells))
    return g.rate_goals(dict.fromkeys(player_counts, round(win_rate(jobs).value, 2)), cells, within)


def _goal_rows(goals: Sequence[g.Goal], jobs: Sequence[Job]) -> Iterator[dict[str, Any]]:
    """Yield a row for each goal, with its metric as these jobs measured it."""
    for goal in goals:
        estimate = goal.metric(jobs)
        low, high = estimate.interval(Z_95)
        yield {
            "figure": goal.name,
            "target": goal.target,
            "lowest": goal.low or None,
            "highest": goal.high if goal.high < goal.maximum else None,
            "games": estimate.games,
            "value": estimate.value,
            "ci_low": max(low, 0),
            "ci_high": min(high, goal.maximum),
            "met": bool(goal.is_met(estimate.value)),
        }


def _confirm(
    context: StudyContext, space: CandidateSpace, goals: Sequence[g.Goal], found: list[Candidate], games: int
) -> tuple[Candidate, pd.DataFrame]:
    """Play the candidates on fresh deals. Return the best, and the rows of all: those that hold up first."""
    results = {}
    for candidate in found:
        rule_set, cells = space.build(candidate)
        changes = space.describe(candidate)
        jobs = jobs_for(context, context.retrain_if_asked(cells, changes), "fresh", candidate)
        context.play(jobs, games)
        labels = {"solution": 0, "changes": changes, "rules": rule_set.description}  # it is numbered below
        results[candidate] = pd.DataFrame(labels | row for row in _goal_rows(goals, jobs))
    is_seat = [goal.is_seat for goal in goals]
    missed = {candidate: ~rows["met"] for candidate, rows in results.items()}
    ranked = sorted(found, key=lambda candidate: (missed[candidate].any(), missed[candidate][is_seat].any()))
    frames = [results[candidate].assign(solution=number) for number, candidate in enumerate(ranked, 1)]
    return ranked[0], pd.concat(frames, ignore_index=True)


def _weaker(policy: Policy) -> Policy:
    return replace(policy, skill=max(round(policy.skill - SKILL_STEP, SKILL_DIGITS), 0))


def _stronger(game: GameSpec, policy: Policy) -> Policy:
    """The policy with more skill, or else the game's next stronger one, or else the same policy."""
    if policy.skill < FULL_SKILL:
        return replace(policy, skill=min(round(policy.skill + SKILL_STEP, SKILL_DIGITS), FULL_SKILL))
    rank = game.policies_by_strength.index(policy.source) if policy.source in game.policies_by_strength else 0
    return (
        game.catalogue.find(game.policies_by_strength[rank + 1])
        if rank + 1 < len(game.policies_by_strength)
        else policy
    )


def _other_players(
    context: StudyContext, cells: Sequence[Cell], goals: Sequence[g.Goal], *, is_fair: bool
) -> pd.DataFrame:
    """The target's metrics in these cells under a weaker and a stronger player, where there is one."""
    total_games = min(REFERENCE_GAMES, context.game.study_games)
    rows = []
    for name, change in (("weaker", _weaker), ("stronger", partial(_stronger, context.game))):
        others = [cell.with_policies([change(policy) for policy in cell.policies]) for cell in cells]
        if [cell.labels() for cell in others] == [cell.labels() for cell in cells]:
            continue
        jobs = jobs_for(context, others, name)
        context.play(jobs, context.games_per_cell(None, total_games, others))
        own_goals = g.fair_goals(context.game, others, None) if is_fair else goals  # they name the policies
        labels = {"player": name, "policy": policy_names(others)}
        rows += [labels | row for row in _goal_rows(own_goals, jobs)]
    return pd.DataFrame(rows).drop(columns=["target", "lowest", "highest", "met"], errors="ignore")


def _value_with_interval(row: Any) -> str:
    value, low, high = (metric_text(row["figure"], row[name]) for name in ("value", "ci_low", "ci_high"))
    return f"{row['figure']} {value} ({low} to {high})"


def _findings(best: pd.DataFrame, seats: pd.DataFrame, parameters: Sequence[Parameter]) -> list[str]:
    """What the best solution achieves or misses. `best` has its rows, and `seats` those of any seats."""
    is_reached = best["met"].all()
    shown = best[best["target"].notna()] if is_reached else best[~best["met"]]
    values = joined([_value_with_interval(row) for _, row in shown.iterrows()])
    result = f"{values}, in {best['games'].max():,} fresh games"
    change = best["changes"].iloc[0]
    if is_reached:
        findings = [f"With {change}: {result}."]
    else:
        keys = ", ".join(dict.fromkeys(map(setting_of, parameters)))
        if len(seats) and seats["met"].all():
            shares = joined([_value_with_interval(row) for _, row in seats.iterrows()])
            findings = [
                f"The seats are fair with {change}: {shares}.",
                f"The rest of the target is out of this search's reach, and is missed with {result}.",
            ]
        else:
            nearest = f"The nearest is {change}, which misses with {result}."
            findings = [f"The target is out of this search's reach. {nearest}"]
        findings.append(
            f"It varied {keys}. Allow more with {arg('vary')}, or ask for less with {arg('within')}."
        )
    goal_widths = best["highest"].astype(float) - best["lowest"].astype(float).fillna(0)
    if (best["ci_high"] - best["ci_low"] > goal_widths).any():
        cure = f"Raise {arg('games')}, or allow more room."
        findings.append(f"These are too few games to tell a hit from a miss. {cure}")
    return findings


def tune(
    game: str = DEFAULT_GAME,
    *,
    target: g.TargetArgument,
    vary: Vary = None,
    limit: g.LimitArgument = None,
    within: float | None = None,
    solutions: int = 3,
    out: str | Path | None = None,
    overwrite: bool = False,
    difficulty: Names = None,
    players: Names = None,
    roles: Names = None,
    policy: Names = None,
    lineup: Names = None,
    skill: Names = None,
    start: PositionSource | None = None,
    games: int | None = None,
    retrain: bool = False,
    seed: int | None = None,
    rules: RulesSource = DEFAULT_PRESET,
    changes: Mapping[str, Any] | None = None,
    workers: int | None = None,
    device: str = "cpu",
    scheduler: str | None = None,
    watcher: Watcher | None = None,
) -> Study:
    """Search for the smallest changes to the rules that hit a target win rate.

    It plays many rule sets with few games each, gives more games to those that are likely to hit, and
    confirms the best on fresh deals. If none hits the target, it returns the nearest, and ``meta["reached"]``
    is false. The search is not exhaustive, so another seed may find other solutions.

    Parameters
    ----------
    game : {"forbidden-island", "fireball-island"}, default "forbidden-island"
        The game to play.
    target : float, dict or str
        What to hit. Rates are in percent, and are for one policy at one skill, or the first of `lineup`.

        - ``50``: that mean win rate over the difficulties and numbers of players that are played.
        - ``{"novice": 85, "normal": 65}`` or ``{2: 50, 4: 50}``: a rate for each difficulty, or for each
          number of players. Only those are played. As text: "novice=85,normal=65".
        - "even": Forbidden Island's present mean rate, for every number of players.
        - "fair": in Fireball Island, no strategy wins far more than an even share, and every seat wins about
          that. The seats are evened even if the strategies cannot be: see ``meta["seats_reached"]``.
    vary : str, list of str or dict, optional
        The settings that may change, each with or without its values: ``["water_meter", "hand_limit=4..7"]``
        or ``{"water_meter": None, "hand_limit": range(4, 8)}``. Default: the starting levels, the water
        meter, the deck, the hands, the first floods and the actions; or Fireball Island's score table,
        and for "fair" also `points_by_seat`, `souvenirs_by_seat` and `equal_turns`.
    limit : dict, str or list of str, optional
        Bounds on other metrics, each a most or a range: ``{"turns": (14, 20)}`` or "early_losses=3". "turns"
        is the mean number of player turns. Forbidden Island also has "early_losses", the percentage of games
        lost by the end of turn 6, and "team_gap", the points between the best and the worst team of a size.
    within : float, optional
        How near to the target is a hit, in percentage points, from 0.001 to 25. Default: 1 for one rate, 2.5
        for several or for "even", and for "fair" 5 for a strategy and 2 for a seat.
    solutions : int, default 3
        How many different solutions to look for, from 1 to 10.
    out : str or pathlib.Path, optional
        Write the first solution to this TOML file, which can then be given as `rules`.
    overwrite : bool, default False
        Replace `out` if it exists.
    difficulty : str or list of str, optional
        The difficulties to play: "novice", "normal", "extreme" and "legendary" (default: all), or in Fireball
        Island "calm", "normal" and "fierce" (default: "normal"). A list may also be comma-separated text.
    players : int or list of int, optional
        The numbers of players. Default: 2, 3 and 4; or 4 in Fireball Island, which takes up to 5.
    roles : str or list of str, optional
        Forbidden Island: roles that are in every team, such as "pilot,diver", or "all" for a cell for each
        team. Default: drawn for each game.
    policy : str, pathlib.Path or list of them, optional
        Who plays: names from `list_policies`, weights files, or plug-ins as "FILE.py:NAME". Default:
        "greedy", or in Fireball Island a round robin of the five trained strategies.
    lineup : str or list of str, optional
        A policy for each seat, such as "planner,greedy@0.4", in place of `policy`.
    skill : float or list of float, optional
        From 0 (many mistakes) to 1 (none, the default). "NAME@SKILL" sets the skill of one policy.
    start : str, pathlib.Path or dict, optional
        A position from which every game goes on, as in `simulate`. It decides the difficulty and the players.
        Settings that only matter at set-up are then not searched.
    games : int, optional
        Games in each cell (a combination of difficulty, number of players, team and policies) for each rule
        set that reaches the end of the search, and again to confirm it. Default: enough for `within`.
    retrain : bool, default False
        Retrain the policies briefly for each solution before it is confirmed, so that a failure to adapt
        does not look like a harder game. It takes about ten seconds for each policy and solution.
    seed : int, optional
        The same seed gives the same result. Default: drawn at random, and kept in `meta["seed"]`.
    rules : str, pathlib.Path or dict, default "default"
        The rules to start from: a preset ("default" or "published"), a TOML rules file, or a dict with a
        rules file's keys.
    changes : dict, optional
        Settings to change in `rules`, such as ``{"hand_limit": 6}``. `list_settings` lists them.
    workers, device, scheduler : optional
        Where to play; give at most one. `workers` is a number of threads (default: all cores), `device` is
        "cpu" (the default) or "cuda" for an NVIDIA GPU, and `scheduler` is the "HOST:PORT" of a Dask cluster.
        The result is the same on all.
    watcher : Watcher, optional
        Receives progress and notices. Without one, the call is silent.

    Returns
    -------
    Study
        `rows` has a row for each solution and metric. Solutions that held up on fresh deals come first, the
        smallest change first. Rates are fractions from 0 to 1.

        - `solution`, `changes`, `rules`: its number from 1, its changes in words, and its rule set.
        - `figure`, `target`, `lowest`, `highest`: the metric, and what was asked of it, if anything.
        - `games`, `value`, `ci_low`, `ci_high`: the metric on fresh deals, and its 95% interval.
        - `met`: whether `value` is from `lowest` to `highest`.

        ``tables["other_players"]`` has the first solution under a weaker and a stronger player, if any.

    Raises
    ------
    InputError
        If an argument or a file is invalid, or `out` exists and `overwrite` is false.
    PolicyError
        If a plug-in policy fails, or breaks the rules.
    StorageError
        If `out` cannot be written after the search. The error's `result` is the study.

    Examples
    --------
    >>> import islandsim
    >>> study = islandsim.tune(
    ...     target=50, within=10, vary="starting_level", difficulty="normal", players=3, games=400,
    ...     skill=0.7, seed=1, out="even-odds.toml",
    ... )
    >>> study.rows.loc[0, ["solution", "figure", "target"]].to_dict()
    {'solution': 1, 'figure': 'win rate', 'target': 0.5}
    >>> result = islandsim.simulate(rules="even-odds.toml", difficulty="normal", games=100, seed=2)
    """
    backend = arguments.choose_backend(workers, device, scheduler)
    context = StudyContext.create(game, seed, backend, watcher, retrain, start)
    parsed = g.parse_target(target)
    grid = g.grid_for(
        parsed, Grid(difficulty, players, roles, policy, lineup, skill, context.start, watcher=context)
    )
    base = context.rule_set(rules, changes)
    space = CandidateSpace(context, base, context.game.study_grid(grid), vary, for_seats=parsed == g.FAIR)
    solutions = arguments.whole_number("solutions", solutions, 1, MAX_SOLUTIONS)
    _, cells = space.build(space.start)
    limits = g.limit_goals(context.game, limit)
    if parsed != g.FAIR and len({cell.rated_policies()[0] for cell in cells}) > 1:
        cure = f"Give one {arg('policy')} and {arg('skill')}, or a {arg('lineup')} whose first is meant."
        raise InputError(f"A target is for one player. {cure}")
    within = None if within is None else arguments.points("within", within)
    targets = _target_goals(context, parsed, cells, within)
    if games is not None:
        games = arguments.whole_number("games", games, 1, arguments.MAX_GAMES)

    with reserved_file(None if out is None else user_path(out), overwrite=overwrite):
        found = find_candidates(context, space, targets, limits, games, solutions)
        games = games or g.games_to_judge(context.game, targets, cells)
        best, rows = _confirm(context, space, targets + limits, found, games)
        best_rules, best_cells = space.build(best)
        best_rows = rows[rows["solution"] == 1]
        seat_rows = best_rows[best_rows["figure"].isin([goal.name for goal in targets if goal.is_seat])]
        findings = _findings(best_rows, seat_rows, space.parameters)
        failure = None
        if out is not None:
            heading = f"Tuned for {describe_cells(cells)}, with seed {context.seed}. {findings[0]}"
            try:
                write_whole(user_path(out), rules_text(best_rules, heading, only_changes=True))
                findings.append(
                    f"Solution 1 is in {out}. To play another, give its changes to {arg('changes')}."
                )
            except StorageError as error:
                cure = f"`rules show` writes it, given solution 1's changes by {arg('changes')}."
                failure = StorageError(f"{error} {cure}")

    others = _other_players(context, best_cells, targets, is_fair=parsed == g.FAIR)
    if "stronger" not in set(others.get("player", ())):
        findings.append("There is no stronger player to show it under.")
    findings += context.override_findings(base, cells, space.changes(best))
    findings += context.caveats([best_rules], cells)
    meta = context.meta("tune", base, cells, reached=bool(best_rows["met"].all()))
    if len(seat_rows):
        meta["seats_reached"] = bool(seat_rows["met"].all())
    study = Study(meta, rows, findings, {"other_players": others} if len(others) else {})
    if failure:
        failure.result = study
        raise failure
    return study
