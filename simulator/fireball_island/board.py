"""A board file: spaces, paths, rivers and marble lanes. `board_faults` holds the checks across them."""

from collections.abc import Collection, Iterable, Iterator
from graphlib import CycleError, TopologicalSorter
from itertools import pairwise
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, Field, model_validator

from islandsim.simulator.config.files import error_context, read_toml, user_path
from islandsim.simulator.config.names import listed, match, repeated
from islandsim.simulator.config.schema import Schema, check_version, one_of
from islandsim.simulator.errors import InputError
from islandsim.simulator.fireball_island import pieces as p

FORMAT_VERSION = 1
SEA = "sea"
MAX_NAME = 60
ODDS_TOLERANCE = 0.0015  # lets three times 0.333 pass
BOARDS_FOLDER = Path(__file__).parent / "data" / "boards"
SHIPPED = ("crater", "ridge")


def _sum_to_one(odds: dict[str, float]) -> dict[str, float]:
    total = sum(odds.values())
    if abs(total - 1) > ODDS_TOLERANCE:
        raise InputError(f"The odds sum to {total:g}. Make them sum to 1.")
    return odds


Chance = Annotated[float, Field(ge=0, le=1)]
Odds = Annotated[dict[str, Chance], Field(max_length=p.MAX_BRANCHES), AfterValidator(_sum_to_one)]
Facings = Annotated[dict[str, Odds], Field(min_length=1, max_length=p.MAX_FACINGS)]
Point = Annotated[list[Annotated[float, Field(ge=-1e6, le=1e6)]], Field(min_length=2, max_length=2)]


class Space(Schema):
    at: Point
    terrain: Annotated[str, one_of("terrain", p.TERRAINS)] = "path"
    cave: int | None = Field(None, ge=1, le=p.MAX_CAVES)  # its number on the die
    token: bool = False
    snapshot: Annotated[str, one_of("colour", p.COLOURS)] | None = None
    heart: bool = False

    @model_validator(mode="after")
    def _fits_its_terrain(self) -> Self:
        if (self.terrain == "cave") != (self.cave is not None):
            raise InputError('A cave needs both terrain = "cave" and its number, such as cave = 3.')
        if self.terrain in ("cave", "helipad") and (self.token or self.snapshot or self.heart):
            raise InputError(f"Nothing can lie on a {self.terrain}. Move it to another space.")
        return self


class River(Schema):
    kind: Literal["river", "lava"] = "river"
    beside: list[str] = Field(min_length=1)  # the spaces from which a pawn can fall in
    end: str


class Lane(Schema):
    over: list[str] = Field(min_length=1, max_length=p.MAX_LANE_LENGTH)
    then: Odds = Field(default_factory=lambda: {SEA: 1.0})
    tree: str | None = None  # whose facing gives the odds instead


class Turning(Schema):
    """Vul-Kar or a tree. Its first facing is the one at set-up, and the others follow round the circle."""

    at: Point
    facings: Facings


class Ember(Schema):
    space: str
    lanes: Odds


class Board(Schema):
    format_version: int = FORMAT_VERSION
    name: str = Field(min_length=1, max_length=MAX_NAME)
    printed: bool = False  # true if this is a copy of the real board, and not a model
    paths: list[list[str]]  # each a chain of spaces
    spaces: dict[str, Space] = Field(min_length=2, max_length=p.MAX_SPACES)
    rivers: dict[str, River] = Field(default_factory=dict)
    lanes: dict[str, Lane] = Field(max_length=p.MAX_LANES)
    vul_kar: Turning
    trees: dict[str, Turning] = Field(default_factory=dict, max_length=p.MAX_TREES)
    embers: dict[str, Ember] = Field(default_factory=dict, max_length=p.MAX_EMBERS)

    def neighbours(self) -> dict[str, list[str]]:
        linked: dict[str, dict[str, None]] = {name: {} for name in self.spaces}
        for one, other in (pair for path in self.paths for pair in pairwise(path)):
            linked[one][other] = linked[other][one] = None
        return {name: list(others) for name, others in linked.items()}

    def spaces_of(self, terrain: str) -> list[str]:
        return [name for name, space in self.spaces.items() if space.terrain == terrain]

    def lane_end(self, lane: str) -> list[dict[str, float]]:
        """The odds at a lane's end, for each facing of its tree if it has one."""
        tree = self.lanes[lane].tree
        return list(self.trees[tree].facings.values()) if tree else [self.lanes[lane].then]

    def downhill(self) -> dict[str, list[str]]:
        """The lanes that can follow each lane."""
        return {lane: [to for odds in self.lane_end(lane) for to in odds if to != SEA] for lane in self.lanes}


def board_path(name: str, folder: Path) -> Path:
    """A shipped board by its name, or a file relative to `folder`."""
    if Path(name).suffix or (folder / name).is_file():
        return folder / user_path(name)
    return BOARDS_FOLDER / f"{match('board', name, SHIPPED)}.toml"


def read_board(path: Path) -> Board:
    data = read_toml(path)
    with error_context(str(path)):
        check_version(data, "board", FORMAT_VERSION)
        return Board.parse({"name": path.stem} | data)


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
            with error_context(place):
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
