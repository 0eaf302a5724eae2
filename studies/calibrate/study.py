"""`calibrate`: fit a skill to a log of real plays, and predict what has not been played.

Every cell that occurs in the log, or that is to be predicted, is simulated to get its *curve* of win rate
against skill. A skill is then fitted for each *group* of people in the log, and for all of them together.
Results are shown by *pool*: the cells that differ only in their roles.
"""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from islandsim.games.grid import Grid, Names, items
from islandsim.games.positions import PositionSource
from islandsim.games.spec import DEFAULT_GAME
from islandsim.policies.catalogue import SKILL_DIGITS, split_skill
from islandsim.policies.weights import WeightsFile, encode_weights
from islandsim.reports.estimates import with_wilson
from islandsim.runs.from_position import position_warnings
from islandsim.runs.training import source_from
from islandsim.simulator.config.files import user_path
from islandsim.simulator.config.names import quoted
from islandsim.simulator.config.settings import DEFAULT_PRESET, GameSettings, RuleSet, RulesSource
from islandsim.simulator.core.cell import Cell, stream_key
from islandsim.simulator.core.intervals import RISK
from islandsim.simulator.core.policy import FULL_SKILL, Policy
from islandsim.simulator.errors import InputError, arg
from islandsim.simulator.runner.progress import Watcher
from islandsim.simulator.runner.scheduler import Job
from islandsim.studies.calibrate.entries import Reason
from islandsim.studies.calibrate.log_files import ColumnsArgument, LogFiles, column_mapping
from islandsim.studies.calibrate.plays import MAX_PROBLEMS_SHOWN, Selection, Setup
from islandsim.studies.calibrate.skill_fit import SIMULATED_SKILLS, SKILLS, Fit, fit_skill, smooth_curve
from islandsim.studies.context import StudyContext
from islandsim.studies.running import run_study
from islandsim.studies.study import Study

EVERYONE = "(all)"
POOL_COLUMNS = ["rules", "difficulty", "players"]
MAX_SETUPS = 2000  # the most distinct set-ups in the logs
MAX_RULE_SETS = 100  # the most rule sets that the logs may name
DEFAULT_GAMES = 500_000  # the games in the whole study, before dividing by the policy's slowness
MIN_CURVE_GAMES = 2000  # if a curve rests on fewer games, a finding warns of its error

ChangedRules = tuple[RulesSource, Mapping[str, Any] | None]  # the arguments `rules` and `changes`


class CellKey(NamedTuple):
    """The values that identify one cell of a calibration."""

    rules: str  # the rule set's description
    difficulty: str
    players: int
    roles: str

    @property
    def pool(self) -> tuple[str, str, int]:
        """This cell's values for POOL_COLUMNS."""
        return self.rules, self.difficulty, self.players


@dataclass
class _CellCache:
    """The cells and the rule sets that the log and the predictions need, each made once."""

    context: StudyContext
    policy: str | None
    rules: ChangedRules  # the rules of the plays that name none
    cells: dict[CellKey, Cell] = field(default_factory=dict)
    rule_sets: dict[str, RuleSet[GameSettings]] = field(default_factory=dict)  # by description
    _keys: dict[str, list[CellKey]] = field(default_factory=dict)  # the results of `add`, by its arguments

    def add(self, rules: ChangedRules, **grid: Any) -> list[CellKey]:
        """Make the cells of a grid under these rules, and return their keys."""
        if (request := repr((rules, grid))) not in self._keys:
            rule_set = self.context.game.rule_set(*rules)
            name = rule_set.description
            cells = self.context.game.cells(
                rule_set.settings, Grid(policy=self.policy, watcher=self.context, **grid)
            )
            labels: list[Any] = [cell.labels() for cell in cells]
            keys = [CellKey(name, one["difficulty"], int(one["players"]), one["roles"]) for one in labels]
            self.cells |= zip(keys, cells, strict=True)
            self.rule_sets[name] = rule_set
            self._keys[request] = keys
        return self._keys[request]

    def rules_of(self, named: str) -> ChangedRules:
        """The rules of a play that names this preset or file. An empty name gives the study's own rules."""
        return (named, None) if named else self.rules

    def add_setup(self, setup: Setup) -> CellKey:
        """Make the cell in which a real game was played, and return its key."""
        source, changes = self.rules_of(setup.rules)
        if setup.layout:
            changes = {**(changes or {}), "layout": setup.layout}
        grid = {"difficulty": [setup.difficulty], "players": setup.players, "roles": setup.roles or None}
        return self.add((source, changes), **grid)[0]


