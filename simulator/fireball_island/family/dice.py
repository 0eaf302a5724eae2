"""The generator's random choices, which are the same on every platform and in every version of Python."""

from collections.abc import Iterable, Sequence
from random import Random
from typing import TypeVar

T = TypeVar("T")


class Dice:
    """Random choices from a seed. They use only `Random.random`, whose sequence Python promises to keep."""

    def __init__(self, seed: str) -> None:
        self._random = Random(seed).random

    def between(self, lowest: int, highest: int) -> int:
        """A whole number, with both ends included."""
        return lowest + int(self._random() * (highest - lowest + 1))

    def chance(self, percent: int) -> bool:
        """True so many times in a hundred."""
        return self.between(1, 100) <= percent

    def pick(self, options: Sequence[T]) -> T:
        """One of the options, each as likely."""
        return options[self.between(0, len(options) - 1)]

    def shuffled(self, items: Iterable[T]) -> list[T]:
        """The items in a random order."""
        return sorted(items, key=lambda _: self._random())

    def split(self, total: int, parts: int, least: int) -> list[int]:
        """Split `total` into so many parts, none smaller than `least`."""
        sizes = [least] * parts
        for _ in range(total - least * parts):
            sizes[self.between(0, parts - 1)] += 1
        return sizes
