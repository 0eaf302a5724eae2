"""The random streams and the bit sets."""

import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import chisquare

from islandsim.simulator.core import bits
from islandsim.simulator.core.streams import Stream, pick_by_count, roll, start_stream


def test_the_generator_is_splitmix64():
    stream = Stream.blank()
    published = [0xE220A8397B1DCDAF, 0x6E789E6AA1B965F4, 0x06C45D188009454F]  # its first outputs from 0
    assert [roll(stream, 2**32) for _ in published] == [word >> 32 for word in published]


def test_neighbouring_games_and_purposes_are_unrelated():
    def first_roll(game, purpose):
        stream = Stream.blank()
        start_stream(stream, 1, game, purpose)
        return roll(stream, 4)

    triples = [
        16 * first_roll(game, 0) + 4 * first_roll(game, 1) + first_roll(game + 1, 0)
        for game in range(0, 4000, 2)
    ]
    assert chisquare(np.bincount(triples, minlength=64)).pvalue > 1e-4


def test_a_card_is_drawn_as_often_as_its_count():
    stream, counts = Stream.blank(), np.array([1, 0, 3, 2, 9])
    drawn = np.bincount([pick_by_count(stream, counts, 6) for _ in range(3000)], minlength=5)
    assert (drawn[1], drawn[4]) == (0, 0)
    assert chisquare(drawn[[0, 2, 3]], [500, 1500, 1000]).pvalue > 1e-4


@given(st.sets(st.integers(0, 62), min_size=1))
def test_nth_finds_each_member(numbers):
    assert [bits.nth(bits.set_of(numbers), index) for index in range(len(numbers))] == sorted(numbers)
