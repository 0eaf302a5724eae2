"""A board file: spaces, paths, rivers and marble lanes. `board_faults` holds the checks across them."""

from itertools import pairwise
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, Field, model_validator

from islandsim.simulator.errors import InputError
from islandsim.simulator.files import blaming, read_toml, user_path
from islandsim.simulator.fireball_island import pieces as p
from islandsim.simulator.names import match
from islandsim.simulator.schema import Schema, check_version, one_of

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
    with blaming(str(path)):
        check_version(data, "board", FORMAT_VERSION)
        return Board.parse({"name": path.stem} | data)
