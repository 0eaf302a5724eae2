"""Find small changes to the rules that hit a target, and confirm them on fresh deals."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd

from islandsim.games.grid import Grid, Names
from islandsim.games.metrics import win_rate
from islandsim.games.spec import DEFAULT_GAME
from islandsim.policies.catalogue import SKILL_DIGITS
from islandsim.reports.study_text import metric_text
from islandsim.reports.text import joined
from islandsim.runs import arguments
from islandsim.simulator.config.files import check_writable, user_path, write_whole
from islandsim.simulator.config.rules_file import rules_text
from islandsim.simulator.config.settings import DEFAULT_PRESET
from islandsim.simulator.core.cell import Cell, stream_key
from islandsim.simulator.core.intervals import Z_95, Estimate
from islandsim.simulator.core.policy import FULL_SKILL, Policy
from islandsim.simulator.errors import InputError, StorageError
from islandsim.simulator.runner.progress import Watcher
from islandsim.simulator.runner.scheduler import Job
from islandsim.studies.context import FEWEST_GAMES, StudyContext, described, slowness
from islandsim.studies.study import Study
from islandsim.studies.sweep import Vary
from islandsim.studies.tune import goals
from islandsim.studies.tune.candidates import Candidates
from islandsim.studies.tune.goals import Aim, Limits, Target
from islandsim.studies.tune.search import Search
from islandsim.studies.tune.surrogate import Candidate


def _figure_with_interval(row: Any) -> str:
    value, low, high = (metric_text(row["figure"], row[name]) for name in ("value", "ci_low", "ci_high"))
    return f"{row['figure']} {value} ({low} to {high})"


def of_tuning(rows: pd.DataFrame, out: object, searched: Sequence[str]) -> list[str]:
    best = rows[rows["solution"] == 1]
    shown = best[best["target"].notna()] if best["met"].all() else best[~best["met"]]
    figures = joined([_figure_with_interval(row) for _, row in shown.iterrows()])
    change, result = best["changes"].iloc[0], f"{figures}, in {best['games'].max():,} fresh games"
    said = [f"With {change}: {result}."]
    if not best["met"].all():
        keys = ", ".join(dict.fromkeys(key.rstrip("0123456789").rstrip(".") for key in searched))
        said = [
            f"The target is out of this search's reach. The nearest is {change}, which misses with {result}.",
            f"It varied {keys}. Allow more with --vary, or ask for less with --within.",
        ]
    room = best["highest"].astype(float) - best["lowest"].astype(float).fillna(0)
    if (best["ci_high"] - best["ci_low"] > room).any():
        said.append("These are too few games to tell a hit from a miss. Raise --games, or allow more room.")
    return said + [f"Solution 1 is in {out}. To play another, give its changes to --set."] * bool(out)


MOST_SOLUTIONS = 10
ERRORS_IN_TOLERANCE = 5.5  # a finalist is measured so finely that its tolerance is so many standard errors
BUDGET, BUDGET_PER_SOLUTION, BUDGET_PER_GOAL = 5, 2, 6  # the search may spend the games of so many finalists
FULL_SPEED_SLOWNESS = 10  # a slower policy gets fewer games, and so a wider tolerance
SKILL_STEP = 0.3  # to a weaker or a stronger player, where no other policy is that
OTHER_PLAYER_GAMES = 40_000  # divided by that player's slowness


def _jobs(context: StudyContext, cells: Sequence[Cell], *deals: object) -> list[Job]:
    return [Job(cell, stream_key("tune", context.seed, *deals, number)) for number, cell in enumerate(cells)]


def _target_aims(
    context: StudyContext, target: dict[str, float] | str, cells: Sequence[Cell], within: float | None
) -> list[Aim]:
    if target == goals.FAIR:
        return goals.fair_aims(context.game, cells, within)
    if isinstance(target, dict):
        return goals.rate_aims(target, cells, within)
    counts = list(dict.fromkeys(str(cell.labels()["players"]) for cell in cells))
    if len(counts) == 1 or context.game.search_space.fair_shares:
        raise InputError(
            "--target even needs a cooperative game with several numbers of players. Give a rate, or fair."
        )
    context.play(
        jobs := _jobs(context, cells, "present"), context.games_each(None, OTHER_PLAYER_GAMES, cells)
    )
    return goals.rate_aims(dict.fromkeys(counts, round(win_rate(jobs).value, 2)), cells, within)


def _finalist_games(context: StudyContext, aims: Sequence[Aim], cells: Sequence[Cell]) -> int:
    """In each cell."""
    tolerance = min(aim.tolerance for aim in aims)
    groups = 1 if context.game.search_space.fair_shares else len(aims)
    total = (
        groups * (ERRORS_IN_TOLERANCE / tolerance / 2) ** 2 / max(1, slowness(cells) // FULL_SPEED_SLOWNESS)
    )
    return max(FEWEST_GAMES, math.ceil(total / len(cells)))


def _search(
    context: StudyContext, space: Candidates, aims: Sequence[Aim], games: int, wanted: int
) -> list[Candidate]:
    binding = [aim for aim in aims if aim.goal.low > 0 or aim.goal.high < aim.goal.most]
    jobs: dict[Candidate, list[Job]] = {}

    def measure(candidates: Sequence[Candidate], each: int) -> list[list[Estimate]]:
        for candidate in set(candidates) - jobs.keys():
            jobs[candidate] = _jobs(context, space.built(candidate)[1], candidate)
        context.play([job for candidate in candidates for job in jobs[candidate]], each)
        return [[aim.figure(jobs[candidate]) for aim in binding] for candidate in candidates]

    budget = games * (BUDGET + BUDGET_PER_SOLUTION * wanted + BUDGET_PER_GOAL * (len(binding) - 1))
    context.expected = context.played + (budget + wanted * games) * len(space.built(space.origin)[1])
    search = Search(
        space.parameters, space.origin, [aim.goal for aim in binding], games, space.is_allowed, measure
    )
    return search.run(wanted, budget)


def _figures(aims: Sequence[Aim], jobs: Sequence[Job]) -> Iterator[dict[str, Any]]:
    for aim in aims:
        goal, estimate = aim.goal, aim.figure(jobs)
        low, high = estimate.interval(Z_95)
        yield (
            {
                "figure": goal.name,
                "target": aim.target,
                "lowest": goal.low or None,
                "highest": goal.high if goal.high < goal.most else None,
            }
            | {
                "games": estimate.games,
                "value": estimate.value,
                "ci_low": max(low, 0),
                "ci_high": min(high, goal.most),
            }
            | {"met": bool(goal.is_met(estimate.value))}
        )


def _confirmed(
    context: StudyContext, space: Candidates, aims: Sequence[Aim], found: Sequence[Candidate], games: int
) -> list[tuple[Candidate, pd.DataFrame]]:
    """Each one's figures on fresh deals. Those that hold up come first."""
    results = []
    for candidate in found:
        jobs = _jobs(
            context, context.adapted(space.built(candidate)[1], space.describe(candidate)), "fresh", candidate
        )
        context.play(jobs, games)
        results.append((candidate, pd.DataFrame(_figures(aims, jobs))))
    return sorted(results, key=lambda result: not result[1]["met"].all())


