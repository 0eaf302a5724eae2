"""The best plans for a Forbidden Island position, each played out many times on the same deals."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import pandas as pd

from islandsim.games.forbidden_island.positions import open_position
from islandsim.games.grid import Grid
from islandsim.policies.forbidden_island import CATALOGUE
from islandsim.policies.forbidden_island.master.policy import MOST_PLANS, shortlist
from islandsim.reports import text
from islandsim.reports.forbidden_island import advice
from islandsim.runs import arguments
from islandsim.simulator.config.settings import DEFAULT_PRESET, load_rule_set
from islandsim.simulator.errors import InputError
from islandsim.simulator.forbidden_island.cell import cell_from
from islandsim.simulator.forbidden_island.settings import Settings
from islandsim.simulator.runner.paired import PairedGames
from islandsim.simulator.runner.progress import Watcher, compile_first
from islandsim.simulator.runner.targets import FixedGames

FORMAT_VERSION = 1
DEFAULT_POLICY = "planner"
DEFAULT_GAMES = 100_000  # for each plan, divided by the policy's slowness


@dataclass(frozen=True, repr=False)
class Advice:
    rows: pd.DataFrame  # one for each plan, the best first
    verdict: str
    meta: dict[str, Any]

    def __repr__(self) -> str:
        return self.to_text()

    def to_text(self) -> str:
        return advice.readout(self.rows, self.verdict, self.meta)

    def to_csv(self) -> str:
        return text.to_csv(self.rows)

    def to_json(self) -> str:
        meta = self.meta | {"verdict": self.verdict}
        return text.to_json({"format_version": FORMAT_VERSION, "meta": meta, "rows": text.records(self.rows)})


def advise(
    position: str | Path,
    *,
    plans: int = 5,
    policy: str | None = None,
    skill: float | str | None = None,
    games: int | None = None,
    seed: int | None = None,
    rules: str | Path = DEFAULT_PRESET,
    changes: Mapping[str, Any] | None = None,
    workers: int | None = None,
    device: str = "cpu",
    scheduler: str | None = None,
    watcher: Watcher | None = None,
) -> Advice:
    """`master` proposes ways to play on to the next draw, and `policy` plays each out `games` times."""
    rule_set, watcher = load_rule_set(Settings, rules, changes), watcher or Watcher()
    player, *others = Grid(policy=policy, skill=skill).policies(CATALOGUE, [DEFAULT_POLICY])
    if others:
        raise InputError("One policy plays the plans out. Give one --policy and one --skill.")
    target = FixedGames(
        arguments.whole_number(
            "games", DEFAULT_GAMES // player.slowness if games is None else games, 1, arguments.MAX_GAMES
        )
    )
    count, seed = arguments.whole_number("plans", plans, 1, MOST_PLANS), arguments.seed_or_new(seed)
    backend = arguments.choose_backend(workers, device, scheduler)
    game = open_position(rule_set.settings, position, watcher)
    found = compile_first(lambda: shortlist(CATALOGUE.find("master"), game.rules, game.state, count), watcher)
    sides = [
        replace(cell_from(game.settings, game.rules, end, (player,)), draws_first=True) for _, end in found
    ]
    paired_games = PairedGames.of([[side] for side in sides], "advise", seed)
    timing = backend.run(paired_games.jobs, target, watcher)
    if not paired_games.jobs[0].games:
        raise KeyboardInterrupt
    rows = advice.rows(
        ["; ".join(map(game.notation.text, moves)) or "pass" for moves, _ in found], paired_games
    )
    meta = {"position": str(position), "rules": rule_set.description, "policy": player.label, "seed": seed}
    return Advice(rows, advice.verdict(rows), meta | {"partial": timing.interrupted})
