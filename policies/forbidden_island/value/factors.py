"""Let related features learn from each other.

In training, a row is a sum of factors: its own, one for each number and each pair of numbers that index
it, and a step for each threshold that an index has passed. A rare row then starts out like its neighbours.
"""

from collections.abc import Iterator
from functools import cache
from itertools import combinations

import numpy as np

from islandsim.policies.forbidden_island.value.features import BLOCKS
from islandsim.simulator.records import Ints

STEP, SINGLE, PAIR, OWN = range(4)  # kinds of factor, by how many numbers decide them
NONE = -1
SHORTEST_SCALE = 4  # an axis with fewer values gets no steps


def _factorings(sizes: list[int]) -> Iterator[tuple[Ints, int]]:
    """Ways to share out a block: each row's factor or NONE, and their kind."""
    numbers = np.indices(sizes).reshape(len(sizes), -1)
    for kind in (SINGLE, PAIR)[: len(sizes) - 1]:
        for axes in combinations(range(len(sizes)), kind):
            yield np.asarray(np.ravel_multi_index(tuple(numbers[list(axes)]), np.take(sizes, axes))), kind
    for axis, size in enumerate(sizes):
        for threshold in range(1, size if size >= SHORTEST_SCALE else 0):
            yield np.where(numbers[axis] >= threshold, 0, NONE), STEP
    yield np.arange(numbers.shape[1]), min(len(sizes), OWN)


@cache
def links() -> tuple[Ints, Ints, Ints]:
    """Matching lists of rows and their factors, in the order of the rows; and each factor's kind."""
    rows, factors, kinds = [], [], list[int]()
    for start, *sizes in BLOCKS:
        for shares, kind in _factorings(sizes):
            rows.append(start + np.flatnonzero(shares != NONE))
            factors.append(len(kinds) + shares[shares != NONE])
            kinds += [kind] * (shares.max() + 1)
    order = np.argsort(np.concatenate(rows), kind="stable")
    return np.concatenate(rows)[order], np.concatenate(factors)[order], np.array(kinds)


FACTOR_COUNT = len(links()[2])
