"""The rules of games that go on from a position, which has already settled the set-up."""

from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from islandsim.simulator.config.names import same
from islandsim.simulator.config.overrides import Combination
from islandsim.simulator.config.settings import GameSettings, RuleSet
from islandsim.simulator.errors import InputError, arg


def is_settled(settings: type[GameSettings], key: object, position: Any) -> bool:
    """Whether the setting with this dotted key makes no difference to a game from the position."""
    settled = [*settings.setup_settings, *layout_of(position)]
    return any(same(str(key).partition(".")[0], name) for name in settled)


def layout_of(position: Any) -> dict[str, str]:
    """The change to the rules that a position with a layout of its own makes."""
    return {"layout": position.layout} if position.layout else {}


def _unused_keys(settings: GameSettings, changes: Mapping[str, Any] | None, position: Any) -> list[str]:
    keys = changes if isinstance(changes, Mapping) else ()
    return [key for key in keys if is_settled(type(settings), key, position)]


def position_warnings(settings: GameSettings, changes: Mapping[str, Any] | None, position: Any) -> list[str]:
    """Warnings of the `changes` and the overrides that make no difference to a game from the position."""
    warnings = [
        f"{key} in {arg('changes')} changes nothing: the position is already set up."
        for key in _unused_keys(settings, changes, position)
    ]
    has_difficulty = Combination.of_position(position).difficulty is not None
    if not has_difficulty and any("difficulty" in override for override in settings.overrides):
        warnings.append("The overrides that name a difficulty do not apply, since a position has none.")
    return warnings


def rules_from_position(
    base: RuleSet[GameSettings], changes: Mapping[str, Any] | None, position: Any, saved: GameSettings | None
) -> RuleSet[GameSettings]:
    """`base` as it applies to the position, with its layout and the `changes` that make a difference.

    A run that is being resumed keeps the set-up in its `saved` settings, so that it is still the same run.
    """
    layout, combination = layout_of(position), Combination.of_position(position)
    if unused := _unused_keys(base.settings, changes, position):
        used = {key: value for key, value in (changes or {}).items() if key not in unused}
        setup = saved.model_dump(include=set(saved.setup_settings)) if saved else {}
        # The others may be invalid without them: a low hand_limit needs a starting_hand as low.
        with suppress(InputError):
            return base.changed(used | setup | layout).for_cell(*combination)
    return base.changed(changes).for_cell(*combination).changed(layout)
