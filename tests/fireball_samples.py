"""Random boards and settings of Fireball Island, small and crowded so that rare rules come up often."""

from pathlib import Path

from fireball_scenes import BOARD

from islandsim.simulator.config.settings import load_rule_set
from islandsim.simulator.errors import InputError
from islandsim.simulator.fireball_island import pieces as p
from islandsim.simulator.fireball_island.settings import Settings

FORMAT_1_BOARD = str(Path(__file__).parent / "stored" / "board-1.toml")
CHANCES = (0.0, 0.1, 0.35, 0.5, 0.8, 1.0)


def random_odds(rng, names):
    """Odds for up to three of the names, of which some may be 0."""
    chosen = rng.sample(names, min(len(names), rng.randint(1, 3)))
    weights = [rng.randint(1, 4), *(rng.randint(0, 4) for _ in chosen[1:])]
    return {name: weight / sum(weights) for name, weight in zip(chosen, weights, strict=True)}


def random_spaces(rng, names):
    """A helipad, caves that may share their numbers, and other spaces with any mixture of things on them."""
    helipad, *others = rng.sample(names, len(names))
    sides = rng.randint(1, 3)
    numbers = [*range(1, sides + 1), *rng.choices(range(1, sides + 1), k=rng.randint(0, 2))]
    spaces = {helipad: {"terrain": "helipad"}}
    spaces |= {others.pop(): {"terrain": "cave", "cave": number} for number in numbers}
    for index, name in enumerate(others):
        spaces[name] = {
            "terrain": rng.choices(p.TERRAINS[: p.HELIPAD], [10, 2, 1, 1])[0],
            "slab": rng.choice([0, 0, 1, 2, 5]),
            "snapshot": p.COLOURS[index % p.COLOUR_COUNT] if index < 6 else None,
        }
    spaces[rng.choice(others)]["heart"] = True
    return {name: {"at": [0, 0], **spaces[name]} for name in names}


def random_board(rng):
    """A tree of paths with a few loops, and lanes that each lead only to earlier ones."""
    names = [f"s{number}" for number in range(rng.randint(9, 20))]
    paths = [[name, rng.choice(names[:number][-3:])] for number, name in enumerate(names) if number]
    paths += [rng.sample(names, 2) for _ in range(rng.randint(0, 3))]

    def piece(ways):
        return {"at": [0, 0], "facings": {f"f{n}": random_odds(rng, ways) for n in range(rng.randint(1, 6))}}

    lanes, trees = {}, {}
    for number in range(rng.randint(1, 5)):
        ways, lane = [*lanes, "sea"], {"over": rng.sample(names, rng.randint(1, 7))}
        if rng.random() < 0.4:
            trees[f"tree{number}"] = piece(ways)
        fork = {"tree": f"tree{number}"} if f"tree{number}" in trees else {"then": random_odds(rng, ways)}
        lanes[f"lane{number}"] = lane | fork
    ways, banks = [*lanes, "sea"], rng.sample(names, 6)
    return {
        "name": "random",
        "spaces": random_spaces(rng, names),
        "paths": paths,
        "rivers": {
            f"river{n}": {"beside": banks[n::2], "end": rng.sample(names, rng.randint(1, 3))} for n in (0, 1)
        },
        "lanes": lanes,
        "vul_kar": piece(ways),
        "trees": trees,
        "embers": {
            f"ember{n}": {"space": names[n], "lanes": random_odds(rng, ways)}
            for n in range(rng.randint(0, 3))
        },
    }


def random_decks(rng):
    def card():
        actions = rng.sample(p.ACTIONS, rng.randint(1, p.MAX_KINDS_OF_ACTION))
        return {
            "copies": rng.randint(1, 3),
            "move": rng.randint(1, 6),
            "action": actions,
            "amount": rng.randint(1, 3),
        }

    def souvenir():
        effect = rng.choice(p.EFFECTS)
        return {"copies": rng.randint(1, 3), "name": effect, "effect": effect, "amount": rng.randint(1, 3)}

    return {
        "action_cards": [card() for _ in range(rng.randint(2, 8))],
        "souvenirs": [souvenir() for _ in range(rng.randint(0, 8))],
    }


def random_changes(rng):
    """A board, a short turn limit, and some share of all the other settings."""
    endings = ("three_snapshots", "helipad_with_snapshots", "last_fireball", "first_boarding")
    others = {
        **random_decks(rng),
        **{ending: rng.choice(p.CONSEQUENCES) for ending in endings},
        "aboard_to_end": rng.randint(1, p.MAX_PLAYERS),
        "snapshots_to_board": rng.randint(0, 4),
        "last_turns": rng.randint(0, 4),
        "equal_turns": rng.random() < 0.5,
        "hand_size": rng.randint(1, 3),
        "starting_souvenirs": rng.randint(0, 4),
        "pawns_with_two_players": rng.randint(1, 2),
        "points_by_seat": rng.choices(range(3), k=rng.randint(1, p.MAX_PLAYERS)),
        "souvenirs_by_seat": rng.choices(range(3), k=rng.randint(1, p.MAX_PLAYERS)),
        "tokens_per_colour": rng.choice([0, 1, 2, 5, 50]),
        "snapshots_per_colour": rng.randint(0, 7),
        "scar_fireballs": rng.randint(0, 3),
        "tracker_fireballs": rng.randint(1, 8),
        "heart_fireballs": rng.randint(0, 3),
        "score": rng.choice(
            [
                {"tokens": [0], "heart": 0, "penny": 0, "snapshot": 0},  # so that ties are common
                {
                    "tokens": rng.choices(range(20), k=rng.randint(1, p.MAX_SET)),
                    "heart": 2,
                    "penny": 11,
                    "snapshot": 3,
                },
            ]
        ),
        **{
            f"odds.{name}": rng.choice(CHANCES)
            for name in ("ember_flies_off", "ember_accuracy", "marble_stops")
        },
        "odds.carry": rng.randint(0, 8),
        "odds.knock_down": {terrain: rng.choice(CHANCES) for terrain in p.TERRAINS[: p.CAVE]},
        "odds.falls": {
            footing: dict.fromkeys(p.FALLS, 0.0) | random_odds(rng, p.FALLS)
            for footing in ("stable", "unstable")
        },
    }
    fixed_board = rng.choice(["crater", "ridge", f"island-{rng.randint(1, 9)}", FORMAT_1_BOARD, BOARD])
    share = rng.choice([0, 0.3, 0.7, 1])
    return {name: value for name, value in others.items() if rng.random() < share} | {
        "board": fixed_board if rng.random() < 0.25 else random_board(rng),
        "max_turns": rng.choice([2, 7, 40, 90, 90]),
    }


def random_table(rng):
    """Settings, a difficulty and a number of players with which a game can start."""
    while True:
        preset, players = rng.choice(list(Settings.presets)), rng.choice([2, 2, 3, 4, 5])
        try:
            settings = load_rule_set(Settings, preset, random_changes(rng)).settings
            settings.check_start(players)
        except InputError as error:
            assert any(
                cause in str(error) for cause in ("too many routes", "too small", "too few", "neighbours")
            ), error
        else:
            return settings, rng.choice(list(settings.difficulties)), players
