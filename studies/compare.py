"""`compare`: rule sets, policies or teams on the same deals.

It looks at the results only at game counts that are fixed beforehand. The 5% risk is shared equally among
every look and every comparison (Bonferroni), so an interval holds whichever look it is read at, and stopping
as soon as the answer is clear does not bias the verdict.
"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import product
from pathlib import Path
from typing import Any

import pandas as pd

from islandsim.games.grid import Grid, Names, items
from islandsim.games.spec import DEFAULT_GAME
from islandsim.reports.study_text import difference_with_interval
from islandsim.runs import arguments
from islandsim.simulator.config.settings import DEFAULT_PRESET, GameSettings, RuleSet, value_text
from islandsim.simulator.core.cell import Cell
from islandsim.simulator.core.intervals import Z_95, z_for
from islandsim.simulator.errors import InputError
from islandsim.simulator.runner.paired import PairedGames
from islandsim.simulator.runner.progress import Watcher
from islandsim.studies.context import FEWEST_GAMES, StudyContext, described, slowness
from islandsim.studies.study import Study

HIGHER, LOWER, SAME, UNCLEAR = "higher", "lower", "the same, within the margin", "unclear"
GROWTH = 3
MOST_LOOKS = 4
LARGEST_VARIANCE = (
    0.55  # of the difference in one game: 0.5 if the sides win half and share no luck, and room
)


def z_at_each(look_count: int, comparisons: int) -> float:
    """With several looks one more share is held back, since the normal curve is rough at the first."""
    return z_for((look_count + (look_count > 1)) * comparisons)


def look_counts(margin: float, cells: int, comparisons: int, most_games: int) -> list[int]:
    """Games in each cell. The last count settles any comparison, unless `most_games` is too few for that."""
    enough = LARGEST_VARIANCE * (2 * z_at_each(MOST_LOOKS, comparisons) / margin) ** 2
    last = max(1, math.ceil(min(enough, most_games) / cells))
    return sorted({math.ceil(last / GROWTH**look) for look in range(MOST_LOOKS)})


def verdict(low: float, high: float, margin: float) -> str:
    if -margin < low and high < margin:
        return SAME
    return HIGHER if low > 0 else LOWER if high < 0 else UNCLEAR


def of_comparison(rows: pd.DataFrame, margin: float, *, looks: int, paired: bool) -> list[str]:
    base, said = rows["side"].iloc[0], []
    words = {
        HIGHER: "wins more than",
        LOWER: "wins less than",
        SAME: f"is the same, within the margin of {100 * margin:g}, as",
    }
    follows_several = len(rows) > rows["side"].nunique()
    for _, row in rows[rows["verdict"] != "baseline"].iterrows():
        who = f"For {row['policy']}: " if follows_several else ""
        verb = words.get(row["verdict"], "cannot be told, with these games, from")
        said.append(f'{who}"{row["side"]}" {verb} "{base}": {difference_with_interval(row)}.')
    deals = "the same deals" if paired else "different deals"
    allowance = f", and allow for looking up to {looks} times" if looks > 1 else ""
    return [*said, f"The set-ups played {deals}. The differences' intervals hold together at 95%{allowance}."]


MOST_SIDES = 64
MOST_GAMES = 2_000_000  # for a side, unless --games says, divided by the policies' slowness
Several = Sequence[str | Sequence[str]] | str | None  # teams or lineups, each comma-separated or a list


@dataclass(frozen=True)
class Side:
    name: str
    rule_set: RuleSet[GameSettings]
    grid: Grid


def _several(given: Several) -> list[str | None]:
    return [
        one if isinstance(one, str) else ",".join(one)
        for one in ([given] if isinstance(given, str) else given or ())
    ] or [None]


def _sides(
    context: StudyContext,
    rule_sets: list[tuple[str, RuleSet[GameSettings]]],
    variants: Sequence[Mapping[str, Any]],
    grid: Grid,
    teams: Several,
    lineups: Several,
) -> list[Side]:
    """Every combination of what was given more than once. A side is named by those things."""
    options: list[list[Any]] = [
        rule_sets,
        [{}, *variants],
        items("policy", grid.policy) or [None],
        items("skill", grid.skill) or [None],
        _several(teams),
        _several(lineups),
    ]
    if not 2 <= (count := math.prod(map(len, options))) <= MOST_SIDES:
        raise InputError(
            f"compare takes 2 to {MOST_SIDES} set-ups, and these flags give {count}. List several "
            "--rules, --policy or --skill, repeat --roles or --lineup, or add --with KEY=VALUE."
        )
    sides = []
    for (typed, rule_set), changes, policy, skill, team, lineup in product(*options):
        change = "; ".join(f"{key}={value_text(value)}" for key, value in changes.items()) or "unchanged"
        parts = zip((typed, change, policy, f"skill {skill}", team, lineup), options, strict=True)
        own = replace(grid, policy=policy, skill=skill, roles=team, lineup=lineup)
        own = context.game.with_rivals(own) if policy else own
        name = ", ".join(str(part) for part, among in parts if len(among) > 1)
        sides.append(
            Side(name, rule_set.changed(changes) if changes else rule_set, context.game.study_grid(own))
        )
    return sides


def _aligned_cells(context: StudyContext, sides: Sequence[Side]) -> list[Sequence[Cell]]:
    """Each side's cells, less any difficulty that another side lacks."""
    tables = [context.game.cells(side.rule_set.settings, side.grid) for side in sides]
    shared = set.intersection(*({cell.labels()["difficulty"] for cell in cells} for cells in tables))
    order = list(dict.fromkeys(cell.labels()["difficulty"] for cell in tables[0]))
    tables = [
        sorted(
            (cell for cell in cells if cell.labels()["difficulty"] in shared),
            key=lambda cell: order.index(cell.labels()["difficulty"]),
        )
        for cells in tables
    ]
    if len({len(cells) for cells in tables}) > 1 or not shared:
        raise InputError(
            "The set-ups have different cells. Choose the same for all, with --difficulty and --players."
        )
    return [context.adapted(cells, side.name) for side, cells in zip(sides, tables, strict=True)]


