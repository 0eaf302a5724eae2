"""Check a Fireball Island board, and draw it or copy it out."""

from pathlib import Path

import tomlkit

from islandsim.reports.fireball_island.board import draw_board
from islandsim.reports.style import image_files
from islandsim.simulator.config.files import user_path, write_whole
from islandsim.simulator.config.locks import reserved_file
from islandsim.simulator.config.readers import read_text
from islandsim.simulator.config.settings import DEFAULT_PRESET, load_rule_set
from islandsim.simulator.errors import InputError, arg
from islandsim.simulator.fireball_island.board import Board, board_path
from islandsim.simulator.fireball_island.family import member_named
from islandsim.simulator.fireball_island.settings import Settings

PICTURES = ("png", "svg", "pdf")


def _file_text(generated: Board) -> str:
    """A board file for a generated board, with a line for each path, space, lane and so on."""
    document = tomlkit.document().add(tomlkit.comment("A generated model board, not the printed one."))
    document.update(format_version=generated.format_version, name=generated.name)
    document["paths"] = tomlkit.item(generated.paths).multiline(multiline=True)
    parts = generated.model_dump(exclude_defaults=True)
    for part in ("spaces", "rivers", "lanes", "embers"):
        document[part] = {name: tomlkit.inline_table() for name in parts[part]}
        for name, entry in parts[part].items():
            document.item(part)[name].update(entry)  # type: ignore[index]
    document.update(vul_kar=parts["vul_kar"], trees=parts["trees"])
    return document.as_string()


def board(name: str | Path = "crater", *, out: str | Path | None = None, overwrite: bool = False) -> str:
    """Check a Fireball Island board, and draw it or copy it out.

    Parameters
    ----------
    name : str or path, default "crater"
        "crater", "ridge", a generated board such as "island-7", or a board file.
    out : path, optional
        Where to write a drawing (.png, .svg or .pdf), or a copy to edit (.toml).
    overwrite : bool, default False
        Whether `out` may replace a file that exists.

    Returns
    -------
    str
        How many spaces, caves, lanes and so on it has.

    Raises
    ------
    InputError
        If the board's parts do not fit together.

    Examples
    --------
    >>> import islandsim
    >>> islandsim.board("ridge", out="mine.toml").startswith("No faults")
    True
    """
    settings = load_rule_set(Settings, DEFAULT_PRESET, {"board": name}).settings
    checked = settings.board
    if out is not None:
        path = user_path(out)
        kind = path.suffix.lower().removeprefix(".")
        if kind not in (*PICTURES, "toml"):
            endings = ".png, .svg or .pdf for a drawing, or .toml for a copy"
            raise InputError(f"{arg('out')} must end in {endings}, not {path.name}.")
        with reserved_file(path, overwrite=overwrite):
            if kind == "toml" and member_named(name):
                write_whole(path, _file_text(checked))
            elif kind == "toml":
                write_whole(path, read_text(board_path(str(name), Path())))
            else:
                write_whole(path, image_files(draw_board(checked, settings.caveat()), kind)[0])
    spaces = checked.spaces.values()
    counts = {
        "spaces": len(spaces),
        "regions": len({space.region for space in spaces if space.region}),
        "slabs": sum(space.slab_size > 0 for space in spaces),
        "tokens on them": sum(space.slab_size for space in spaces),
        "snapshot spaces": sum(space.snapshot is not None for space in spaces),
        **{f"{terrain}s": len(checked.spaces_of(terrain)) for terrain in ("cave", "bridge", "ladder")},
        **{part: len(getattr(checked, part)) for part in ("rivers", "lanes", "trees", "embers")},
    }
    walks = {
        "steps to the Heart": checked.steps_to_heart(),
        "steps of a snapshot tour": checked.snapshot_tour(),
    }
    parts = ", ".join(f"{part}: {count}" for part, count in (counts | walks).items() if count is not None)
    return f"No faults. {parts}.\n{settings.caveat()}"
