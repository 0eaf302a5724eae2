"""Fit a skill to a log of real plays, and predict what has not been played."""

import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from islandsim.games.grid import Grid, Names, items
from islandsim.games.spec import DEFAULT_GAME
from islandsim.policies.catalogue import split_skill
from islandsim.reports.estimates import with_wilson
from islandsim.runs import arguments
from islandsim.simulator.config.files import user_path
from islandsim.simulator.config.names import listed
from islandsim.simulator.config.settings import DEFAULT_PRESET, GameSettings, RuleSet
from islandsim.simulator.core.cell import Cell, stream_key
from islandsim.simulator.core.intervals import RISK
from islandsim.simulator.errors import InputError
from islandsim.simulator.runner.progress import Watcher
from islandsim.simulator.runner.scheduler import Job
from islandsim.studies.calibrate.playtest_log import Play, read_plays
from islandsim.studies.calibrate.skill_fit import SKILLS, TRIED_SKILLS, Fit, fit_skill, smooth_curve
from islandsim.studies.context import StudyContext
from islandsim.studies.study import Study


def _of_group(who: str, row: Any, policy: str) -> str:
    skill, low, high = (f"{row[name]:.2f}" for name in ("skill", "ci_low", "ci_high"))
    said = [f"{who} match --policy {policy} --skill {skill} ({low} to {high})."]
    if row["ci_high"] == 1:
        said.append(f"The scale ends at 1: they may be better than {policy}, so try a stronger --policy too.")
    if row["ci_low"] == 0:
        said.append("The scale ends at 0: they may be weaker still.")
    if row["fit_p_value"] < RISK:
        said.append(f"One skill fits them poorly (p = {row['fit_p_value']:.3f}), so doubt the predictions.")
    return " ".join(said)


def of_calibration(rows: pd.DataFrame, policy: str) -> list[str]:
    names = [f"The players of {group}" for group in rows["group"].iloc[:-1]]
    names.append("All groups together" if names else "These players")
    return [
        *(_of_group(who, row, policy) for who, (_, row) in zip(names, rows.iterrows(), strict=True)),
        "A prediction's interval follows from the skill's, if people find hard what the policy does.",
    ]


EVERYONE, NO_GROUP = "(all)", "(no group)"
FAULTS_SHOWN = 5
GAMES = 500_000  # in all, divided by the policy's slowness
SURE_CURVE_GAMES = 2000
KIND = ["rules", "difficulty", "players"]

Rules = tuple[str, Mapping[str, Any] | None]  # a preset or a file, and changes to it


class CellKey(NamedTuple):
    rules: str
    difficulty: str
    players: int
    roles: str


@dataclass
class _Tables:
    """The cells that the log and the predictions need, each made once."""

    context: StudyContext
    policy: str | None
    cells: dict[CellKey, Cell] = field(default_factory=dict)
    rule_sets: dict[str, RuleSet[GameSettings]] = field(default_factory=dict)
    _found: dict[object, list[CellKey]] = field(default_factory=dict)

    def add(self, rules: str, changes: Mapping[str, Any] | None = None, **grid: Any) -> list[CellKey]:
        if (key := (rules, repr(changes), *grid.values())) not in self._found:
            rule_set = self.context.rule_set(rules, changes)
            cells = self.context.game.cells(rule_set.settings, Grid(policy=self.policy, **grid))
            labels = [cell.labels() for cell in cells]
            tables = [
                CellKey(rule_set.description, str(one["difficulty"]), int(one["players"]), str(one["roles"]))
                for one in labels
            ]
            self.cells |= zip(tables, cells, strict=True)
            self._found[key], self.rule_sets[rule_set.description] = tables, rule_set
        return self._found[key]


def _table_of(play: Play, tables: _Tables, folder: Path, usual: Rules) -> CellKey:
    if not play.difficulty.strip(" ,"):
        raise InputError("The difficulty is missing. Fill it in.")
    named = play.rules and (str(folder / play.rules) if Path(play.rules).suffix else play.rules)
    return tables.add(
        *((named, None) if named else usual),
        difficulty=(play.difficulty,),
        players=play.players,
        roles=play.roles or None,
    )[0]


def _log(path: Path, tables: _Tables, usual: Rules, *, skip_bad_rows: bool) -> tuple[pd.DataFrame, list[str]]:
    """A row for each play, and what was left out."""
    plays, faults, other_columns = read_plays(path)
    rows, groups = [], dict[str, str]()
    for play in plays:
        group = groups.setdefault(
            unicodedata.normalize("NFKC", play.group).casefold().rstrip("."), play.group
        )
        try:
            rows.append(
                {
                    "group": group or NO_GROUP,
                    **_table_of(play, tables, path.parent, usual)._asdict(),
                    "won": play.won,
                }
            )
        except InputError as error:
            faults.append((play.line, str(error)))
    texts = [f"{path}, line {line}: {fault}" for line, fault in sorted(faults)]
    if texts and not skip_bad_rows:
        more = [f"There are {len(texts) - FAULTS_SHOWN} more."] * (len(texts) > FAULTS_SHOWN)
        raise InputError(
            "\n".join([*texts[:FAULTS_SHOWN], *more, "Correct the log, or add --skip-bad-rows."])
        )
    if not rows:
        raise InputError(f"{path} has no plays below its headings. Add a row for each game.")
    unread = [f"These columns were not used: {listed(other_columns)}."] * bool(other_columns)
    return pd.DataFrame(rows), [*(f"Left out {text}" for text in texts), *unread]


