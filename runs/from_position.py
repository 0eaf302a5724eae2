"""The rules of games that go on from a position, which has already settled the set-up."""

from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from islandsim.simulator.config.names import same
from islandsim.simulator.config.settings import GameSettings, RuleSet
from islandsim.simulator.errors import InputError, arg


def _unused_keys(settings: GameSettings, changes: Mapping[str, Any] | None, layout: str | None) -> list[str]:
    """The keys of the `changes` that make no difference to a game from a position with this `layout`."""
    settled = [*settings.setup_settings, *(["layout"] if layout else [])]
    keys = changes if isinstance(changes, Mapping) else ()
    return [key for key in keys if any(same(str(key).partition(".")[0], name) for name in settled)]


def unused_change_warnings(
    settings: GameSettings, changes: Mapping[str, Any] | None, layout: str | None = None
) -> list[str]:
    """A warning for each change that makes no difference to a game from a position with this `layout`."""
    return [
        f"{key} in {arg('changes')} changes nothing: the position is already set up."
        for key in _unused_keys(settings, changes, layout)
    ]


def rules_from_position(
    base: RuleSet[GameSettings], changes: Mapping[str, Any] | None, position: Any, saved: GameSettings | None
) -> RuleSet[GameSettings]:
    """`base` with the position's layout, and with those of the `changes` that make a difference.

    A run that is being resumed keeps the set-up in its `saved` settings, so that it is still the same run.
    """
    layout = {"layout": position.layout} if position.layout else {}
    if unused := _unused_keys(base.settings, changes, position.layout):
        used = {key: value for key, value in (changes or {}).items() if key not in unused}
        setup = saved.model_dump(include=set(saved.setup_settings)) if saved else {}
        # The others may be invalid without them: a low hand_limit needs a starting_hand as low.
        with suppress(InputError):
            return base.changed(used | setup | layout)
    return base.changed(changes).changed(layout)