def _paths(plays: str | Path | Sequence[str | Path]) -> list[Path]:
    """The files of the argument `plays`. One that is named twice is read once."""
    names = list(plays) if isinstance(plays, Iterable) and not isinstance(plays, str) else [plays]
    if not names or not all(isinstance(name, str | Path) for name in names):
        raise InputError(f"The plays should be a file or a list of files, not {quoted(plays)}.")
    return list({os.path.realpath(path): path for path in map(user_path, names)}.values())


def _select_plays(
    files: LogFiles, cache: _CellCache, difficulty: str | None, skip_bad_rows: bool
) -> Selection:
    """The plays that count. Raises InputError if there are none, or if bad rows may not be skipped."""
    rule_names = {entry.rules for _, entry in files.entries}
    if len(rule_names) > MAX_RULE_SETS:
        raise InputError(f"The logs name more than {MAX_RULE_SETS} rule sets. Check their column of rules.")
    selection = Selection(
        lambda name: cache.context.game.rule_set(*cache.rules_of(name)).settings, difficulty
    )
    selection.add(files.entries)
    if selection.left_out[Reason.UNREADABLE] and not skip_bad_rows:
        hint = f"Correct the log, or add {arg('skip_bad_rows', True)}."
        raise InputError("\n".join([*selection.problems(MAX_PROBLEMS_SHOWN), hint]))
    if not selection.plays:
        reasons = [*(selection.findings() or ["Add a row for each game."]), *files.findings()]
        raise InputError("\n".join([f"There are no plays to count in {files.names}.", *reasons]))
    return selection


def _log_table(selection: Selection, cache: _CellCache) -> pd.DataFrame:
    """A row for each play, with its group, its cell's key and `won`."""
    setups = dict.fromkeys(play.setup for play in selection.plays)
    if len(setups) > MAX_SETUPS:
        raise InputError(f"The logs have more than {MAX_SETUPS:,} set-ups to simulate. Give fewer plays.")
    keys = {setup: cache.add_setup(setup) for setup in setups}
    rows = [
        (play.group, *keys[play.setup], play.won) for play in selection.plays for _ in range(play.quantity)
    ]
    return pd.DataFrame(rows, columns=["group", *CellKey._fields, "won"])


def _sorted_like(keys: Sequence[CellKey], log: pd.DataFrame) -> pd.DataFrame:
    """The log, with its pools in the order of these cells, and any other pools last."""
    order: dict[Any, int] = {key.pool: number for number, key in enumerate(keys)}
    ranks = [order.get(tuple(pool), len(order)) for pool in log[POOL_COLUMNS].itertuples(index=False)]
    return log.iloc[np.argsort(ranks, kind="stable")]


def _simulate_curves(
    context: StudyContext, cells: Mapping[CellKey, Cell], games: int | None
) -> tuple[dict[CellKey, Any], int]:
    """Each cell's curve, and the number of games behind one curve."""
    jobs: dict[CellKey, list[Job]] = {key: [] for key in cells}
    for key, cell in cells.items():
        for number, skill in enumerate(SIMULATED_SKILLS):
            at_skill = cell.with_policies([replace(cell.policies[0], skill=float(skill))])
            jobs[key].append(Job(at_skill, stream_key("calibrate", context.seed, *key, number)))
    all_jobs = [job for own in jobs.values() for job in own]
    games = context.games_per_cell(games, DEFAULT_GAMES, [job.cell for job in all_jobs])
    context.play(all_jobs, games)
    games = min(job.games for job in all_jobs)  # fewer, if the study was stopped
    curves = {key: smooth_curve([job.win_rates()[0] * games for job in jobs[key]], games) for key in cells}
    return curves, games * len(SIMULATED_SKILLS)


def _fit_group(log: pd.DataFrame, curves: Mapping[CellKey, Any], seed: int) -> tuple[Fit, pd.DataFrame]:
    """Fit a skill to one group's plays. Return the fit, and each pool's real and fitted win rates."""
    counts = log.groupby(list(CellKey._fields), sort=False)["won"].agg(plays="size", wins="sum")
    rates = np.array([curves[CellKey(*key)] for key in counts.index])
    pools = counts.reset_index().groupby(POOL_COLUMNS).ngroup().to_numpy()
    rng = np.random.default_rng(stream_key("fit", seed))
    fit = fit_skill(rates, counts["wins"].to_numpy(), counts["plays"].to_numpy(), pools, rng)
    counts["fitted"] = rates[:, fit.best] * counts["plays"]
    sums = counts.groupby(POOL_COLUMNS, sort=False).sum().reset_index()
    sums["fitted"] /= sums["plays"]
    return fit, with_wilson(sums, "win_rate", sums["wins"] / sums["plays"], sums["plays"])


