"""Merge a change into a setting's value. Both are plain data, as a file gives it.

A change to a table, or to entries of a list, is a dict of the parts that it changes. Any other replaces the
value.
"""

from collections.abc import Mapping
from typing import Any

from islandsim.simulator.config.names import check_distinct, normalised, quoted
from islandsim.simulator.errors import InputError


def nested(path: list[str], value: object) -> object:
    """["a", "b"] and 1 give {"a": {"b": 1}}."""
    return {path[0]: nested(path[1:], value)} if path else value


def _spelling(key: object, aliases: Mapping[str, str]) -> str:
    return aliases.get(str(key).lower(), str(key).lower())


def merged(old: object, new: object, aliases: Mapping[str, str]) -> Any:
    """A table, such as `abilities`, is changed one entry at a time. So is a list, by position from 1."""
    if isinstance(old, list) and isinstance(new, int):
        return [new]
    if isinstance(old, list) and isinstance(new, dict):
        entries = {str(position): entry for position, entry in enumerate(old, 1)}
        if unknown := new.keys() - entries.keys():
            raise InputError(f"A list of {len(old)} has no entry {quoted(min(unknown))}. Count them from 1.")
        return [
            merged(entry, new[position], aliases) if position in new else entry
            for position, entry in entries.items()
        ]
    if not isinstance(old, dict) or not isinstance(new, dict):
        return new
    check_distinct(new, lambda key: _spelling(key, aliases))
    old_keys = {_spelling(key, aliases): key for key in old}
    spelled = {
        key if key in old else old_keys.get(_spelling(key, aliases), key): value for key, value in new.items()
    }
    return old | {key: merged(old.get(key), value, aliases) for key, value in spelled.items()}


def superseded(
    change: Mapping[str, Any], by: Mapping[str, Any], aliases: Mapping[str, str]
) -> dict[str, Any]:
    """What is left of `change` if it must not undo the change `by`, when it is merged after it."""
    winners = {normalised(_spelling(key, aliases)): value for key, value in by.items()}
    left = {}
    for key, value in change.items():
        winner = winners.get(normalised(_spelling(key, aliases)), {})
        if not isinstance(winner, dict):
            continue
        if winner and isinstance(value, dict):
            if rest := superseded(value, winner, aliases):
                left[key] = rest
        else:  # a whole list stays, with the entries that `by` changes
            left[key] = merged(value, winner, aliases) if isinstance(value, list) else value
    return left
