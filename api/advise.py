"""The best plans for a Forbidden Island position, each played out many times on the same deals."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import pandas as pd

from islandsim.games.forbidden_island.positions import open_position
from islandsim.games.grid import Grid
from islandsim.policies.forbidden_island import CATALOGUE
from islandsim.policies.forbidden_island.master.policy import best_plans
from islandsim.policies.forbidden_island.plans import MAX_PLANS
from islandsim.reports import notebook, text
from islandsim.reports.forbidden_island import advice
from islandsim.runs import arguments
from islandsim.runs.from_position import unused_change_warnings
from islandsim.simulator.config.settings import DEFAULT_PRESET, RulesSource, load_rule_set
from islandsim.simulator.errors import InputError, arg
from islandsim.simulator.forbidden_island.cell import cell_from_position
from islandsim.simulator.forbidden_island.settings import Settings
from islandsim.simulator.runner.paired import PairedGames
from islandsim.simulator.runner.progress import Watcher, run_compiling

FORMAT_VERSION = 1
DEFAULT_POLICY = "planner"
DEFAULT_GAMES = 100_000  # for each plan, divided by the policy's slowness


@dataclass(frozen=True, repr=False)
class Advice:
    """What `advise` returns. Print it for the command's table.

    Attributes
    ----------
    rows : DataFrame
        A row for each `plan`, the best first, with its `win_rate` and how far it is `behind` the best.
    verdict : str
        Which plan is best, or which are too close to call.
    meta : dict
        The position, the rules, the policy and the seed, and whether it is `partial` after Ctrl-C.
    """

    rows: pd.DataFrame
    verdict: str
    meta: dict[str, Any]

    def to_text(self) -> str:
        """The table that the command prints."""
        return advice.to_text(self.rows, self.verdict, self.meta)

    def to_csv(self) -> str:
        """`rows` as CSV text."""
        return text.to_csv(self.rows)

    def to_json(self) -> str:
        """`meta`, the verdict and `rows` as one JSON object."""
        meta = self.meta | {"verdict": self.verdict}
        return text.to_json({"format_version": FORMAT_VERSION, "meta": meta, "rows": text.records(self.rows)})

    __str__ = to_text

    def __repr__(self) -> str:
        return f"<Advice: {len(self.rows)} plans. {self.verdict}>"

    def _repr_html_(self) -> str:
        labels = {name: self.rows[name] for name in ("rank", "plan")}
        values = text.games_column(self.rows) | text.rate_columns(self.rows)
        return notebook.summary([self.verdict], [text.TextTable(labels, values)])


def advise(
    position: str | Path | Mapping[str, Any],
    *,
    plans: int = 5,
    policy: str | None = None,
    skill: float | str | None = None,
    games: int | None = None,
    seed: int | None = None,
    rules: RulesSource = DEFAULT_PRESET,
    changes: Mapping[str, Any] | None = None,
    workers: int | None = None,
    device: str = "cpu",
    scheduler: str | None = None,
    watcher: Watcher | None = None,
) -> Advice:
    """Rank the best plans for a Forbidden Island position by their chances of winning.

    The policy "master" proposes plans, each a way to play on to the next draw. Then every plan is played to
    the end of the game many times, on the same deals.

    Parameters
    ----------
    position : path or dict
        The position, in a TOML or JSON file or as a dict.
    plans : int, default 5
        How many plans to weigh.
    policy : str, default "planner"
        Who plays on after the plan.
    skill : float, default 1
        That policy's skill, from 0 to 1.
    games : int, optional
        Games from each plan. Default: 10,000 for "planner", and more for a faster policy.
    seed : int, optional
        The same seed gives the same result, wherever it is played. Default: a random one.
    rules : str, path or dict, default "default"
        A preset ("default" or "published"), a TOML rules file, or a dict with such a file's keys.
    changes : dict, optional
        Settings to change on top of `rules`, such as ``{"hand_limit": 6}``. `list_settings` lists them.
    workers : int, optional
        Threads to play on. Default: one for each core.
    device : {"cpu", "cuda"}, default "cpu"
        "cuda" plays on an NVIDIA GPU.
    scheduler : str, optional
        The address of a Dask scheduler to play on. Give at most one of these three.
    watcher : Watcher, optional
        Receives notices and progress. Without one, the call is silent.

    Returns
    -------
    Advice

    Examples
    --------
    >>> import islandsim
    >>> opening = islandsim.replay(seed=1, difficulty="normal", players=2).record["start"]
    >>> islandsim.advise(opening, plans=2, games=50, seed=1).rows["rank"].tolist()
    [1, 2]
    """
    rule_set = load_rule_set(Settings, rules, changes)
    watcher = watcher or Watcher()
    player, *others = Grid(policy=policy, skill=skill).policies(CATALOGUE, [DEFAULT_POLICY])
    if others:
        raise InputError(f"One policy plays the plans out. Give one {arg('policy')} and one {arg('skill')}.")
    target = arguments.target_of(DEFAULT_GAMES // player.slowness if games is None else games, None)
    count = arguments.whole_number("plans", plans, 1, MAX_PLANS)
    seed = arguments.seed_or_new(seed)
    backend = arguments.choose_backend(workers, device, scheduler)
    game = open_position(rule_set.settings, position, watcher)
    for warning in unused_change_warnings(rule_set.settings, changes):
        watcher.notice(warning)
    found = run_compiling(
        lambda: best_plans(CATALOGUE.find("master"), game.rules, game.state, count), watcher
    )
    cells = [cell_from_position(game.settings, game.rules, end, (player,)) for _, end in found]
    paired_games = PairedGames.of([[replace(cell, draws_first=True)] for cell in cells], "advise", seed)
    timing = backend.run(paired_games.jobs, target, watcher)
    if not paired_games.jobs[0].games:  # Ctrl-C came before the first game ended
        raise KeyboardInterrupt
    texts = ["; ".join(map(game.notation.text, moves)) or "pass" for moves, _ in found]
    rows = advice.rows(texts, paired_games)
    name = "The position" if isinstance(position, Mapping) else str(position)
    meta = {"position": name, "rules": rule_set.description, "policy": player.label, "seed": seed}
    return Advice(rows, advice.verdict(rows), meta | {"partial": timing.interrupted})
