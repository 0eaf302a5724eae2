"""Generate the action deck and the souvenirs, as a rules file gives them."""

from collections import Counter
from typing import Any

from islandsim.simulator.fireball_island.family.dice import Dice

# Printed.
ACTION_CARDS, SOUVENIRS = 30, 12
# Assumed: the ranges from which each island draws.
CARDS_BY_ACTION = {"cataclysm": (4, 8), "ember": (6, 12), "souvenir": (3, 7)}  # the other cards only rotate
ROTATE_CARDS = (10, 20)  # "many": those that only rotate, and enough others that show it too
SHORTEST_MOVE, LONGEST_MOVE = (3, 5), (6, 8)
DOUBLE_EMBER_PERCENT = (0, 40)  # of the ember cards
SOUVENIR_KINDS: tuple[dict[str, Any], ...] = (
    {"name": "walking stick", "effect": "extra-move"},
    {"name": "zip line", "effect": "extra-move", "amount": 2},
    {"name": "lantern", "effect": "cave-reroll"},
    {"name": "grappling hook", "effect": "extra-theft"},
    {"name": "pith helmet", "effect": "shield"},
    {"name": "machete", "effect": "turn-tree"},
)


def _actions(dice: Dice) -> list[tuple[str, ...]]:
    """The actions of each card."""
    main = dice.shuffled(
        action for action, limits in CARDS_BY_ACTION.items() for _ in range(dice.between(*limits))
    )
    only_rotate = ACTION_CARDS - len(main)
    also_rotate = dice.between(*ROTATE_CARDS) - only_rotate
    others = [("rotate", action) if number < also_rotate else (action,) for number, action in enumerate(main)]
    return [*others, *[("rotate",)] * only_rotate]


def generate_action_cards(name: str) -> list[dict[str, Any]]:
    """The action deck for which `name` is the seed."""
    dice = Dice(f"action cards of {name}")
    moves = dice.between(*SHORTEST_MOVE), dice.between(*LONGEST_MOVE)
    doubles = dice.between(*DOUBLE_EMBER_PERCENT)
    cards = Counter(
        (actions, dice.between(*moves), 2 if "ember" in actions and dice.chance(doubles) else 1)
        for actions in _actions(dice)
    )
    return [
        {
            "copies": copies,
            "move": move,
            "action": list(actions) if actions[1:] else actions[0],
            "amount": amount,
        }
        for (actions, move, amount), copies in sorted(cards.items())
    ]


def generate_souvenirs(name: str) -> list[dict[str, Any]]:
    """The souvenirs for which `name` is the seed. Some kinds may be missing."""
    counts = Dice(f"souvenirs of {name}").split(SOUVENIRS, len(SOUVENIR_KINDS), least=0)
    return [{"copies": copies, **kind} for kind, copies in zip(SOUVENIR_KINDS, counts, strict=True) if copies]