def _predictions(
    fit: Fit, log: pd.DataFrame, keys: Sequence[CellKey], curves: Mapping[CellKey, Any], games: int
) -> Iterator[dict[str, Any]]:
    """Yield a row for each cell: its win rate at the fitted skill, and the range over its interval."""
    plays = log.groupby(POOL_COLUMNS).size()
    for key in keys:
        plausible = curves[key][fit.low : fit.high + 1]
        rates = {"win_rate": curves[key][fit.best], "ci_low": plausible.min(), "ci_high": plausible.max()}
        pool = dict(zip(POOL_COLUMNS, key.pool, strict=True))
        yield {**pool, "plays": int(plays.get(key.pool, 0)), "games": games, **rates}


def _fit_groups(
    logs: Sequence[tuple[str, pd.DataFrame]],
    keys: Sequence[CellKey],
    curves: Mapping[CellKey, Any],
    curve_games: int,
    seed: int,
) -> tuple[pd.DataFrame, dict[str, pd.DataFrame]]:
    """Fit each named group's log. Return a row for each, and the tables of fits and of predictions."""
    skills, fits, predictions = [], [], []
    for name, log in logs:
        fit, by_pool = _fit_group(log, curves, seed)
        counts = {"group": name, "plays": len(log), "wins": int(log["won"].sum())}
        skill = {"skill": SKILLS[fit.best], "ci_low": SKILLS[fit.low], "ci_high": SKILLS[fit.high]}
        skills.append({**counts, **skill, "fit_p_value": fit.p_value})
        fits.append(by_pool.assign(group=name)[["group", *by_pool.columns]])
        predictions += [{"group": name} | row for row in _predictions(fit, log, keys, curves, curve_games)]
    tables = {"fit": pd.concat(fits, ignore_index=True), "predictions": pd.DataFrame(predictions)}
    return pd.DataFrame(skills), tables


def _check_policy(context: StudyContext, policy: str | None) -> None:
    """Refuse several policies, or one whose skill is already fixed."""
    names = items("policy", policy)
    lineup = Grid(watcher=context).find_policies(context.game.catalogue, names) if names else ()
    if (
        len(lineup) > 1
        or split_skill(str(policy))[1] is not None
        or any(one.skill < FULL_SKILL for one in lineup)
    ):
        cure = f"Give one {arg('policy')}, without @, and not a player who has a skill already."
        raise InputError(f"calibrate finds the skill of one policy. {cure}")


def _write_player(game: str, policy: Policy, fit: pd.Series, path: Path) -> None:
    """Write a player file. It keeps the weights, since the skill would not suit a later release's."""
    heading = (
        f"A player fitted to {fit['plays']:,} logged plays. The skill's 95% interval is "
        f"{fit['ci_low']:.2f} to {fit['ci_high']:.2f}. Give this file to any command as its policy."
    )
    WeightsFile(
        game=game,
        policy=source_from(path.parent, policy),
        skill=round(float(fit["skill"]), SKILL_DIGITS),
        training=dict(policy.training),
        weights=encode_weights(policy.weights),
    ).write(path, heading)


def _group_finding(who: str, row: Any, policy: str) -> str:
    """One group's skill in words, with any reasons to doubt it."""
    skill, low, high = (f"{row[name]:.2f}" for name in ("skill", "ci_low", "ci_high"))
    text = f"{who} match {arg('policy', policy)} {arg('skill', skill)} ({low} to {high})."
    if row["ci_high"] == 1:
        advice = f"try a stronger {arg('policy')} too"
        text += f" The scale ends at 1: they may be better than {policy}, so {advice}."
    if row["ci_low"] == 0:
        text += " The scale ends at 0: they may be weaker still."
    if row["fit_p_value"] < RISK:
        text += f" One skill fits them poorly (p = {row['fit_p_value']:.3f}), so doubt the predictions."
    return text


