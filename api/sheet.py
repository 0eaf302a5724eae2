"""`rules_sheet`: some rules as a page to print."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any, cast

from islandsim.api.result import Result
from islandsim.api.simulate import simulate
from islandsim.games.grid import Grid, Names
from islandsim.games.spec import DEFAULT_GAME, GameSpec, get_game
from islandsim.reports.page import filled_in
from islandsim.reports.sheet import Note, Sheet
from islandsim.reports.sheet_parts import capitalised
from islandsim.runs.checking import sheet_combinations
from islandsim.simulator.config.files import user_path, write_whole
from islandsim.simulator.config.locks import reserved_file
from islandsim.simulator.config.readers import read_toml
from islandsim.simulator.config.settings import DEFAULT_PRESET, RuleSet, RulesSource, toml_error_context
from islandsim.simulator.errors import InputError, arg
from islandsim.simulator.runner.progress import Watcher

SUFFIXES = (".html", ".htm", "")
UNTITLED = "Rules sheet"


def _game_of(rules: RulesSource) -> GameSpec:
    """The game that a rules file or a dict names, or else Forbidden Island."""
    if isinstance(rules, Mapping):
        return get_game(str(rules.get("game", DEFAULT_GAME)))
    if isinstance(rules, str | Path) and (path := user_path(rules)).suffix and path.is_file():
        with toml_error_context(path):
            return get_game(str(read_toml(path).get("game", DEFAULT_GAME)))
    return get_game(DEFAULT_GAME)


def _title_of(rule_set: RuleSet[Any]) -> str:
    """A heading from the name of the rules file: "my-island.toml" gives "My island"."""
    if rule_set.name == rule_set.preset:
        return UNTITLED
    return capitalised(Path(rule_set.name).stem.replace("-", " ").replace("_", " "))


def _note(spec: GameSpec, rule_set: RuleSet[Any], grid: Grid, games: int | None, **others: Any) -> Note:
    """Play the games of the designer's note. The `others` are further arguments of `simulate`."""
    if grid.policy is None:
        grid = replace(grid, policy=spec.sheet.policy)
    if games is None:
        cells = spec.cells(rule_set.settings, grid)
        games = max(spec.sheet.games // max(one.slowness for cell in cells for one in cell.policies), 1)
    lists: dict[str, Any] = grid.given()
    result = cast(Result, simulate(spec.name, **lists, games=games, **others))
    if result.partial:
        raise KeyboardInterrupt
    tables = spec.sheet.win_rates(result.as_run().rows, result.tables)
    return Note(tables, rule_set.name, result.meta, result.command)


def rules_sheet(
    game: str | None = None,
    *,
    rules: RulesSource = DEFAULT_PRESET,
    changes: Mapping[str, Any] | None = None,
    out: str | Path | None = None,
    overwrite: bool = False,
    title: str | None = None,
    difficulty: Names = None,
    players: Names = None,
    note: bool = True,
    policy: Names = None,
    skill: Names = None,
    games: int | None = None,
    seed: int | None = None,
    workers: int | None = None,
    device: str = "cpu",
    scheduler: str | None = None,
    watcher: Watcher | None = None,
) -> str:
    """Make a self-contained HTML page of some rules, in a player's words, to print for a rule book.

    It has the set-up table by difficulty and number of players, and each rule that differs from the printed
    game. Forbidden Island's also has the island, the water meter and cards to cut out, and Fireball Island's
    has the scores. The last page is a note for the designer, with win rates that are played for it.

    Parameters
    ----------
    game : {"forbidden-island", "fireball-island"}, optional
        Default: the game that `rules` names, or else Forbidden Island.
    rules : str, path or dict, default "default"
        A preset ("default" or "published"), a TOML rules file, or a dict with such a file's keys.
    changes : dict, optional
        Settings to change on top of `rules`, such as ``{"hand_limit": 6}``. `list_settings` lists them.
    out : path, optional
        Also write it here.
    overwrite : bool, default False
        Whether `out` may replace a file that exists.
    title : str, optional
        The page's heading. Default: from the name of the rules file.
    difficulty : str or list, optional
        The difficulties to cover. Default: all.
    players : int or list, optional
        The numbers of players to cover. Default: 2, 3 and 4, and any that an override names.
    note : bool, default True
        Whether to add the designer's note. Without it no game is played.
    policy : str, path or list, optional
        Who plays for the note, as in `simulate`. Default: "greedy", or "balanced" in Fireball Island.
    skill : float or list, optional
        From 0, a player who makes many mistakes, to 1, the default.
    games : int, optional
        Games in each cell. Default: 5,000, or 600 in Fireball Island; fewer for slow policies.
    seed : int, optional
        The same seed gives the same page. Default: drawn, and given in the note.
    workers, device, scheduler : optional
        Where to play, as in `simulate`.
    watcher : Watcher, optional
        Receives notices and progress. Without one, the call is silent.

    Returns
    -------
    str
        The page's text.

    Raises
    ------
    InputError
        If an argument, or a file that it names, is wrong. `out` is checked before any game is played.

    Examples
    --------
    >>> import islandsim
    >>> rules = {"preset": "published", "hand_limit": 6}
    >>> page = islandsim.rules_sheet(rules=rules, out="sheet.html", games=100, seed=1)
    >>> "The hand limit is 6 cards, instead of 5." in page
    True
    """
    watcher = watcher or Watcher()
    spec = get_game(game) if game else _game_of(rules)
    rule_set = spec.rule_set(rules, changes)
    playing = {"policy": policy, "skill": skill, "games": games, "seed": seed}
    if not note and (unused := [name for name, value in playing.items() if value is not None]):
        raise InputError(f"A sheet without the designer's note plays no games. Leave {arg(unused[0])} out.")
    path = None if out is None else user_path(out)
    if path and path.suffix.lower() not in SUFFIXES:
        raise InputError(
            f"The sheet is a web page, so {arg('out')} should end in .html, not {path.suffix}. "
            "For a PDF, print the page from a browser."
        )
    with reserved_file(path, overwrite=overwrite):
        combinations = sheet_combinations(spec, rule_set.settings, Grid(difficulty, players), watcher)
        sheet = Sheet(spec.sheet, rule_set.settings, combinations)
        played = None
        if note:
            grid = Grid(difficulty, sheet.counts, policy=policy, skill=skill, watcher=watcher)
            where = {"workers": workers, "device": device, "scheduler": scheduler, "watcher": watcher}
            played = _note(spec, rule_set, grid, games, rules=rules, changes=changes, seed=seed, **where)
        else:
            for warning in rule_set.settings.warnings_in(combinations):
                watcher.notice(warning)
        heading = title or _title_of(rule_set)
        page = filled_in(spec.sheet.template, game=spec.title, title=heading, sheet=sheet, note=played)
        if path:
            write_whole(path, page)
    return page
