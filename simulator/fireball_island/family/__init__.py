"""The family of generated islands: boards and decks that differ in everything that the rulebook leaves open.

Its *members* are named island-1, island-2 and so on, and the name is the seed. Each has a board, an action
deck and souvenirs, all true to the printed facts. `trails`, `lanes` and `boards` make the board, and `decks`
the cards. Results name members, so a change to any of these modules changes what those names mean.
"""

import re
from collections.abc import Callable
from functools import cache
from typing import Any

from islandsim.simulator.fireball_island.family.boards import generate_board
from islandsim.simulator.fireball_island.family.decks import generate_action_cards, generate_souvenirs

# The settings that take a member's name, and what makes the value of each from that name.
GENERATORS: dict[str, Callable[[str], Any]] = {
    "board": cache(generate_board),
    "action_cards": generate_action_cards,
    "souvenirs": generate_souvenirs,
}


def member_name(number: int) -> str:
    """The name of the member with this number."""
    return f"island-{number}"


def member_named(text: object) -> str | None:
    """The member that `text` names, in its proper spelling, or None if it names none."""
    found = re.fullmatch(r"island[-_ ]?(\d{1,9})", str(text).strip().lower())
    return member_name(int(found[1])) if found else None