def _weaker(_context: StudyContext, policy: Policy) -> Policy:
    return replace(policy, skill=max(round(policy.skill - SKILL_STEP, SKILL_DIGITS), 0))


def _stronger(context: StudyContext, policy: Policy) -> Policy:
    if policy.skill < FULL_SKILL:
        return replace(policy, skill=min(round(policy.skill + SKILL_STEP, SKILL_DIGITS), FULL_SKILL))
    ladder = context.game.ladder
    rung = ladder.index(policy.source) if policy.source in ladder else 0
    return context.game.catalogue.find(ladder[rung + 1]) if rung + 1 < len(ladder) else policy


def _under_others(
    context: StudyContext, cells: Sequence[Cell], aims: Sequence[Aim], *, fair: bool
) -> pd.DataFrame:
    """The targets under a weaker and a stronger player, where there is one."""
    ways = {"weaker": _weaker, "stronger": _stronger}
    rows = []
    for name, change in ways.items():
        tables = [cell.with_policies([change(context, policy) for policy in cell.policies]) for cell in cells]
        if [cell.labels() for cell in tables] != [cell.labels() for cell in cells]:
            context.play(
                jobs := _jobs(context, tables, name),
                context.games_each(None, min(OTHER_PLAYER_GAMES, context.game.study_games), tables),
            )
            own = goals.fair_aims(context.game, tables, None) if fair else aims
            policy = ", ".join(dict.fromkeys(subject for cell in tables for subject in cell.rated_policies()))
            rows += [{"player": name, "policy": policy} | row for row in _figures(own, jobs)]
    return pd.DataFrame(rows).drop(columns=["target", "lowest", "highest", "met"], errors="ignore")


