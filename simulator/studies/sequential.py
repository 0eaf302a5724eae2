"""Decide whether sides differ, looking only at game counts that are fixed beforehand.

The 5% risk is shared equally among every look and every comparison (Bonferroni), so an interval holds
whichever look it is read at, and stopping as soon as the answer is clear does not bias the verdict.
"""

import math

from islandsim.simulator.intervals import z_for

HIGHER, LOWER, SAME, UNCLEAR = "higher", "lower", "the same, within the margin", "unclear"
GROWTH = 3
MOST_LOOKS = 4
LARGEST_VARIANCE = (
    0.55  # of the difference in one game: 0.5 if the sides win half and share no luck, and room
)


def z_at_each(look_count: int, comparisons: int) -> float:
    """With several looks one more share is held back, since the normal curve is rough at the first."""
    return z_for((look_count + (look_count > 1)) * comparisons)


def looks(margin: float, cells: int, comparisons: int, most_games: int) -> list[int]:
    """Games in each cell. The last count settles any comparison, unless `most_games` is too few for that."""
    enough = LARGEST_VARIANCE * (2 * z_at_each(MOST_LOOKS, comparisons) / margin) ** 2
    last = max(1, math.ceil(min(enough, most_games) / cells))
    return sorted({math.ceil(last / GROWTH**look) for look in range(MOST_LOOKS)})


def verdict(low: float, high: float, margin: float) -> str:
    if -margin < low and high < margin:
        return SAME
    return HIGHER if low > 0 else LOWER if high < 0 else UNCLEAR
