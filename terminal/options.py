"""The flags. One that several commands take means the same in each."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option


class TableFormat(StrEnum):
    TABLE = "table"
    CSV = "csv"
    JSON = "json"


class TextFormat(StrEnum):
    TABLE = "table"
    JSON = "json"


_LISTS = ("--difficulty", "--players", "--roles", "--policy", "--lineup", "--skill", "--rules")
GAME = "forbidden-island"
Game = Annotated[str, Argument(metavar="[GAME]", help="forbidden-island or fireball-island.")]
GameOfRun = Annotated[
    str | None, Argument(metavar="[GAME]", help="forbidden-island (the default) or fireball-island.")
]
Difficulty = Annotated[
    str | None,
    Option(metavar="LIST", help="Difficulty levels. Default: all; normal in a Fireball Island study."),
]
Players = Annotated[
    str | None,
    Option(metavar="LIST", help="Numbers of players. Default: 2,3,4; 4 in a Fireball Island study."),
]
Roles = Annotated[
    str | None,
    Option(
        metavar="TEAM|all", help="Roles in every team, or a cell for each team. Default: drawn for each game."
    ),
]
Policy = Annotated[
    str | None,
    Option(metavar="LIST", help="Names from `islandsim policies`, weights files, or FILE.py:NAME."),
]
Lineup = Annotated[
    str | None,
    Option(metavar="LIST", help="A policy for each seat of one table, as in planner,greedy@0.4."),
]
Skill = Annotated[
    str | None,
    Option(
        metavar="LIST", help="From 0, a careless player, to 1 (the default). NAME@SKILL sets one policy's."
    ),
]
OneSkill = Annotated[
    str | None, Option(metavar="0..1", help="From 0, a careless player, to 1 (the default).")
]
Start = Annotated[
    Path | None, Option("--from", metavar="POSITION", help="Play on from this Forbidden Island position.")
]
Debug = Annotated[bool, Option("--debug", help="Run plug-ins as plain Python, for print and breakpoints.")]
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
Device = Annotated[str, Option(metavar="cpu|cuda", help="Play on the processor, or on an NVIDIA GPU.")]
Scheduler = Annotated[
    str | None, Option(metavar="ADDRESS", help="Play on the Dask cluster with this scheduler, as HOST:PORT.")
]
Overwrite = Annotated[bool, Option("--overwrite", help="Replace the output if it exists.")]
Format = Annotated[TableFormat, Option("--format", case_sensitive=False, help="How to print the result.")]
PlainFormat = Annotated[TextFormat, Option("--format", case_sensitive=False, help="How to print the result.")]
Report = Annotated[bool, Option("--report", help="Also write the report: a page, charts and tables.")]


def repeated_lists(command: Any, words: list[str]) -> list[str]:
    """The flags that were repeated, perhaps to make a list, though this command does not take them so."""
    typed = [word.partition("=")[0] for word in words]
    single = [flag for parameter in command.params if not parameter.multiple for flag in parameter.opts]
    return [flag for flag in single if flag in _LISTS and typed.count(flag) > 1]


def given(**flags: Any) -> dict[str, Any]:
    return {name: value for name, value in flags.items() if value is not None}


def rules_arguments(rules: str | None, assignments: list[str] | None) -> dict[str, Any]:
    """--rules and --set as the API's arguments."""
    from islandsim.simulator.rulebook import parse_assignments

    return given(rules=rules, changes=parse_assignments(assignments) if assignments else None)
