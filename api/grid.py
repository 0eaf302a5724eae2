"""The lists that choose a run's cells, as every game reads them."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from islandsim.policies.catalogue import Catalogue
from islandsim.simulator.errors import InputError
from islandsim.simulator.names import match, quoted, repeated
from islandsim.simulator.policy import Policy

Names = str | int | Path | Iterable[str | int | Path] | None  # one, several, or a comma-separated text
LISTS = ("difficulty", "players", "roles", "policy", "lineup")


def items(flag: str, names: Names) -> list[str]:
    """The entries of a list, or none if it was not given."""
    if names is None:
        return []
    parts = (
        map(str, names)
        if isinstance(names, Iterable) and not isinstance(names, str)
        else str(names).split(",")
    )
    found = [part.strip() for part in parts if part.strip()]
    if not found:
        raise InputError(f"--{flag} is empty. Give it a value, or leave it out.")
    return found


def distinct(flag: str, names: list[str]) -> list[str]:
    if twice := repeated(names):
        raise InputError(f"--{flag} has {twice} twice. List each once.")
    return names


@dataclass(frozen=True)
class Grid:
    difficulty: Names = None
    players: Names = None
    roles: Names = None
    policy: Names = None
    lineup: Names = None
    known: Mapping[str, Policy] = field(default_factory=dict)  # policies of a saved run, by name

    def given(self) -> dict[str, list[str]]:
        return {flag: names for flag in LISTS if (names := items(flag, getattr(self, flag)))}

    def find_policies(self, catalogue: Catalogue, names: list[str]) -> list[Policy]:
        if self.known.keys() >= set(names):
            return [self.known[name] for name in names]
        return catalogue.find_all(names)

    def difficulties(self, known: Iterable[str], aliases: Mapping[str, str] | None = None) -> list[str]:
        asked = [match("difficulty", name, known, aliases) for name in items("difficulty", self.difficulty)]
        return distinct("difficulty", asked) or list(known)

    def player_counts(self, fewest: int, most: int) -> list[int]:
        """The counts asked for, or none."""
        asked = distinct("players", items("players", self.players))
        for text in asked:
            if text not in map(str, range(fewest, most + 1)):
                raise InputError(f"The game takes {fewest} to {most} players, not {quoted(text)}.")
        return [int(text) for text in asked]

    def policies(self, catalogue: Catalogue, default: list[str]) -> list[Policy]:
        found = self.find_policies(catalogue, items("policy", self.policy) or list(self.known) or default)
        distinct("policy", [policy.name for policy in found])
        return found

    def refuse(self, flag: str, game: str, instead: str) -> None:
        if getattr(self, flag) is not None:
            raise InputError(f"--{flag} does not apply to {game}. Use --{instead}.")