def _findings(rows: pd.DataFrame, policy: str) -> list[str]:
    """A finding for each group's row, and one on how to read the predictions. The last row is everyone's."""
    names = [f"The players of {group}" for group in rows["group"].iloc[:-1]]
    names.append("All groups together" if names else "These players")
    return [
        *(_group_finding(who, row, policy) for who, (_, row) in zip(names, rows.iterrows(), strict=True)),
        "A prediction's interval follows from the skill's, if people find hard what the policy does.",
    ]


def _calibrate(
    context: StudyContext,
    *,
    plays: str | Path | Sequence[str | Path],
    difficulty: str | None,
    columns: ColumnsArgument,
    encoding: str | None,
    policy: str | None,
    predict: Names,
    variants: Sequence[Mapping[str, Any]] | Mapping[str, Any],
    skip_bad_rows: bool,
    player: str | Path | None,
    games: int | None,
    rules: RulesSource,
    changes: Mapping[str, Any] | None,
) -> Study:
    _check_policy(context, policy)
    if player is not None and Path(player).suffix.lower() != ".toml":
        raise InputError(f"{arg('player')} must end in .toml, so that {arg('policy')} can read it.")
    # The empty variant comes first, so that the unchanged rules are predicted too.
    variants = [{}, variants] if isinstance(variants, Mapping) else [{}, *variants]
    to_predict: list[ChangedRules] = [(rules, {**(changes or {}), **variant}) for variant in variants]
    to_predict += [(name, None) for name in items("predict", predict)]
    cache = _CellCache(context, policy, (rules, changes))
    keys = list(dict.fromkeys(key for one in to_predict for key in cache.add(one, start=context.start)))
    rule_set = context.game.rule_set(rules, changes)
    for warning in position_warnings(rule_set.settings, None, context.start) if context.start else ():
        context.notice(warning)
    files = LogFiles.read(_paths(plays), column_mapping(columns), encoding, needs_level=difficulty is None)
    selection = _select_plays(files, cache, difficulty, skip_bad_rows)
    log = _log_table(selection, cache)
    group_names = list(log["group"].unique())
    log = _sorted_like(keys, log)

    fitted = cache.cells[keys[0]].policies[0]
    with context.reserved(player):
        curves, curve_games = _simulate_curves(context, cache.cells, games)
        groups = [(name, log[log["group"] == name]) for name in group_names] if len(group_names) > 1 else []
        rows, tables = _fit_groups([*groups, (EVERYONE, log)], keys, curves, curve_games, context.seed)
        rows["policy"] = fitted.name
        findings = _findings(rows, fitted.name)
        if context.write_output(player, partial(_write_player, context.game.name, fitted, rows.iloc[-1])):
            findings.append(f"To play like them all, give any command {arg('policy', player)}.")
    findings += selection.findings() + files.findings()
    if curve_games < MIN_CURVE_GAMES:
        warning = f"Each table had only {curve_games:,} simulated games, whose error is in no interval."
        findings.append(f"{warning} Raise {arg('games')}.")
    findings += context.caveats(list(cache.rule_sets.values()), cache.cells.values(), can_retrain=False)
    meta = context.meta("calibrate", rule_set, list(cache.cells.values()), played=fitted.name)
    meta["left_out"] = {reason.name.lower(): count for reason, count in selection.left_out.items()}
    return Study(meta, rows, findings, tables)


