"""Forbidden Island rules files that are drawn at random, with roles, cards, rewards and a scenario."""

from collections import Counter

import forbidden_reference as reference

from islandsim.simulator.forbidden_island.layouts import LAYOUTS
from islandsim.simulator.forbidden_island.pieces import ROLES, TILES, TREASURES

OWN_LAYOUTS = ["#######/#######", "####/#..#/####/####", "#" * 15, "/".join(["########"] * 6)]
SETTINGS = {
    "diver_path": ["straight", "any"],
    "navigated_diver": ["dives", "steps"],
    "helicopter_rescue": [True, False],
    "hand_limit_check": ["after-draws", "each-card"],
    "reshuffle": ["when-needed", "when-empty"],
    "actions_per_turn": [1, 2, 4],
    "hand_limit": [2, 3, 7],
    "starting_hand": [0, 1],
    "treasure_draws": [1, 3, 5],
    "cards_per_treasure": [1, 2, 7],
    "cards_to_capture": [1, 2, 3],
    "waters_rise_cards": [0, 1, 6],
    "helicopter_cards": [0, 1, 6],
    "sandbag_cards": [0, 4],
    "initial_floods": [0, 10, 14],
    "water_meter": [[1, 2], [0, 0, 1, 6], [4, 5, 6, 7, 8], [6] * 12],
    "skull_loses": [False],
    "max_turns": [2, 5],
    "engineer_tiles": [1, 3],
    "navigator_steps": [1, 4],
    "pilot_flights": [0, 2],
    "treasures_to_win": [1, 2, 3],
}
EASY = {"treasures_to_win": 1, "cards_to_capture": 2, "helicopter_cards": 6}  # so that some games are won
TRAITS = {
    "actions_per_turn": [1, 4, 12],
    "hand_limit": [2, 3, 8],
    "treasure_draws": [0, 1, 4],
    "cards_to_capture": [1, 2, 3, 5],
    "diagonals": [True, True, False],
    "steps_per_move": [2, 3],
    "dives": [True, True, False],
    "swims": ["adjacent", "nearest", "anywhere"],
    "carries": [1, 2, 5],
    "moves_others": [1, 3],
    "flights_per_turn": [0, 1, 3],
    "flights_per_game": [0, 1, 2, "any"],
    "flight_cost": [0, 2, 3],
    "shore_tiles": [2, 3, 5],
    "shore_range": [0, 2, "any"],
    "give_range": [1, 3, "any"],
    "cards_per_gift": [2, 3, 5],
    "takes_cards": [True],
    "flood_peek": [1, 3, 12],
    "fewer_floods": [1, 3],
}
SIZES = {
    "shore": [1, 2, 3],
    "lift": [1, 2, 6],
    "lower-water": [1, 2],
    "skip-floods": [1, 2, 12],
    "extra-actions": [1, 2, 12],
    "raise": [1, 2, 5],
    "swap": [1],
    "wild": [1, 2, 3],
    "blank": [1],
}


def some_of(rng, choices, chance):
    """Each key with this chance, and one of its values."""
    return {key: rng.choice(values) for key, values in choices.items() if rng.random() < chance}


def random_roles(rng, tiles):
    roles = {name: some_of(rng, TRAITS, 0.2) for name in ROLES if rng.random() < 0.4}
    if rng.random() < 0.2:
        roles[rng.choice(ROLES)] = {"in_game": False}
    for number in range(rng.randint(1, 6)):
        start = rng.choice(rng.choice([tiles, [reference.LANDING]]))  # pawns that meet can carry and give
        origins = [{"starts_on": start}, {"like": rng.choice([*ROLES, *roles])}]
        origin = rng.choice([*origins, origins[0] | origins[1]])
        roles[f"role-{number}"] = origin | some_of(rng, TRAITS, 0.4)
    return roles


def random_cards(rng):
    printed = {"helicopter": SIZES["lift"], "sandbags": SIZES["shore"]}
    cards = {name: some_of(rng, {"size": sizes, "copies": [0, 4]}, 0.15) for name, sizes in printed.items()}
    for number, effect in enumerate(rng.choices([*SIZES, "wild"], k=rng.randint(0, 9))):
        cards[f"card-{number}"] = {"effect": effect} | some_of(
            rng, {"size": SIZES[effect], "copies": [0, 3, 4, 6]}, 0.7
        )
    return cards


def random_seats(rng, rules, land, players):
    """The first seats. Two cards fit every hand limit here."""
    cards = [*(rules.deck - Counter({"waters-rise": 30})).elements()]
    cards += [card for card in rules.rewards.values() if not rules.deck[card]]
    rng.shuffle(cards)
    seats = []
    for role in rng.sample(list(rules.traits), rng.randint(0, players)):
        hand = [cards.pop() if cards and rng.random() < 0.7 else "?" for _ in range(rng.randint(0, 2))]
        seats.append(some_of(rng, {"role": [role, role, "?"], "at": land[:2], "hand": [hand]}, 0.6))
    return seats


def random_scenario(rng, rules, tiles, players):
    shuffled = rng.sample(tiles, len(tiles))
    needed = {reference.LANDING, *(min(pair) for pair in reference.SHRINES.values())}
    sunk = [tile for tile in shuffled if tile not in needed and rng.random() < 0.3]
    land = rng.sample([tile for tile in tiles if tile not in sunk], len(tiles) - len(sunk))
    parts = {
        "tiles": [shuffled, [tile if rng.random() < 0.5 else "?" for tile in shuffled]],
        "flooded": [land[1:3], land[::2], land],
        "players": [random_seats(rng, rules, land, players)],
    }
    return some_of(rng, parts, 0.7) | {"sunk": sunk}


def random_file(rng, players):
    """The keys of a rules file. Its deck may be too small to deal to this many players."""
    layout = rng.choice(rng.choice([list(LAYOUTS), OWN_LAYOUTS]))
    tiles = list(TILES[: LAYOUTS.get(layout, layout).count("#")])
    file = {"preset": rng.choice(["default", "published"]), "layout": layout, "max_turns": 10}
    file |= some_of(rng, SETTINGS, 0.25) | (EASY if rng.random() < 0.3 else {})
    file |= {"roles": random_roles(rng, tiles), "special_cards": random_cards(rng)}
    file["abilities"] = some_of(rng, {name: [False] for name in [*ROLES, *file["roles"]]}, 0.1)
    file["rewards"] = some_of(rng, dict.fromkeys(TREASURES, tuple(file["special_cards"])), 0.5)
    if rng.random() < 0.6:
        file["scenario"] = random_scenario(rng, reference.Rules(file), tiles, players)
    if rng.random() < 0.1:
        file["water_meter"] = [2, 3]  # so that some games reach the skull
    return file
