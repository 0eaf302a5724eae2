"""Refuse a board whose parts do not fit together, naming the place and the cause."""

from collections.abc import Collection, Iterable, Iterator
from graphlib import CycleError, TopologicalSorter
from itertools import pairwise

from islandsim.simulator.errors import InputError
from islandsim.simulator.files import blaming
from islandsim.simulator.fireball_island import pieces as p
from islandsim.simulator.fireball_island.board import SEA, Board
from islandsim.simulator.names import listed, match, repeated


def _references(board: Board) -> Iterator[tuple[str, str, Iterable[str]]]:
    """Each place that names other parts: where it is, what kind they are, and their names."""
    for number, path in enumerate(board.paths, 1):
        yield f"paths[{number}]", "space", path
    for name, river in board.rivers.items():
        yield f"rivers.{name}", "space", [*river.beside, river.end]
    for name, lane in board.lanes.items():
        yield f"lanes.{name}.over", "space", lane.over
        yield f"lanes.{name}.then", "lane", lane.then
        yield f"lanes.{name}.tree", "tree", [] if lane.tree is None else [lane.tree]
    for place, turning in {
        "vul_kar": board.vul_kar,
        **{f"trees.{n}": t for n, t in board.trees.items()},
    }.items():
        for facing, odds in turning.facings.items():
            yield f"{place}.facings.{facing}", "lane", odds
    for name, ember in board.embers.items():
        yield f"embers.{name}.space", "space", [ember.space]
        yield f"embers.{name}.lanes", "lane", ember.lanes


def _check_names(board: Board) -> None:
    known: dict[str, Collection[str]] = {
        "space": board.spaces,
        "lane": [*board.lanes, SEA],
        "tree": board.trees,
    }
    for place, kind, names in _references(board):
        for name in (name for name in names if name not in known[kind]):
            with blaming(place):
                raise InputError(f"Unknown {kind} {name!r}. Spell it {match(kind, name, known[kind])!r}.")


def _check_features(board: Board) -> None:
    spaces = board.spaces
    singles = {
        "helipad": board.spaces_of("helipad"),
        "Heart": [name for name in spaces if spaces[name].heart],
    }
    for feature, names in singles.items():
        if len(names) != 1:
            raise InputError(
                f"spaces: Mark one space as the {feature}; there are: {listed(names) or 'none'}."
            )
    if sum(space.token for space in spaces.values()) > p.MAX_TOKEN_SPACES:
        raise InputError(f"spaces: More than {p.MAX_TOKEN_SPACES} hold a token. Unmark some.")
    if twice := repeated([name for river in board.rivers.values() for name in river.beside]):
        raise InputError(f"rivers: {twice} is listed twice as beside a river. Keep one.")


def _check_caves(board: Board) -> None:
    numbered: dict[int | None, str] = {}
    for name in board.spaces_of("cave"):
        number = board.spaces[name].cave
        if number in numbered:
            raise InputError(f"spaces.{name}: Cave {number} is already at {numbered[number]}. Renumber one.")
        numbered[number] = name
    for number in range(1, max(len(numbered), 1) + 1):
        if number not in numbered:
            raise InputError(f"spaces: There is no cave {number}. Number the caves from 1 without a gap.")


def _check_paths(board: Board) -> None:
    for number, path in enumerate(board.paths, 1):
        if same := [one for one, other in pairwise(path) if one == other]:
            raise InputError(f"paths[{number}]: {same[0]} follows itself. Remove one.")
    linked = board.neighbours()
    for name, others in linked.items():
        if len(others) > p.MAX_NEIGHBOURS:
            raise InputError(f"spaces.{name}: It has over {p.MAX_NEIGHBOURS} neighbours. Remove a path.")
    frontier, caves = board.spaces_of("helipad"), board.spaces_of("cave")
    reached = set(frontier)
    while frontier:
        name = frontier.pop()
        found = {*linked[name], *(caves if name in caves else [])} - reached
        reached |= found
        frontier += found
    if lost := [name for name in linked if name not in reached or not linked[name]]:
        raise InputError(f"spaces.{lost[0]}: It cannot be reached from the helipad. Join it to a path.")


def lanes_from_the_sea(board: Board) -> list[str]:
    """The lanes, each after all that can follow it."""
    try:
        return list(TopologicalSorter(board.downhill()).static_order())
    except CycleError as error:
        loop = error.args[1][::-1]
        raise InputError(
            f"lanes.{loop[0]}: It loops ({' -> '.join(loop)}). Lanes must run downhill."
        ) from None


def _check_lanes(board: Board) -> None:
    if SEA in board.lanes:
        raise InputError(f"lanes.{SEA}: That name stands for the end of a marble's run. Choose another.")
    for name, lane in board.lanes.items():
        if twice := repeated(lane.over):
            raise InputError(f"lanes.{name}: It loops over {twice} twice. Lanes must run downhill.")
        if lane.tree and lane.then != {SEA: 1.0}:
            raise InputError(f"lanes.{name}: It has both `then` and `tree`. Keep one.")
    lanes_from_the_sea(board)


def checked_board(board: Board) -> Board:
    for check in (_check_names, _check_features, _check_caves, _check_paths, _check_lanes):
        check(board)
    return board