def tune(
    game: str = DEFAULT_GAME,
    *,
    target: Target,
    vary: Vary = None,
    limit: Limits = None,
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
    games: int | None = None,
    retrain: bool = False,
    seed: int | None = None,
    rules: str | Path = DEFAULT_PRESET,
    changes: Mapping[str, Any] | None = None,
    workers: int | None = None,
    device: str = "cpu",
    scheduler: str | None = None,
    watcher: Watcher | None = None,
) -> Study:
    """Search for rules that hit `target`, in percent, and write the best to `out` as a rules file."""
    context, asked = (
        StudyContext.opened(
            game, seed, arguments.choose_backend(workers, device, scheduler), watcher, retrain
        ),
        goals.parse_target(target),
    )
    grid = context.game.study_grid(
        goals.grid_for(asked, Grid(difficulty, players, roles, policy, lineup, skill))
    )
    space, wanted = (
        Candidates.of(context.game, context.rule_set(rules, changes), grid, vary),
        arguments.whole_number("solutions", solutions, 1, MOST_SOLUTIONS),
    )
    cells, limit_aims = space.built(space.origin)[1], goals.limit_aims(context.game, limit)
    if asked != goals.FAIR and len({cell.rated_policies()[0] for cell in cells}) > 1:
        raise InputError(
            "A target is for one player. Give one --policy and --skill, or a --lineup whose first is meant."
        )
    if out is not None:
        check_writable(user_path(out), overwrite=overwrite)
    aims = _target_aims(context, asked, cells, None if within is None else arguments.points("within", within))
    each = (
        _finalist_games(context, aims, cells)
        if games is None
        else arguments.whole_number("games", games, 1, arguments.MAX_GAMES)
    )
    results = _confirmed(
        context,
        space,
        [*aims, *limit_aims],
        _search(context, space, [*aims, *limit_aims], each, wanted),
        each,
    )
    frames = [
        pd.DataFrame(
            {
                "solution": number,
                "changes": space.describe(candidate),
                "rules": space.built(candidate)[0].description,
            },
            frame.index,
        ).join(frame)
        for number, (candidate, frame) in enumerate(results, 1)
    ]
    rows, (best, best_cells) = pd.concat(frames, ignore_index=True), space.built(results[0][0])
    reached = bool(results[0][1]["met"].all())
    tell, failure = partial(of_tuning, rows, searched=[parameter.key for parameter in space.parameters]), None
    if out is not None:
        heading = f"Tuned for {described(cells)}, with seed {context.seed}. {tell(None)[0]}"
        try:
            write_whole(user_path(out), rules_text(best, heading, only_changes=True))
        except StorageError as error:
            failure = StorageError(f"{error} `rules show` writes it, given solution 1's changes by --set.")
    said = tell(None if failure else out)
    tables = (
        {"other_players": others}
        if len(others := _under_others(context, best_cells, aims, fair=asked == goals.FAIR))
        else {}
    )
    if "stronger" not in set(others.get("player", ())):
        said.append("There is no stronger player to show it under.")
    said += context.notes([best], cells)
    study = context.study("tune", space.base, rows, said, tables, played=described(cells), reached=reached)
    if failure:
        failure.result = study
        raise failure
    return study
