"""Find a game's policy: a built-in, a plug-in, or a weights file laid over either; at any skill."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path

import numpy as np

from islandsim.policies.weights import WeightsFile, changed_weights, decode_weights
from islandsim.simulator.config.files import error_context, user_path
from islandsim.simulator.config.names import match, quoted, same
from islandsim.simulator.core.policy import FULL_SKILL, SKILL_MARK, Choose, Policy
from islandsim.simulator.errors import InputError

SKILL_DIGITS = 4
_PLUG_IN = re.compile(r"(.+\.py)(?::(\w*))?", re.IGNORECASE)


def built_in(name: str, summary: str, choose: Choose, weights: Path | None = None, **tables: Path) -> Policy:
    """A policy that ships with islandsim. `weights` is its weights file, and `tables` are .npy files."""
    policy = Policy(name, summary, choose, source=name)
    if weights is None:
        return policy
    file = WeightsFile.read(weights)
    loaded = {table: np.load(path).tobytes() for table, path in tables.items()}
    return replace(policy, weights={**decode_weights(file.weights), **loaded}, training=file.training)


def parse_skill(text: str) -> float:
    try:
        skill = float(text)
    except ValueError:
        skill = -1
    if not 0 <= skill <= FULL_SKILL:
        raise InputError(f"A skill is a number from 0 to 1, such as 0.7, not {quoted(text)}.")
    return abs(round(skill, SKILL_DIGITS))


def split_skill(text: str) -> tuple[str, float | None]:
    """A policy's name and its own skill, if it is written NAME@SKILL."""
    name, mark, skill = text.rpartition(SKILL_MARK)
    if not mark or text.lower().endswith(".toml") or _PLUG_IN.fullmatch(text):
        return text, None
    return name, parse_skill(skill)


class Catalogue:
    """`former_names` maps a name in files of format 1 to the present name of the policy that it meant."""

    def __init__(
        self, game: str, policies: Iterable[Policy], former_names: Mapping[str, str] | None = None
    ) -> None:
        self.game, self.former_names = game, former_names or {}
        self.policies = {policy.name: policy for policy in policies}

    def find(self, text: str) -> Policy:
        return self._from_weights_file(Path(text)) if text.lower().endswith(".toml") else self.code_of(text)

    def code_of(self, source: str, folder: Path = Path(), format_version: int | None = None) -> Policy:
        """A built-in or a plug-in, as a file in `folder` of that format names it."""
        if found := _PLUG_IN.fullmatch(source):
            from islandsim.policies.plugins.plugin import load_plug_in

            return load_plug_in(self.game, folder / user_path(found[1]), found[2] or "")
        name = match("policy", source, self.policies)
        return self.policies[self.former_names.get(name, name) if format_version == 1 else name]

    def find_all(self, texts: Iterable[str]) -> list[Policy]:
        """Results go by name, so two different policies may not share one."""
        found = [self.find(text) for text in texts]
        for policy in found:
            is_shared = any(other.name == policy.name and other != policy for other in found)
            if "," in policy.name or SKILL_MARK in policy.name or is_shared:
                raise InputError(
                    f"{policy.name} needs a name of its own, without a comma or @. Rename the file."
                )
        return found

    def _from_weights_file(self, path: Path) -> Policy:
        file = WeightsFile.read(path)
        with error_context(str(path)):
            if file.game != self.game:
                raise InputError(f"These weights are for {quoted(file.game)}. Name that game instead.")
            base = self.code_of(file.policy, user_path(path).parent)
            if not all(any(same(key, name) for name in base.weights) for key in file.weights):
                base = self.code_of(file.policy, user_path(path).parent, format_version=1)
            weights = changed_weights(base, file.weights)
            return replace(base, name=path.name, weights=weights, training=file.training or base.training)
