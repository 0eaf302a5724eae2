"""What one step in each setting does, and which conclusions survive the assumed numbers."""

from collections.abc import Mapping, Sequence
from itertools import permutations
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd

from islandsim.games.grid import Grid, Names
from islandsim.games.spec import DEFAULT_GAME
from islandsim.reports.study_text import difference_with_interval
from islandsim.reports.text import joined, rate_with_interval
from islandsim.runs import arguments
from islandsim.simulator.config.parameters import Step
from islandsim.simulator.config.settings import DEFAULT_PRESET, GameSettings, RuleSet
from islandsim.simulator.core.cell import Cell
from islandsim.simulator.core.intervals import Z_95, z_for
from islandsim.simulator.errors import InputError
from islandsim.simulator.runner.paired import PairedGames
from islandsim.simulator.runner.progress import Watcher
from islandsim.studies.context import StudyContext, described
from islandsim.studies.study import Study

LARGEST_STEPS = 3


def _of_conclusions(conclusions: pd.DataFrame) -> list[str]:
    said = []
    for verdict, opening in (
        ("survives", "Whatever the assumed number varied"),
        ("in doubt", "In doubt"),
        ("reversed", "Reversed"),
    ):
        part = conclusions[conclusions["verdict"] == verdict]
        if verdict == "survives":
            claims = [
                f"{ahead} beats {joined(list(rows['behind']))}"
                for ahead, rows in part.groupby("ahead", sort=False)
            ]
        else:
            claims = [f"{row.ahead} over {row.behind}, by {row.under}" for row in part.itertuples()]
        said += [f"{opening}: {'; '.join(claims)}."] * bool(claims)
    return [*said, "The assumed numbers were varied one at a time."]


def of_sensitivity(rows: pd.DataFrame, tables: Mapping[str, pd.DataFrame]) -> list[str]:
    base = [f"{row['policy']} wins {rate_with_interval(row)}" for _, row in tables["baseline"].iterrows()]
    largest = rows.loc[rows["difference"].abs().sort_values(ascending=False).index].drop_duplicates("setting")
    steps = [
        f"{row['setting']} {row['step']}, {difference_with_interval(row)}"
        + f" for {row['policy']}" * (len(base) > 1)
        for _, row in largest.head(LARGEST_STEPS).iterrows()
    ]
    said = [f"Unchanged, {joined(base)}.", f"The largest steps: {'; '.join(steps)}."]
    return said + (_of_conclusions(tables["conclusions"]) if "conclusions" in tables else [])


FINALISTS = 4  # the steps that --retrain retunes for: those that lose most


class Variant(NamedTuple):
    step: Step
    rule_set: RuleSet[GameSettings]
    cells: Sequence[Cell]

    @property
    def name(self) -> str:
        return f"{self.step.setting} {self.step.text}"


def _variants(context: StudyContext, base: RuleSet[GameSettings], grid: Grid) -> list[Variant]:
    """A step that goes beyond a setting's limits, or changes nothing, is no variant."""
    variants = []
    for step in context.game.search_space.steps(base.settings):
        try:
            rule_set = base.changed(step.changes)
            cells = context.game.cells(rule_set.settings, grid)
        except InputError:
            continue
        variants += [Variant(step, rule_set, cells)] * (rule_set.settings != base.settings)
    return variants


def _played(
    context: StudyContext, base: Sequence[Cell], variants: Sequence[Sequence[Cell]], games: int
) -> PairedGames:
    paired_games = PairedGames.of([base, *variants], "sensitivity", context.seed)
    context.play(paired_games.jobs, games)
    return paired_games


