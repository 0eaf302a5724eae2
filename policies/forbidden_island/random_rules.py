"""Draw rule sets at random, with roles and cards such as a designer might write.

The value network is trained on these, so the values here are the ones that it knows. Tests and benchmarks
draw others from seeds of their own.
"""

from collections.abc import Mapping, Sequence
from random import Random
from typing import Any

from islandsim.simulator.config.settings import load_rule_set
from islandsim.simulator.forbidden_island import pieces as p
from islandsim.simulator.forbidden_island.layouts import LAYOUTS
from islandsim.simulator.forbidden_island.settings import Settings

# The values that each setting, trait and size may be given. One that is listed twice is twice as likely.
SETTING_VALUES: dict[str, list[Any]] = {
    "actions_per_turn": [2, 4],
    "hand_limit": [4, 6, 6, 7],
    "treasure_draws": [1, 3],
    "cards_per_treasure": [4, 6, 7],
    "cards_to_capture": [3, 3, 5],
    "waters_rise_cards": [2, 4],
    "helicopter_cards": [1, 2, 4, 5],
    "sandbag_cards": [0, 1, 3, 4],
    "initial_floods": [3, 4, 8, 10],
    "water_meter": [
        [2, 2, 2, 3, 3, 3, 4, 4, 5, 5],
        [2, 3, 3, 3, 4, 4, 5, 5],
        [2, 2, 3, 3, 4, 4, 5, 5, 6],
        [1, 2, 2, 3, 3, 4, 4, 4, 5],
    ],
    "skull_loses": [False],
    "starting_level.legendary": [5, 6],
    **{f"abilities.{role}": [False] for role in p.ROLES},
}
TRAIT_VALUES: dict[str, list[Any]] = {
    "actions_per_turn": [2, 4, 4, 5],
    "hand_limit": [4, 6, 7],
    "treasure_draws": [1, 3],
    "cards_to_capture": [2, 3, 3, 5],
    "diagonals": [True],
    "steps_per_move": [2, 2, 3],
    "dives": [True],
    "swims": ["nearest", "anywhere"],
    "carries": [1, 1, 2, 5],
    "moves_others": [1, 2, 3, 4],
    "flights_per_turn": [1, 2],
    "flights_per_game": [1, 2, 3],
    "flight_cost": [0, 2, 3],
    "shore_tiles": [2, 3],
    "shore_range": [0, 2, 3, "any"],
    "give_range": [1, 2, 3, "any"],
    "cards_per_gift": [2, 3, 4],
    "takes_cards": [True],
    "flood_peek": [1, 2, 3, 4, 5],
    "fewer_floods": [1, 1, 2],
}
SIZES_BY_EFFECT = {
    "blank": [1],
    "wild": [1, 1, 2],
    "shore": [1, 2, 3],
    "lift": [1, 2, 6],
    "lower-water": [1, 1, 2],
    "skip-floods": [1, 2, 3, 5],
    "extra-actions": [1, 2, 3],
    "raise": [1, 1, 2],
    "swap": [1],
}
COPIES = (1, 1, 2, 2, 3)
TREASURES_TO_WIN = (4, 4, 4, 4, 4, 4, 4, 4, 3, 3, 2)
PLAYERS = (1, 1, 2, 2, 3, 3, 3, 4, 4, 5, 5, 6, 6)
DIFFICULTIES = ("novice", "normal", "extreme", "extreme", "legendary", "legendary")
OWN_ROLES, TRAITS_PER_ROLE, OWN_CARDS = (0, 2, 4, 6), (1, 1, 2, 2, 3), (0, 1, 1, 2, 3)  # how many
SETTING_CHANCE = 0.08  # that a rule set changes any one setting in SETTING_VALUES
LAYOUT_CHANCE = 0.5  # that its layout is drawn at random
LIKE_CHANCE = 0.3  # that a new role begins as a printed one
REWARD_CHANCE = 0.1  # that a treasure grants a card
SOLO_CHANCE = 0.7  # that a game for one has SOLO_CHANGES
SOLO_CHANGES = {"treasure_draws": 3, "hand_limit": 7}  # without which one player seldom wins


def _draw(rng: Random, values: Mapping[str, Sequence[Any]], keys: Sequence[str]) -> dict[str, Any]:
    return {key: rng.choice(values[key]) for key in keys}


def random_settings(rng: Random) -> dict[str, Any]:
    """The keys of a rules file that changes a few of the printed game's settings, and perhaps its layout."""
    changes = _draw(rng, SETTING_VALUES, [key for key in SETTING_VALUES if rng.random() < SETTING_CHANCE])
    changes["layout"] = rng.choice(list(LAYOUTS)) if rng.random() < LAYOUT_CHANCE else "classic"
    rules = {"preset": rng.choice(list(Settings.presets)), **changes}
    return random_settings(rng) if load_rule_set(Settings, rules).settings.warnings() else rules


def _random_role(rng: Random) -> dict[str, Any]:
    role = _draw(rng, TRAIT_VALUES, rng.sample(list(TRAIT_VALUES), rng.choice(TRAITS_PER_ROLE)))
    if "flight_cost" in role:
        role.setdefault("flights_per_turn", 1)
    if rng.random() < LIKE_CHANCE:
        role["like"] = rng.choice(p.ROLES)
    return role | {"starts_on": rng.choice(p.TILES[: p.FIRST_PLAIN_ID])}


def _random_card(rng: Random) -> dict[str, Any]:
    effect = rng.choice(list(SIZES_BY_EFFECT))
    return {"effect": effect, "size": rng.choice(SIZES_BY_EFFECT[effect]), "copies": rng.choice(COPIES)}


def random_rules(rng: Random) -> dict[str, Any]:
    """The keys of a rules file with random settings, roles, cards and rewards, for any number of players."""
    cards = {f"card-{number + 1}": _random_card(rng) for number in range(rng.choice(OWN_CARDS))}
    rewards = [*cards, "helicopter", "sandbags"]
    return random_settings(rng) | {
        "treasures_to_win": rng.choice(TREASURES_TO_WIN),
        "roles": {f"role-{number + 1}": _random_role(rng) for number in range(rng.choice(OWN_ROLES))},
        "special_cards": cards,
        "rewards": {name: rng.choice(rewards) for name in p.TREASURES if rng.random() < REWARD_CHANCE},
    }


def random_design(rng: Random) -> tuple[dict[str, Any], str, int]:
    """Random rules, a difficulty and a number of players.

    New roles and cards mostly help, so the harder difficulties are drawn more often.
    """
    rules, players = random_rules(rng), rng.choice(PLAYERS)
    if players == 1 and rng.random() < SOLO_CHANCE:
        rules |= SOLO_CHANGES
    return rules, rng.choice(DIFFICULTIES), players
