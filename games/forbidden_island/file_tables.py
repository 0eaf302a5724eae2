"""Explain the tables that a designer adds to: roles, special cards, rewards and the scenario.

Their entries share their keys, so `rules` and `rules show` explain each key once, not once for each entry.
"""

import textwrap
from collections.abc import Iterable, Mapping
from itertools import groupby
from typing import Any

import tomlkit

from islandsim.simulator.config.rules_file import COMMENT_WIDTH, explanation
from islandsim.simulator.config.schema import SparseSchema
from islandsim.simulator.forbidden_island.layouts import tile_coordinates
from islandsim.simulator.forbidden_island.roles import GAME_TRAITS, PLAIN_TRAITS, SIZED_ABILITIES, Role
from islandsim.simulator.forbidden_island.scenario import RANDOM, Scenario
from islandsim.simulator.forbidden_island.settings import Settings
from islandsim.simulator.forbidden_island.special_cards import COPIES_SETTINGS, SpecialCard

EFFECT_MEANINGS = {
    "shore": "Shores up `size` flooded tiles, anywhere",
    "lift": "Moves up to `size` pawns from one tile to any other; all of them if no size is given",
    "lower-water": "Lowers the water by `size` levels",
    "skip-floods": "The turn draws `size` flood cards fewer",
    "extra-actions": "The active player gets `size` more actions",
    "wild": "Counts as `size` cards of any treasure in a capture",
    "raise": "Brings back `size` sunk tiles, dry",
    "swap": "Two pawns change places",
    "blank": "Does nothing but take up room in a hand",
}
_TABLES = ("roles", "special_cards", "rewards", "scenario")
_PLAIN_ROLE = {"in_game": True, **PLAIN_TRAITS}
_EXAMPLE_SCENARIO = f"""\
# [scenario]
# flooded = ["Fool's Landing"]
# players = [{{ role = "pilot", hand = ["fire", "{RANDOM}"] }}, {{ at = "Watchtower" }}]
"""


def listed_values(settings: Settings) -> dict[str, Any]:
    """What `rules` lists: each setting, and each key of the tables with a plain pawn's value, if any."""
    values = {key: value for key, value in settings.flat().items() if key.partition(".")[0] not in _TABLES}
    plain = {trait: getattr(settings, trait) for trait in GAME_TRAITS} | _PLAIN_ROLE
    values |= {f"roles.NAME.{key}": plain.get(key, "") for key in Role.model_fields}
    values |= {f"special_cards.NAME.{key}": "" for key in SpecialCard.model_fields}
    return values | {"rewards.TREASURE": ""} | {f"scenario.{key}": "" for key in Scenario.model_fields}


def _comment(text: str) -> str:
    lines = textwrap.wrap(text, COMMENT_WIDTH, break_on_hyphens=False)
    return "".join(f"# {line}\n" for line in lines)


def _glossary(meanings: Mapping[str, str]) -> str:
    """A comment with a line for each term and its meaning, in two columns."""
    width = max(map(len, meanings)) + 2
    lines = []
    for term, meaning in meanings.items():
        indents = {"initial_indent": f"  {term:{width}}", "subsequent_indent": " " * (2 + width)}
        lines += textwrap.TextWrapper(COMMENT_WIDTH, **indents).wrap(meaning)  # type: ignore[arg-type]
    return "".join(f"# {line}\n" for line in lines)


def _keys(schema: type[SparseSchema], plain: Mapping[str, Any] | None = None) -> str:
    """A comment that explains each key of a table, with its value in `plain` if it has one there."""
    meanings = {key: explanation(field, ()) for key, field in schema.model_fields.items()}
    for key, value in (plain or {}).items():
        meanings[key] += f" Plain: {tomlkit.item(value).as_string()}."
    return _glossary(meanings)


def _heading(setting: str, more: str = "") -> str:
    return _comment(f"{Settings.model_fields[setting].description}. {more}")


def _entry(table: str, name: str, entry: SparseSchema, note: str) -> str:
    return f"\n{tomlkit.dumps({table: {name: entry.model_dump()}})}{_comment(note)}"


def _roles_text(settings: Settings) -> str:
    left_out = "A trait that is left out is as for a plain pawn; the first four are then the settings above."
    parts = [_heading("roles", left_out), _keys(Role, _PLAIN_ROLE)]
    for name, role in settings.roles.items():
        trait, setting = SIZED_ABILITIES.get(name, ("", ""))
        is_implied = trait and getattr(role, trait) is None
        note = f"Its {trait} is the setting {setting} above, unless you give it here." if is_implied else ""
        parts.append(_entry("roles", name, role, note))
    return "".join(parts)


def _cards_text(settings: Settings) -> str:
    parts = [
        _heading("special_cards"),
        _keys(SpecialCard),
        _comment("The effects:"),
        _glossary(EFFECT_MEANINGS),
    ]
    for name, card in settings.special_cards.items():
        setting = COPIES_SETTINGS.get(name) if card.copies is None else None
        note = f"Its copies are the setting {setting} above, unless you give them here." if setting else ""
        parts.append(_entry("special_cards", name, card, note))
    return "".join(parts)


def _rewards_text(settings: Settings) -> str:
    example = '# [rewards]\n# fire = "sandbags"\n'
    return _heading("rewards") + (
        tomlkit.dumps({"rewards": settings.rewards}) if settings.rewards else example
    )


def _array(key: str, rows: Iterable[Any]) -> str:
    """A TOML list, with each of its entries on a line of its own."""
    return f"{key} = [\n" + "".join(f"    {row.as_string()},\n" for row in rows) + "]\n"


def _inline(values: Mapping[str, Any]) -> Any:
    table = tomlkit.inline_table()
    table.update(values)
    return table


def scenario_text(settings: Settings) -> str:
    """The table `scenario` under its comments, with a line for each row of tiles and each seat."""
    scenario = settings.scenario
    advice = (
        "Whatever is left out is dealt at random for each game. "
        f'So is any tile, role or card that you replace by "{RANDOM}".'
    )
    text = _heading("scenario", advice) + _keys(Scenario)
    if not scenario.model_dump():
        return text + _EXAMPLE_SCENARIO
    text += "[scenario]\n"
    if scenario.tiles:
        placed = zip(tile_coordinates(settings.layout), scenario.tiles, strict=True)
        rows = groupby(placed, key=lambda pair: pair[0][0])
        text += _array("tiles", (tomlkit.item([tile for _, tile in row]) for _, row in rows))
    text += tomlkit.dumps(
        scenario.model_dump(exclude={"players", "tiles"} if scenario.tiles else {"players"})
    )
    if scenario.players is not None:
        text += _array("players", (_inline(seat.model_dump()) for seat in scenario.players))
    return text


def file_tables(settings: Settings) -> dict[str, str]:
    """The text of each of the tables in a complete rules file. One that is empty is only an example."""
    texts = _roles_text(settings), _cards_text(settings), _rewards_text(settings), scenario_text(settings)
    return dict(zip(_TABLES, texts, strict=True))
