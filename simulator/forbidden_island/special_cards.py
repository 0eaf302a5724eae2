"""Special cards as a rules file gives them, the printed two included: copies, an effect and its size."""

from typing import Annotated, Any

from pydantic import Field

from islandsim.simulator.config.schema import SparseSchema, one_of
from islandsim.simulator.errors import InputError
from islandsim.simulator.forbidden_island import pieces as p
from islandsim.simulator.forbidden_island.roles import MAX_AT_ONCE, MAX_COPIES, MAX_SIZE

_EFFECT_ALIASES = {"shore-up": "shore", "raise-tile": "raise", "swap-pawns": "swap", "nothing": "blank"}
_LARGEST_SIZE = {"blank": 1, "swap": 1, "shore": MAX_AT_ONCE, "raise": MAX_AT_ONCE, "lift": p.MAX_PLAYERS}
PRINTED_CARDS: dict[str, dict[str, Any]] = {"helicopter": {"effect": "lift"}, "sandbags": {"effect": "shore"}}
PRINTED_CARD_ALIASES = {"helicopters": "helicopter", "helicopter lift": "helicopter", "sandbag": "sandbags"}
# The printed cards have their copies in a setting of the game.
COPIES_SETTINGS = {"helicopter": "helicopter_cards", "sandbags": "sandbag_cards"}
MAX_OWN_CARDS = p.CARD_KINDS - p.FIRST_OWN_CARD  # kinds, besides the printed ones


class SpecialCard(SparseSchema):
    """One kind of special card."""

    effect: Annotated[str, one_of("effect", p.EFFECTS, _EFFECT_ALIASES)] = Field(
        description=f"What it does: {', '.join(p.EFFECTS)}"
    )
    size: int | None = Field(
        None, ge=1, le=MAX_SIZE, description="How many tiles, pawns, levels, cards or actions it is good for"
    )
    copies: int | None = Field(
        None, ge=0, le=MAX_COPIES, description="Cards in the treasure deck; 0 for one that is only a reward"
    )

    @property
    def full_size(self) -> int:
        """The size, if it is given. Otherwise a lift carries everyone, and any other effect has size 1."""
        return self.size or (p.MAX_PLAYERS if self.effect == "lift" else 1)

    def check(self, name: str) -> None:
        """Raise InputError if the card of this name cannot be played as it is described."""
        if name in PRINTED_CARDS and self.effect != PRINTED_CARDS[name]["effect"]:
            raise InputError(
                f"special_cards.{name}.effect cannot change. Set its copies to 0, and add a card of your own."
            )
        if self.full_size > (largest := _LARGEST_SIZE.get(self.effect, MAX_SIZE)):
            raise InputError(
                f"special_cards.{name}.size is {self.size}, but can be {largest} at most for this effect. "
                "Lower it."
            )
