"""The game loop."""

from typing import Any

from numba import types

from islandsim.simulator.fireball_island import pieces as p
from islandsim.simulator.fireball_island.chronicle import Row
from islandsim.simulator.fireball_island.opening import set_up
from islandsim.simulator.fireball_island.play import Play, Workbench
from islandsim.simulator.fireball_island.rules import Rules
from islandsim.simulator.fireball_island.scoring import note_result
from islandsim.simulator.fireball_island.state import View
from islandsim.simulator.fireball_island.turn import play_turn
from islandsim.simulator.jit import Entry, kernel, type_of
from islandsim.simulator.policy import Choose, Mind, policy_signature
from islandsim.simulator.records import Ints


@kernel
def _play_game(play: Play, game_number: int) -> bool:
    """False if a policy gave an answer that was no option."""
    set_up(play, game_number)
    while play.public.ending == p.PLAYING and not play.bench.is_faulty:
        play_turn(play)
    note_result(play.rules, play.public, play.row)
    return not play.bench.is_faulty


def _play_games(
    rules: Rules,
    bench: Workbench,
    minds: Any,
    first_game: int,
    rows: Any,
    log: Ints,
    one: Choose,
    two: Choose,
    three: Choose,
    four: Choose,
) -> int:
    """Fill rows whose entrants are given. Returns how many were played, which is fewer after a fault.

    The policies come one by one, because numba warns of a tuple of functions that Python passes in.
    """
    policies = (one, two, three, four)
    for index in range(len(rows)):
        play = Play(rules, bench.public, bench.secrets, rows[index], bench, minds, policies, log)
        if not _play_game(play, first_game + index):
            return index
    return len(rows)


_POLICIES = [types.FunctionType(policy_signature(Rules, View))] * p.MAX_PLAYERS
_TABLE = type_of(Rules), type_of(Workbench), type_of(Mind)[::1]
_GAMES = types.int64, type_of(Row)[::1], types.int64[:, ::1]
play_games = Entry(_play_games, types.int64(*_TABLE, *_GAMES, *_POLICIES))
