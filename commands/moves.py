"""`islandsim moves`."""

from pathlib import Path
from typing import Annotated

from typer import Argument

import islandsim
from islandsim.commands import options as o
from islandsim.commands.console import print_text, showing_progress


def moves(
    file: Annotated[
        Path,
        Argument(help="A position in TOML or JSON, or JSON with one on each line. - is standard input."),
    ],
    rules: o.Rules = None,
    changes: o.Set = None,
    style: o.PlainFormat = o.TextFormat.TABLE,
) -> None:
    """List the legal moves of positions.

    Example: islandsim moves examples/position.json --rules published
    """
    arguments = o.api_arguments(locals())
    from islandsim.reports.text import to_json

    with showing_progress() as watcher:
        found = islandsim.legal_moves(**arguments, watcher=watcher)
    if style == o.TextFormat.JSON:
        print_text("\n".join(map(to_json, found)))
    else:
        print_text("\n\n".join("\n".join(legal) or "No moves: the game is over." for legal in found))