def calibrate(
    plays: str | Path | Sequence[str | Path],
    *,
    difficulty: str | None = None,
    columns: ColumnsArgument = None,
    encoding: str | None = None,
    policy: str | None = None,
    predict: Names = None,
    variants: Sequence[Mapping[str, Any]] | Mapping[str, Any] = (),
    skip_bad_rows: bool = False,
    player: str | Path | None = None,
    start: PositionSource | None = None,
    games: int | None = None,
    seed: int | None = None,
    rules: RulesSource = DEFAULT_PRESET,
    changes: Mapping[str, Any] | None = None,
    workers: int | None = None,
    device: str = "cpu",
    scheduler: str | None = None,
    time_limit: float | str | None = None,
    save: str | Path | None = None,
    resume: bool = False,
    overwrite: bool = False,
    watcher: Watcher | None = None,
) -> Study:
    """Find the skill at which a policy wins as often as real players of Forbidden Island did.

    It simulates `policy` at nine skills, from 0 (many mistakes) to 1 (none), and fits a skill by maximum
    likelihood to each group in the log and to all of them together. From that skill it predicts their win
    rate at every difficulty and number of players, also under other rules. To play like those people, write
    a `player` file, and give it to any other function as its `policy`.

    Parameters
    ----------
    plays : str, pathlib.Path or list of them
        Logs of plays: BG Stats' JSON or .bgsplay files, BoardGameGeek's XML or CSV, or a CSV sheet of your
        own. A play that is in several counts once. A sheet needs the columns `difficulty`, `players` and
        `result` (won or lost, yes or no, 1 or 0). It may have `roles`, `group` (who played), and `rules` (a
        preset, or a rules file beside the log). Usual synonyms and delimiters are read too.
    difficulty : str, optional
        The level of the plays that name none. Default: they are left out.
    columns : dict, optional
        A sheet's own headings, by column, such as ``{"result": "Outcome"}``. "" leaves a column unread.
    encoding : str, optional
        The sheets' encoding, such as "cp1252". Default: UTF-8, or UTF-16.
    policy : str, optional
        Whose skill to fit: a name from `list_policies`, a weights file, or a plug-in as "FILE.py:NAME".
        Default: "greedy".
    predict : str, pathlib.Path or list of them, optional
        Presets or rules files to predict too. `changes` does not apply to them.
    variants : dict or list of dict, optional
        Changes to `rules` to predict too, such as ``{"hand_limit": 6}``. Each dict is one more rule set.
    skip_bad_rows : bool, default False
        List any rows that cannot be read in the findings, and go on without them.
    player : str or pathlib.Path, optional
        Write a player file, ending in .toml: `policy` at the skill of all the plays together. Every function
        takes that file as its `policy`.
    start : str, pathlib.Path or dict, optional
        Predict the win rate from this position, in place of that of new games. The skill is fitted as usual.
    games : int, optional
        Games at each of the nine skills in each cell (a combination of rules, difficulty, number of players
        and roles). Default: 500,000 in all, or fewer for a slow policy.
    seed : int, optional
        The same seed gives the same result. Default: drawn at random, and kept in `meta["seed"]`.
    rules : str, pathlib.Path or dict, default "default"
        The rules of the rows that name none, and the first to be predicted: a preset ("default" or
        "published"), a TOML rules file, or a dict with a rules file's keys.
    changes : dict, optional
        Settings to change in `rules`, such as ``{"hand_limit": 6}``. `list_settings` lists them.
    workers, device, scheduler : optional
        Where to play; give at most one. `workers` is a number of threads (default: all cores), `device` is
        "cpu" (the default) or "cuda" for an NVIDIA GPU, and `scheduler` is the "HOST:PORT" of a Dask cluster.
        The result is the same on all.
    time_limit : float or str, optional
        Stop after this long, in seconds or as text such as "5m", and return the best so far, as Ctrl-C does.
        ``meta["partial"]`` is then true. Time spent compiling does not count.
    save : str or pathlib.Path, optional
        A new or empty folder, in which to keep the progress and then the study.
    resume : bool, default False
        Go on with the stopped or killed study in `save`, given the same arguments. It ends as if unbroken.
    overwrite : bool, default False
        Replace the study in `save`, or the file `player`, if it exists.
    watcher : Watcher, optional
        Receives progress and notices. Without one, the call is silent.

    Returns
    -------
    Study
        `rows` has a row for each group, if there are several, and a last one for "(all)".

        - `group`, `plays`, `wins`: the counts in the log.
        - `policy`, `skill`, `ci_low`, `ci_high`: the fitted skill and its 95% interval.
        - `fit_p_value`: the chance of a fit this poor if one skill explains their results.

        ``tables["fit"]`` has the real `win_rate` beside the `fitted` one, and ``tables["predictions"]`` the
        predicted `win_rate`, for each group, rule set, difficulty and number of players. Rates are fractions.
        ``meta["left_out"]`` counts the plays that were left out, by reason, and the findings explain them.

    Raises
    ------
    InputError
        If an argument or a file is invalid, or a row cannot be read and `skip_bad_rows` is false.
    PolicyError
        If a plug-in policy fails, or breaks the rules.

    Examples
    --------
    >>> import islandsim
    >>> import pandas as pd
    >>> log = {"difficulty": ["novice", "normal", "normal"], "players": [2, 3, 4], "result": [1, 1, 0]}
    >>> pd.DataFrame(log).to_csv("plays.csv", index=False)
    >>> study = islandsim.calibrate("plays.csv", games=20, seed=1)
    >>> study.rows[["group", "plays", "wins", "policy"]]
       group  plays  wins  policy
    0  (all)      3     2  greedy
    """
    return run_study("calibrate", _calibrate, locals() | {"game": DEFAULT_GAME})
