"""Print what `policies` and `rules` list."""

import textwrap

from islandsim.api.games import find_game
from islandsim.api.listings import list_policies, list_settings
from islandsim.api.plugins import list_helpers
from islandsim.reports.text import aligned
from islandsim.simulator.rulebook import DEFAULT_PRESET
from islandsim.terminal.console import show_frame
from islandsim.terminal.options import TableFormat

WIDEST_VALUE = 40
TEXT_WIDTH = 96


def show_policies(game: str, style: TableFormat) -> None:
    frame = list_policies(game)
    show_frame(frame, style, aligned({name: frame[name] for name in ("policy", "summary")}, left=2))


def show_helpers(game: str, style: TableFormat) -> None:
    frame = list_helpers(game)
    entries = (
        f"{row.helper}\n{textwrap.indent(textwrap.fill(str(row.gives), TEXT_WIDTH), '    ')}"
        for row in frame.itertuples()
    )
    show_frame(frame, style, "\n".join(entries))


def show_settings(name: str, style: TableFormat) -> None:
    game = find_game(name)
    frame = list_settings(name)
    columns = {title: frame[title] for title in frame.columns.drop("game")}
    for preset in game.settings.presets:
        columns[preset] = frame[preset].mask(frame[preset].str.len() > WIDEST_VALUE, "(see --format json)")
    columns["meaning"] = frame["meaning"].mask(frame["meaning"].duplicated(), "")
    parts = [aligned(columns, left=len(columns))]
    for title, entries in game.listings.items():
        parts.append(aligned({title: list(entries), "": list(entries.values())}, left=2))
    parts.append("Choose a preset with --rules NAME, and change a setting with --set KEY=VALUE.")
    parts.append(game.rulebook(DEFAULT_PRESET, None).settings.caveat())
    show_frame(frame, style, "\n\n".join(parts).rstrip())
