"""The flags. One that several commands take means the same in each."""

from enum import StrEnum
from typing import Annotated

from typer import Argument, Option


class TableFormat(StrEnum):
    TABLE = "table"
    CSV = "csv"
    JSON = "json"


class TextFormat(StrEnum):
    TABLE = "table"
    JSON = "json"


GAME = "forbidden-island"
Game = Annotated[str, Argument(metavar="[GAME]", help="forbidden-island or fireball-island.")]
GameOfRun = Annotated[
    str | None, Argument(metavar="[GAME]", help="forbidden-island (the default) or fireball-island.")
]
Difficulty = Annotated[str | None, Option(metavar="LIST", help="Difficulty levels. Default: all.")]
Players = Annotated[str | None, Option(metavar="LIST", help="Numbers of players. Default: 2,3,4.")]
Roles = Annotated[
    str | None,
    Option(
        metavar="TEAM|all", help="Roles in every team, or a cell for each team. Default: drawn for each game."
    ),
]
Policy = Annotated[
    str | None, Option(metavar="LIST", help="Names from `islandsim policies`, or weights files.")
]
Lineup = Annotated[
    str | None,
    Option(metavar="LIST", help="Fireball Island strategies for one table. Default: a round robin."),
]
Games = Annotated[int | None, Option(metavar="N", help="Games in each cell.")]
Precision = Annotated[
    float | None,
    Option(
        metavar="POINTS",
        help="Play until each 95% interval is within this many percentage points of its centre.",
    ),
]
Seed = Annotated[int | None, Option(metavar="N", help="The same seed gives the same counts. Default: drawn.")]
Rules = Annotated[
    str | None, Option(metavar="default|published|FILE", help="A preset, or a TOML rules file.")
]
Set = Annotated[
    list[str] | None,
    Option("--set", metavar="KEY=VALUE", help="Change a setting from `islandsim rules`. Repeatable."),
]
Workers = Annotated[int | None, Option(metavar="N", help="Threads. Default: all cores.")]
Overwrite = Annotated[bool, Option("--overwrite", help="Replace the output if it exists.")]
Format = Annotated[TableFormat, Option("--format", case_sensitive=False, help="How to print the result.")]
PlainFormat = Annotated[TextFormat, Option("--format", case_sensitive=False, help="How to print the result.")]