def _rows(
    paired_games: PairedGames,
    sides: Sequence[Side],
    tables: Sequence[Sequence[Cell]],
    z: float,
    margin: float,
) -> pd.DataFrame:
    rows = []
    for subject, (number, side) in product(paired_games.rated_policies, enumerate(sides)):
        difference = paired_games.difference((number, subject), (0, subject))
        low, high = difference.interval(z)
        rows.append(
            {
                "side": side.name,
                "rules": side.rule_set.description,
                "policy": subject or tables[number][0].rated_policies()[0],
            }
            | paired_games.rate((number, subject))
            | {"difference": difference.value, "difference_low": low, "difference_high": high}
            | {"verdict": verdict(low, high, margin) if number else "baseline"}
        )
    return pd.DataFrame(rows)


def compare(
    game: str = DEFAULT_GAME,
    *,
    rules: Names = DEFAULT_PRESET,
    changes: Mapping[str, Any] | None = None,
    variants: Sequence[Mapping[str, Any]] | Mapping[str, Any] = (),
    policy: Names = None,
    skill: Names = None,
    roles: Several = None,
    lineup: Several = None,
    difficulty: Names = None,
    players: Names = None,
    games: int | None = None,
    margin: float = 1.0,
    independent: bool = False,
    retrain: bool = False,
    seed: int | None = None,
    workers: int | None = None,
    device: str = "cpu",
    scheduler: str | None = None,
    watcher: Watcher | None = None,
) -> Study:
    """Each set-up against the first. `variants` is `--with`. Without `games`, it stops once that is clear."""
    context, margin = (
        StudyContext.opened(
            game, seed, arguments.choose_backend(workers, device, scheduler), watcher, retrain
        ),
        arguments.points("margin", margin),
    )
    rule_sets = [
        (name, context.rule_set(name, changes))
        for name in items("rules", [rules] if isinstance(rules, Path) else rules)
    ]
    variants = [variants] if isinstance(variants, Mapping) else variants
    sides = _sides(
        context, rule_sets, variants, Grid(difficulty, players, policy=policy, skill=skill), roles, lineup
    )
    counts = [] if games is None else [arguments.whole_number("games", games, 1, arguments.MAX_GAMES)]
    tables = _aligned_cells(context, sides)
    paired_games, cells = (
        PairedGames.of(tables, "compare", context.seed, paired=not independent),
        [cell for table in tables for cell in table],
    )
    comparisons = (len(sides) - 1) * len(paired_games.rated_policies)
    looks = look_counts(margin, len(paired_games.jobs), comparisons, MOST_GAMES // slowness(cells))
    counts = counts or [count for count in looks if count >= FEWEST_GAMES] or looks[-1:]
    for count in counts:
        context.play(paired_games.jobs, count)
        rows = _rows(paired_games, sides, tables, z_at_each(len(counts), comparisons), margin)
        if UNCLEAR not in set(rows["verdict"]):
            break
    by_cell = [
        _rows(paired_games.only(number), sides, [table[number:] for table in tables], Z_95, margin).assign(
            **{name: cell.labels()[name] for name in ("difficulty", "players")}
        )
        for number, cell in enumerate(tables[0])
    ]
    said = of_comparison(rows, margin, looks=len(counts), paired=not independent)
    if len({tuple(cell.labels()["players"] for cell in table) for table in tables}) > 1:
        said.append("The set-ups have different numbers of players, and the differences include that.")
    said += context.notes([side.rule_set for side in sides], cells)
    extra = {"by_cell": pd.concat(by_cell, ignore_index=True).drop(columns="verdict")}
    return context.study(
        "compare", sides[0].rule_set, rows, said, extra, played=described(cells), margin=margin
    )
