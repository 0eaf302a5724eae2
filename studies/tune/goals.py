"""Read `tune`'s --target and --limit."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial

from islandsim.games.grid import Grid
from islandsim.games.metrics import Metric, mean_turns, win_rate
from islandsim.games.spec import GameSpec
from islandsim.simulator.config.names import match, quoted, repeated
from islandsim.simulator.core.cell import Cell
from islandsim.simulator.core.intervals import Estimate
from islandsim.simulator.errors import InputError
from islandsim.simulator.runner.scheduler import Job
from islandsim.studies.tune.surrogate import Goal

EVEN, FAIR = "even", "fair"
TURNS, MOST_TURNS = "turns", 2500
ONE_CELL_POINTS, SEVERAL_POINTS, FAIR_POINTS = 1, 2.5, 5  # the tolerances, unless --within says
_PERCENT = re.compile(r"\s*(\d{0,3}\.?\d{1,9})\s*(%?)\s*")
_PLAYERS = re.compile(r"(\d)\s*(?:p|players)?")

Target = str | float | Mapping[str | int, float | str]
Limits = Mapping[str, object] | Sequence[str] | str | None


@dataclass(frozen=True)
class Aim:
    goal: Goal
    figure: Metric
    target: float | None = None  # the rate asked for, if this is no mere limit
    tolerance: float = 1


def percentage(flag: str, given: object) -> float:
    found = _PERCENT.fullmatch(str(given))
    if not found or float(found[1]) > 100:
        raise InputError(f"--{flag} takes a percentage from 0 to 100, such as 50, not {quoted(given)}.")
    if 0 < float(found[1]) < 1 and not found[2]:
        raise InputError(
            f"--{flag} {found[1]} is ambiguous. "
            f"Write {100 * float(found[1]):g} for that share, or {found[1]}%."
        )
    return float(found[1]) / 100


def _pairs(given: Mapping[str | int, object] | Mapping[str, object] | Sequence[str]) -> list[tuple[str, str]]:
    if isinstance(given, Mapping):
        return [
            (str(key), "..".join(map(str, value)) if isinstance(value, tuple | list) else str(value))
            for key, value in given.items()
        ]
    return [(key.strip(), value.strip()) for key, _, value in (text.partition("=") for text in given)]


def parse_target(target: Target) -> dict[str, float] | str:
    """A word; or rates by difficulty or number of players, where an empty key stands for the whole grid."""
    if not isinstance(target, Mapping) and "=" not in str(target):
        word = str(target).strip().lower()
        return match("target", word, (EVEN, FAIR)) if word.isalpha() else {"": percentage("target", target)}
    pairs = _pairs(target if isinstance(target, Mapping) else str(target).split(","))
    if twice := repeated([key.lower() for key, _ in pairs]):
        raise InputError(f"--target has {twice} twice. List each once.")
    return {key: percentage("target", value) for key, value in pairs}


def grid_for(target: dict[str, float] | str, grid: Grid) -> Grid:
    """Only what a target names is played."""
    keys = [key for key in target if key] if isinstance(target, dict) else []
    counts = [found[1] for key in keys if (found := _PLAYERS.fullmatch(key))]
    if counts and len(counts) < len(keys):
        raise InputError("--target mixes difficulties and numbers of players. Name one kind.")
    if keys and getattr(grid, flag := "players" if counts else "difficulty") is not None:
        raise InputError(f"--target already says which to play. Leave --{flag} out.")
    return replace(grid, players=counts) if counts else replace(grid, difficulty=keys) if keys else grid


def _rate_where(label: str, value: object, jobs: Sequence[Job]) -> Estimate:
    return win_rate([job for job in jobs if job.cell.labels()[label] == value])


def rate_aims(target: dict[str, float], cells: Sequence[Cell], within: float | None) -> list[Aim]:
    tolerance = within or (ONE_CELL_POINTS if len(target) == 1 else SEVERAL_POINTS) / 100
    label = "players" if _PLAYERS.fullmatch(next(iter(target))) else "difficulty"
    values = list(dict.fromkeys(cell.labels()[label] for cell in cells))
    aims = []
    for (key, rate), value in zip(target.items(), values, strict=False):
        name = "win rate" if not key else f"{value} players" if label == "players" else str(value)
        figure: Metric = partial(_rate_where, label, value) if key else win_rate
        aims.append(
            Aim(Goal(name, max(rate - tolerance, 0), min(rate + tolerance, 1)), figure, rate, tolerance)
        )
    return aims


def fair_aims(game: GameSpec, cells: Sequence[Cell], within: float | None) -> list[Aim]:
    if game.search_space.fair_shares is None:
        raise InputError(
            f"In {game.title} the players win together. For the same odds at every table, use --target even."
        )
    shares, tolerance = game.search_space.fair_shares(cells).items(), within or FAIR_POINTS / 100
    return [Aim(Goal(name, 0, fair + tolerance), figure, fair, tolerance) for name, (figure, fair) in shares]


def _bounds(name: str, text: str) -> tuple[float, float]:
    low, dots, high = text.rpartition("..")
    if name != TURNS:
        return percentage("limit", low) if low else 0, percentage("limit", high) if high or not dots else 1
    try:
        return float(low or 0), float(high or MOST_TURNS if dots else high)
    except ValueError:
        raise InputError(
            f"--limit turns takes a most or a range, as in turns=20 or turns=14..20, not {quoted(text)}."
        ) from None


def limit_aims(game: GameSpec, limits: Limits) -> list[Aim]:
    """One for every figure that can be limited, so that each is reported."""
    figures = {TURNS: mean_turns, **game.search_space.shares}
    most = dict.fromkeys(figures, 1.0) | {TURNS: MOST_TURNS}
    bounds = {name: (0.0, most[name]) for name in figures}
    for key, text in _pairs([limits] if isinstance(limits, str) else limits or ()):
        name = match("limit", key, figures)
        low, high = bounds[name] = _bounds(name, text)
        if not 0 <= low < high:
            raise InputError(f"--limit {name}={text} leaves no room. Give a most, or a range that rises.")
    return [Aim(Goal(name, *bounds[name], most[name]), figure) for name, figure in figures.items()]
