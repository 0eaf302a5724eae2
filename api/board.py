"""Check a Fireball Island board, and draw it or copy it out."""

from pathlib import Path

from islandsim.reports.fireball_island.board import draw_board
from islandsim.reports.style import pictures
from islandsim.simulator.config.files import check_writable, read_text, user_path, write_whole
from islandsim.simulator.config.settings import DEFAULT_PRESET, load_rule_set
from islandsim.simulator.errors import InputError
from islandsim.simulator.fireball_island.board import board_path
from islandsim.simulator.fireball_island.settings import Settings

PICTURES = ("png", "svg", "pdf")


def board(name: str | Path = "crater", *, out: str | Path | None = None, overwrite: bool = False) -> str:
    """Check a board and describe it. `out` takes its drawing, or, if it ends in .toml, a copy to edit."""
    settings = load_rule_set(Settings, DEFAULT_PRESET, {"board": name}).settings
    checked, spaces = settings.board, settings.board.spaces.values()
    if out is not None:
        path, kind = user_path(out), Path(out).suffix.lower().removeprefix(".")
        if kind not in (*PICTURES, "toml"):
            raise InputError(
                f"--out must end in .png, .svg or .pdf for a drawing, or .toml for a copy, not {path.name}."
            )
        check_writable(path, overwrite=overwrite)
        source = board_path(str(name), Path())
        write_whole(
            path,
            read_text(source)
            if kind == "toml"
            else pictures(draw_board(checked, settings.caveat()), kind)[0],
        )
    counts = {
        "spaces": len(spaces),
        "token spaces": sum(space.token for space in spaces),
        "snapshot spaces": sum(space.snapshot is not None for space in spaces),
        **{f"{terrain}s": len(checked.spaces_of(terrain)) for terrain in ("cave", "bridge", "ladder")},
        **{part: len(getattr(checked, part)) for part in ("rivers", "lanes", "trees", "embers")},
    }
    return (
        f"No faults. {', '.join(f'{part}: {count}' for part, count in counts.items())}.\n{settings.caveat()}"
    )
