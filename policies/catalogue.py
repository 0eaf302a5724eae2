"""Find a game's policy by its name, or by a weights file laid over one."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from islandsim.policies.weights import WeightsFile, changed_weights
from islandsim.simulator.errors import InputError
from islandsim.simulator.files import blaming
from islandsim.simulator.names import match, quoted
from islandsim.simulator.policy import Choose, Policy


def built_in(name: str, summary: str, choose: Choose, weights: Path | None = None) -> Policy:
    return Policy(name, summary, choose, WeightsFile.read(weights).weights if weights else {})


class Catalogue:
    def __init__(self, game: str, policies: Iterable[Policy]) -> None:
        self.game = game
        self.policies = {policy.name: policy for policy in policies}

    def find(self, text: str) -> Policy:
        if text.lower().endswith(".toml"):
            return self._from_weights_file(Path(text))
        return self.policies[match("policy", text, self.policies)]

    def find_all(self, texts: Iterable[str]) -> list[Policy]:
        """Results go by name, so two different policies may not share one."""
        found = [self.find(text) for text in texts]
        for policy in found:
            if "," in policy.name or any(other.name == policy.name and other != policy for other in found):
                raise InputError(f"{policy.name} needs a name of its own, without a comma. Rename the file.")
        return found

    def _from_weights_file(self, path: Path) -> Policy:
        file = WeightsFile.read(path)
        with blaming(str(path)):
            if file.game != self.game:
                raise InputError(f"These weights are for {quoted(file.game)}. Name that game instead.")
            base = self.policies[match("policy", file.policy, self.policies)]
            return replace(base, name=path.name, weights=changed_weights(base, file.weights))

    def base_name(self, policy: Policy) -> str:
        """The built-in policy whose code this one runs."""
        return next(name for name, built in self.policies.items() if built.choose is policy.choose)
