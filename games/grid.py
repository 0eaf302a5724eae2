"""The lists that choose a run's cells, as every game reads them."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from islandsim.policies.catalogue import Catalogue, parse_skill, split_skill
from islandsim.simulator.config.names import match, quoted, repeated
from islandsim.simulator.core.policy import FULL_SKILL, Policy
from islandsim.simulator.errors import InputError

Names = str | float | Path | Iterable[str | float | Path] | None  # one, several, or a comma-separated text
LISTS = ("difficulty", "players", "roles", "policy", "lineup", "skill")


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
    skill: Names = None
    start: Any = None  # a position from which every game goes on, as its game reads it
    debug: bool = False
    known: Mapping[str, Policy] = field(default_factory=dict)  # policies of a saved run, by name

    def given(self) -> dict[str, list[str]]:
        return {flag: names for flag in LISTS if (names := items(flag, getattr(self, flag)))}

    def skills(self) -> list[float]:
        asked = [parse_skill(text) for text in items("skill", self.skill)]
        distinct("skill", [f"{skill:g}" for skill in asked])
        return asked or [FULL_SKILL]

    def find_policies(
        self, catalogue: Catalogue, texts: list[str], skill: float = FULL_SKILL
    ) -> list[Policy]:
        """At `skill`, except those that are written with their own."""
        names, own_skills = zip(*map(split_skill, texts), strict=True)
        found = (
            [self.known[name] for name in names]
            if self.known.keys() >= set(names)
            else catalogue.find_all(names)
        )
        return [
            replace(policy, skill=skill if own is None else own, debug=self.debug and not policy.is_built_in)
            for policy, own in zip(found, own_skills, strict=True)
        ]

    def tables(self, catalogue: Catalogue, texts: list[str]) -> list[tuple[Policy, ...]]:
        """These policies at each skill that makes a difference to them."""
        if self.skill is not None and all(split_skill(text)[1] is not None for text in texts):
            raise InputError(
                "--skill does not apply: every policy has its own, after @. Leave one of them out."
            )
        found = [tuple(self.find_policies(catalogue, texts, skill)) for skill in self.skills()]
        return list({tuple(policy.label for policy in table): table for table in found}.values())

    def pools(self, catalogue: Catalogue, default: list[str]) -> list[tuple[Policy, ...]]:
        """The --policy list at each skill."""
        pools = self.tables(catalogue, items("policy", self.policy) or list(self.known) or default)
        for pool in pools:
            distinct("policy", [policy.label for policy in pool])
        return pools

    def lineup_texts(self, fewest: int, most: int) -> list[str]:
        """The --lineup, if there is one."""
        names = items("lineup", self.lineup)
        if names and self.policy is not None:
            raise InputError(
                "--lineup seats one table, and --policy lists who plays in turn. Give one of them."
            )
        if names and not fewest <= len(names) <= most:
            raise InputError(f"A table seats {fewest} to {most}, but --lineup has {len(names)}.")
        if names and self.player_counts(fewest, most) not in ([], [len(names)]):
            raise InputError(f"--lineup already seats {len(names)} players. Leave --players out.")
        return names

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
        """Each of the --policy list at each skill."""
        return list(
            {policy.label: policy for pool in self.pools(catalogue, default) for policy in pool}.values()
        )

    def refuse(self, flag: str, game: str, instead: str) -> None:
        if getattr(self, flag) is not None:
            raise InputError(f"--{flag} does not apply to {game}. Use --{instead}.")