def _curves(
    context: StudyContext, cells: Mapping[CellKey, Cell], games: int | None
) -> tuple[dict[CellKey, Any], int]:
    """Each table's win rate by skill, and the games behind each curve."""
    jobs = {
        table: [
            Job(
                cell.with_policies([replace(cell.policies[0], skill=float(skill))]),
                stream_key("calibrate", context.seed, *table, step),
            )
            for step, skill in enumerate(TRIED_SKILLS)
        ]
        for table, cell in cells.items()
    }
    every = [job for row in jobs.values() for job in row]
    each = context.games_each(games, GAMES, [job.cell for job in every])
    context.play(every, each)
    return {
        table: smooth_curve([job.win_rates()[0] * each for job in row], each) for table, row in jobs.items()
    }, each * len(TRIED_SKILLS)


def _fitted(log: pd.DataFrame, curves: Mapping[CellKey, Any], seed: int) -> tuple[Fit, pd.DataFrame]:
    """One group's fit, and its results beside the fitted ones, by kind of table."""
    counts = log.groupby(list(CellKey._fields), sort=False)["won"].agg(plays="size", wins="sum").reset_index()
    own = np.array(
        [curves[CellKey(*table)] for table in counts[list(CellKey._fields)].itertuples(index=False)]
    )
    kinds, noise = counts.groupby(KIND).ngroup().to_numpy(), np.random.default_rng(stream_key("fit", seed))
    fit = fit_skill(own, counts["wins"].to_numpy(), counts["plays"].to_numpy(), kinds, noise)
    sums = (
        counts.assign(fitted=own[:, fit.best] * counts["plays"])
        .groupby(KIND, sort=False)[["plays", "wins", "fitted"]]
        .sum()
        .reset_index()
    )
    sums = with_wilson(sums, "win_rate", sums["wins"] / sums["plays"], sums["plays"])
    return fit, sums.assign(fitted=sums["fitted"] / sums["plays"])


def _predictions(
    fit: Fit, log: pd.DataFrame, tables: Sequence[CellKey], curves: Mapping[CellKey, Any], games: int
) -> Iterator[dict[str, Any]]:
    plays = log.groupby(KIND).size()
    for table in tables:
        curve, kind = curves[table], table[: len(KIND)]
        span = curve[fit.low : fit.high + 1]
        yield dict(zip(KIND, kind, strict=True)) | {
            "plays": int(plays.get(kind, 0)),
            "games": games,
            "win_rate": curve[fit.best],
            "ci_low": span.min(),
            "ci_high": span.max(),
        }


def calibrate(
    plays: str | Path,
    *,
    policy: str | None = None,
    predict: Names = None,
    variants: Sequence[Mapping[str, Any]] | Mapping[str, Any] = (),
    skip_bad_rows: bool = False,
    games: int | None = None,
    seed: int | None = None,
    rules: str | Path = DEFAULT_PRESET,
    changes: Mapping[str, Any] | None = None,
    workers: int | None = None,
    device: str = "cpu",
    scheduler: str | None = None,
    watcher: Watcher | None = None,
) -> Study:
    """The skill at which `policy` matches a CSV log of Forbidden Island plays, for each group in it.

    `rules` and `changes` are for rows that name none. `predict` and `variants` add rules to predict.
    """
    context = StudyContext.opened(
        DEFAULT_GAME, seed, arguments.choose_backend(workers, device, scheduler), watcher
    )
    if len(items("policy", policy)) > 1 or split_skill(str(policy))[1] is not None:
        raise InputError("calibrate finds the skill of one policy. Give one --policy, without @.")
    tables, variants = _Tables(context, policy), [variants] if isinstance(variants, Mapping) else variants
    asked: list[Rules] = [(str(rules), {**(changes or {}), **variant}) for variant in ({}, *variants)]
    asked += [(name, None) for name in items("predict", predict)]
    wanted = list(dict.fromkeys(table for one in asked for table in tables.add(*one)))
    log, left_out = _log(user_path(plays), tables, (str(rules), changes), skip_bad_rows=skip_bad_rows)
    order: dict[Any, int] = {table[: len(KIND)]: number for number, table in enumerate(wanted)}
    places = [order.get(tuple(kind), len(order)) for kind in log[KIND].itertuples(index=False)]
    names, log = list(log["group"].unique()), log.iloc[np.argsort(places, kind="stable")]
    curves, behind = _curves(context, tables.cells, games)
    groups = [(name, log[log["group"] == name]) for name in names if len(names) > 1]
    rows, fits, predictions = [], [], []
    for name, part in [*groups, (EVERYONE, log)]:
        fit, by_kind = _fitted(part, curves, context.seed)
        skills = {"skill": SKILLS[fit.best], "ci_low": SKILLS[fit.low], "ci_high": SKILLS[fit.high]}
        rows.append(
            {
                "group": name,
                "plays": len(part),
                "wins": int(part["won"].sum()),
                **skills,
                "fit_p_value": fit.p_value,
            }
        )
        fits.append(by_kind.assign(group=name)[["group", *by_kind.columns]])
        predictions += [{"group": name} | row for row in _predictions(fit, part, wanted, curves, behind)]
    player, frame = next(iter(tables.cells.values())).policies[0].name, pd.DataFrame(rows)
    said = of_calibration(frame, player) + left_out
    if behind < SURE_CURVE_GAMES:
        said.append(
            f"Each table had only {behind:,} simulated games, whose error is in no interval. Raise --games."
        )
    said += [
        note.replace("; --retrain checks that", "")
        for note in context.notes(list(tables.rule_sets.values()), tables.cells.values())
    ]
    extra = {"fit": pd.concat(fits, ignore_index=True), "predictions": pd.DataFrame(predictions)}
    return context.study(
        "calibrate", context.rule_set(rules, changes), frame.assign(policy=player), said, extra, played=player
    )