def _rows(paired_games: PairedGames, variants: Sequence[Variant]) -> pd.DataFrame:
    rows = []
    for side, (step, *_) in enumerate(variants, 1):
        for subject in paired_games.rated_policies:
            difference = paired_games.difference((side, subject), (0, subject))
            low, high = difference.interval(Z_95)
            rows.append(
                {"setting": step.setting, "step": step.text, "assumed": step.is_assumed, "policy": subject}
                | paired_games.rate((side, subject))
                | {"difference": difference.value, "difference_low": low, "difference_high": high}
            )
    frame = pd.DataFrame(rows)
    size = frame["difference"].abs().groupby([frame["setting"], frame["step"]]).transform("max")
    return frame.loc[size.sort_values(ascending=False, kind="stable").index]


def _conclusions(paired_games: PairedGames, variants: Sequence[Variant]) -> pd.DataFrame:
    """Each strategy that is ahead of another, and the assumed number that hurts that lead most."""
    assumed = [(side, variant) for side, variant in enumerate(variants, 1) if variant.step.is_assumed]
    pairs, rows = list(permutations(paired_games.rated_policies, 2)) if assumed else [], []
    for leader, other in pairs:
        lead = paired_games.difference((0, leader), (0, other))
        if lead.interval(z_for(len(pairs) // 2))[0] > 0:
            leads = {
                variant.name: paired_games.difference((side, leader), (side, other))
                for side, variant in assumed
            }
            worst = min(leads, key=leads.__getitem__)
            # Surviving needs every variant to agree, so takes no correction. A reversal is one of many.
            survives = all(one.interval(Z_95)[0] > 0 for one in leads.values())
            is_reversed = leads[worst].interval(z_for(len(leads) * len(pairs) // 2))[1] < 0
            rows.append(
                {
                    "ahead": leader,
                    "behind": other,
                    "games": paired_games.games((0, leader)),
                    "lead": lead.value,
                    "lead_ci": Z_95 * lead.error,
                }
                | {
                    "smallest_lead": leads[worst].value,
                    "smallest_lead_ci": Z_95 * leads[worst].error,
                    "under": worst,
                }
                | {"verdict": "survives" if survives else "reversed" if is_reversed else "in doubt"}
            )
    return pd.DataFrame(rows)


def _after_retraining(
    context: StudyContext, base: Sequence[Cell], variants: Sequence[Variant], rows: pd.DataFrame, games: int
) -> pd.DataFrame:
    losses = (rows["setting"] + " " + rows["step"])[rows["difference"].sort_values().index].unique()
    by_name = {variant.name: variant for variant in variants if not variant.rule_set.settings.warnings()}
    finalists = [by_name[name] for name in losses if name in by_name][:FINALISTS]
    tables = [context.adapted(variant.cells, variant.name) for variant in finalists]
    return _rows(_played(context, context.adapted(base, "the unchanged rules"), tables, games), finalists)


def sensitivity(
    game: str = DEFAULT_GAME,
    *,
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
    """Rank one step up or down in each setting by what it does to the win rate, on the same deals."""
    context = StudyContext.opened(
        game, seed, arguments.choose_backend(workers, device, scheduler), watcher, retrain
    )
    base, grid = (
        context.rule_set(rules, changes),
        context.game.study_grid(Grid(difficulty, players, roles, policy, lineup, skill)),
    )
    cells, variants = context.game.cells(base.settings, grid), _variants(context, base, grid)
    each = context.games_each(games, context.game.study_games // 2, cells)
    paired_games = _played(context, cells, [variant.cells for variant in variants], each)
    rows = _rows(paired_games, variants).reset_index(drop=True)
    tables = {
        "baseline": pd.DataFrame(
            {"policy": subject} | paired_games.rate((0, subject)) for subject in paired_games.rated_policies
        )
    }
    if len(conclusions := _conclusions(paired_games, variants)):
        tables["conclusions"] = conclusions
    if retrain:
        tables["retrained"] = _after_retraining(context, cells, variants, rows, each).reset_index(drop=True)
    said = of_sensitivity(rows, tables) + context.notes(
        [base], cells, [variant.rule_set for variant in variants]
    )
    return context.study("sensitivity", base, rows, said, tables, played=described(cells))
