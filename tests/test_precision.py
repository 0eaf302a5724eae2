"""The exact coverage of --precision, summed over every way that a run can go."""

import numpy as np
import pytest
from scipy.signal import fftconvolve
from scipy.stats import binom

from islandsim.simulator.core.intervals import mean_and_margin, wilson
from islandsim.simulator.runner.targets import Precision

RATES = np.concatenate([np.geomspace(0.002, 0.05, 20), np.linspace(0.06, 0.5, 30)])


def stops_of(target):
    """Yield the games at each stop and, for each number of wins, whether the run ends there."""
    games = target.next_stop(0, [])
    while True:
        onward = np.array([target.next_stop(games, [wins / games]) for wins in range(games + 1)])
        yield games, onward == games
        if onward.max() == games:
            return
        games = int(onward.max())


def coverage(stops, rate):
    """The chance that a run ends with an interval that contains the true rate."""
    running = np.ones(1)  # for each number of wins, the chance that the run is still going with so many
    played = 0
    covered = 0.0
    for games, ends in stops:
        running = fftconvolve(running, binom.pmf(np.arange(games - played + 1), games - played, rate))
        low, high = wilson(np.arange(games + 1) / games, games)
        covered += running[ends & (low <= rate) & (rate <= high)].sum()
        running[ends] = 0
        played = games
    return covered


@pytest.mark.parametrize("points", [1, 2, 5])
def test_intervals_are_narrow_enough_and_still_cover(points):
    stops = list(stops_of(Precision(points / 100)))
    for games, ends in stops:
        low, high = wilson(np.flatnonzero(ends) / games, games)
        assert (high - low <= 2 * points / 100).all()
    covered = [coverage(stops, rate) for rate in RATES]
    # Wins are whole numbers, so at any fixed size too Wilson's coverage swings about 95% with the rate.
    assert np.mean(covered) >= 0.949
    assert min(covered) >= 0.93


def test_the_margin_of_a_mean():
    sample = np.array([3.0, 5.0, 10.0, 2.0])
    margin = 1.959964 * sample.std(ddof=1) / 2
    assert mean_and_margin(4, sample.sum(), (sample**2).sum()) == pytest.approx((5, margin))
