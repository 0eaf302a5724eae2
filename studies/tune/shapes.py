"""`vary="shape"`: choose the new islands among which `tune` then searches.

It draws many shapes, and plays a few games on a sample of them. A linear model of the shapes' measures then
picks those that should come nearest to the target, each really different from all the others.
"""

import math
import re
from collections.abc import Iterable, Mapping, Sequence
from random import Random
from statistics import fmean

import numpy as np

from islandsim.games.forbidden_island.shapes import SYMMETRIES, TILES, measures, random_shapes, tiles_apart
from islandsim.games.metrics import win_rate
from islandsim.simulator.config.files import error_context
from islandsim.simulator.config.names import match, quoted, same
from islandsim.simulator.config.parameters import Parameter, Vary
from islandsim.simulator.errors import InputError, arg
from islandsim.simulator.forbidden_island.settings import Settings
from islandsim.studies.tune.goals import Goal, games_to_judge
from islandsim.studies.tune.request import Request

SHAPE = "shape"
DEFAULT_SYMMETRY, DEFAULT_SIZE = "mirror", "8x8"
ATTEMPTS = 2000  # at drawing a shape
SAMPLE_SIZE, SAMPLE_GAMES_DIVISOR = 40, 64  # a sampled shape gets this many times fewer games than a finalist
SAMPLE_TIME_SHARE = 0.2  # the most of a time limit that the sample takes
USUAL_FINALISTS = 16  # the whole study plays about this many times the games of a finalist
POOL_SIZE = 30  # the shapes among which the search chooses
NEAREST = 300  # the pool is drawn from this many shapes that are predicted nearest to the target
FEWEST_TILES_APART = 5  # two shapes are really different if it takes this many tiles to make one of the other
_SIZE = re.compile(r"\s*(\d{1,2})\s*(?:(?:x|\u00d7|by)\s*(\d{1,2})\s*)?", re.IGNORECASE)


def without_shape(vary: Vary) -> tuple[Vary, bool]:
    """The argument `vary` without SHAPE, which is no setting, and whether it had that."""
    keys = [vary] if isinstance(vary, str) else list(vary or ())
    others = [key for key in keys if not same(str(key), SHAPE)]
    return {key: vary[key] for key in others} if isinstance(vary, Mapping) else others, others != keys


def _parse_size(given: object) -> tuple[int, int]:
    """The most rows and columns, from "6x8", (6, 8), or one number for both."""
    found = _SIZE.fullmatch("x".join(map(str, given)) if isinstance(given, tuple | list) else str(given))
    if not found:
        raise InputError(f"{arg('max_size')} takes rows and columns, such as 6x8, not {quoted(given)}.")
    return min(int(found[1]), TILES), min(int(found[2] or found[1]), TILES)


def _mutually_different(shapes: Iterable[str], present: str) -> list[str]:
    """The first POOL_SIZE shapes that are really different from the present one, and from each other."""
    kept = [present]
    for shape in shapes:
        if len(kept) <= POOL_SIZE and all(tiles_apart(shape, one) >= FEWEST_TILES_APART for one in kept):
            kept.append(shape)
    return kept[1:]


def _predicted_misses(request: Request, shapes: Sequence[str], targets: Sequence[Goal]) -> list[float]:
    """How far each shape should be from the targets' mean rate, in log-odds, by the games of a sample."""
    features = np.array([[1, *measures(shape)] for shape in shapes])
    by_mean_walk = np.argsort(features[:, 1], kind="stable")
    sample = np.unique(by_mean_walk[np.linspace(0, len(shapes) - 1, SAMPLE_SIZE).astype(int)])
    jobs = []
    for index in sample:
        with error_context(arg("vary", SHAPE)):
            cells = request.cells_under(request.base.changed({"layout": shapes[index]}))
        jobs.append(request.jobs(cells, "sample", shapes[index]))
    games = request.games or games_to_judge(request.context.game, targets, request.cells)
    request.expect(USUAL_FINALISTS * games * len(request.cells))
    with request.context.timer.share(SAMPLE_TIME_SHARE):
        request.context.play([job for own in jobs for job in own], math.ceil(games / SAMPLE_GAMES_DIVISOR))
    log_odds = targets[0].log_odds
    measured = log_odds([win_rate(own).value for own in jobs])
    weights, *_ = np.linalg.lstsq(features[sample], measured, rcond=None)
    return np.abs(features @ weights - log_odds(fmean(goal.target or 0 for goal in targets))).tolist()


def shape_parameter(
    request: Request, targets: Sequence[Goal], symmetry: str | None, max_size: object
) -> Parameter:
    """The parameter `layout`, with new shapes as its values."""
    context, settings = request.context, request.base.settings
    if not isinstance(settings, Settings):
        raise InputError(f"{context.game.title} has a board, and no {SHAPE}. Vary its scores, or `board`.")
    if context.start:
        raise InputError(f"The position of {arg('start')} has its island. Leave out {arg('vary', SHAPE)}.")
    symmetry = match("symmetry", symmetry or DEFAULT_SYMMETRY, SYMMETRIES)
    size = _parse_size(DEFAULT_SIZE if max_size is None else max_size)
    shapes = list(dict.fromkeys(random_shapes(Random(context.seed), symmetry, size, ATTEMPTS)))
    if not _mutually_different(shapes[:NEAREST], settings.layout):
        raise InputError(
            f"No new shape of {TILES} tiles fits in {size[0]} rows and {size[1]} columns with the symmetry "
            f"{symmetry}. Raise {arg('max_size')}, or choose another {arg('symmetry')}."
        )
    misses = dict(zip(shapes, _predicted_misses(request, shapes, targets), strict=True))
    nearest = sorted(shapes, key=misses.__getitem__)[:NEAREST]
    pool = _mutually_different(nearest, settings.layout) or _mutually_different(shapes, settings.layout)
    return Parameter("layout", pool, has_designs=True)
