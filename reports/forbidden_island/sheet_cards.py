"""The cards of a Forbidden Island rules sheet: a role's from its traits, and any other's from its effect."""

from collections.abc import Callable, Iterator, Mapping
from string import capwords
from typing import Any

from islandsim.reports.sheet_parts import Card, capitalised, count_of, times
from islandsim.reports.text import joined
from islandsim.simulator.forbidden_island import pieces as p
from islandsim.simulator.forbidden_island.roles import GAME_TRAITS, PLAIN_TRAITS, UNLIMITED
from islandsim.simulator.forbidden_island.settings import Settings

Traits = Mapping[str, Any]

WATERS_RISE = p.CARDS[p.WATERS_RISE]
HELICOPTER = p.CARDS[p.HELICOPTER]
# Dark enough for white letters. Each printed role has its pawn's colour.
_COLOURS = {
    **dict(zip(p.ROLES, ("#2b2f33", "#b3261e", "#23733a", "#68717a", "#946c00", "#1c5fa8"), strict=True)),
    **dict(zip(p.TREASURES, ("#5d4a72", "#14707e", "#946c00", "#b3421e"), strict=True)),
    WATERS_RISE: "#123f70",
}
_OWN_ROLE_COLOUR, _SPECIAL_COLOUR = "#6b3f8f", "#a1481b"


def title_of(name: str) -> str:
    """The name of a role or a card as players read it: "ebb-tide" is "Ebb Tide"."""
    return capwords(name.replace("-", " ").replace("_", " "))


def _up_to(count: int, noun: str) -> str:
    return count_of(count, noun) if count == 1 else f"up to {count_of(count, noun)}"


def _diagonals(_on: bool, traits: Traits) -> str:
    has_range = {"shore up": "shore_range", "give cards": "give_range"}
    verbs = ["Move", *(verb for verb, trait in has_range.items() if traits[trait] not in (0, UNLIMITED))]
    return f"{joined(verbs if traits['swims'] == 'anywhere' else [*verbs, 'swim'])} diagonally too."


def _flights(count: int, traits: Traits) -> str:
    limit, cost = traits["flights_per_game"], traits["flight_cost"]
    if limit == 0:
        return ""
    often = [f"{times(count)} a turn"] if limit == UNLIMITED or limit > count else []
    often += [] if limit == UNLIMITED else [f"only {times(limit)} in the game"]
    price = f"for {count_of(cost, 'action')}" if cost else "for free, while you have an action left"
    return capitalised(f"{', and '.join(often)}, fly to any tile {price}.")


def _shore_range(steps: int | str, _traits: Traits) -> str:
    if isinstance(steps, str):
        return "Shore up tiles anywhere on the island."
    return f"Shore up tiles as far as {steps} steps away." if steps else "Shore up only the tile you are on."


def _give_range(steps: int | str, _traits: Traits) -> str:
    where = "anywhere on the island" if isinstance(steps, str) else f"up to {count_of(steps, 'step')} away"
    return f"Give treasure cards to players {where}."


# A card's line for each trait that is not a plain pawn's, from its value and all the role's traits.
# The line for `flights_per_turn` covers the flights' limit and their cost too.
_TRAIT_LINES: dict[str, Callable[[Any, Traits], str]] = {
    "actions_per_turn": lambda n, _: f"Take {_up_to(n, 'action')} in your turn.",
    "hand_limit": lambda n, _: f"Your hand limit is {count_of(n, 'card')}.",
    "treasure_draws": lambda n, _: f"Draw {count_of(n, 'treasure card')} in your turn.",
    "cards_to_capture": lambda n, _: f"Capture a treasure with {n} of its cards.",
    "diagonals": _diagonals,
    "steps_per_move": lambda n, _: f"Move up to {n} steps for 1 action.",
    "dives": lambda _, traits: (
        "A step may take you under any run of flooded or sunk tiles"
        + (", in a straight line." if traits["diver_path"] == "straight" else ", turning as you like.")
    ),
    "carries": lambda n, _: f"When you move, {_up_to(n, 'other pawn')} on your tile may come along.",
    "moves_others": lambda n, _: f"Guide a teammate's pawn {_up_to(n, 'step')} for 1 action.",
    "flights_per_turn": _flights,
    "shore_tiles": lambda n, _: f"Shore up as many as {n} tiles for 1 action.",
    "shore_range": _shore_range,
    "give_range": _give_range,
    "cards_per_gift": lambda n, _: f"Give a player up to {n} cards for 1 action.",
    "takes_cards": lambda *_: "Take treasure cards from players, just as you give them.",
    "flood_peek": lambda n, _: (
        f"As your turn begins, show everyone the top {'flood card' if n == 1 else f'{n} flood cards'}, "
        f"and put {'it back' if n == 1 else 'them back in order'}."
    ),
    "fewer_floods": lambda n, _: f"Draw {count_of(n, 'flood card')} fewer in your turn.",
    "swims": lambda where, _: (
        f"If your tile sinks, {'go to any tile' if where == 'anywhere' else 'swim to the closest land'}."
    ),
}
# What a special card does, from its size.
_EFFECT_LINES: dict[str, Callable[[int], str]] = {
    "blank": lambda _: "This card does nothing, but it counts towards your hand limit.",
    "wild": lambda n: f"Counts as {count_of(n, 'card')} of any treasure in a capture.",
    "shore": lambda n: f"Turn {_up_to(n, 'flooded tile')} dry side up, anywhere on the island.",
    "lift": lambda n: (
        f"Carry {'any of the pawns' if n == p.MAX_PLAYERS else _up_to(n, 'pawn')} from one tile to any other."
    ),
    "lower-water": lambda n: f"Move the water marker down {count_of(n, 'mark')}, but not below mark 1.",
    "skip-floods": lambda n: f"Draw {count_of(n, 'flood card')} fewer in this turn.",
    "extra-actions": lambda n: (
        f"The player whose turn it is gains {count_of(n, 'action')}. Play it before their last action."
    ),
    "raise": lambda n: (
        f"Put {_up_to(n, 'sunk tile')} back in place, dry side up. "
        f"{'Its flood card goes' if n == 1 else 'Their flood cards go'} on the flood discards."
    ),
    "swap": lambda _: "Any two pawns change places.",
}
_EFFECT_FOOTERS = {
    "blank": "Cannot be played or given.",
    "wild": "Give it like a treasure card. Spend it after the treasure's own cards, with no change.",
}
_PLAYED_FOOTER = "Play it in anyone's turn, before an action or a draw. It costs no action."
_ESCAPE_LINE = "Or escape and win, once you have the treasures you need and everyone is on Fool's Landing."


def _own_traits(settings: Settings, name: str) -> dict[str, Any]:
    """A role's traits, with None for each that follows the game's setting, whatever that is."""
    return settings.model_copy(update=dict.fromkeys(GAME_TRAITS)).traits(name)


def role_lines(settings: Settings, name: str) -> tuple[str, ...]:
    """What a role can do that a plain pawn cannot, as sentences addressed to its player."""
    traits = _own_traits(settings, name) | {"diver_path": settings.diver_path}
    special = [trait for trait in _TRAIT_LINES if traits[trait] != PLAIN_TRAITS.get(trait)]
    lines = tuple(filter(None, (_TRAIT_LINES[trait](traits[trait], traits) for trait in special)))
    return lines or ("You have no special ability.",)


def effect_line(settings: Settings, name: str) -> str:
    """What a special card does."""
    card = settings.special_cards[name]
    return _EFFECT_LINES[card.effect](card.full_size)


def _role_card(settings: Settings, printed: Settings, name: str) -> Card:
    lines, tile = role_lines(settings, name), settings.traits(name)["starts_on"]
    is_printed = name in p.ROLES and (lines, tile) == (
        role_lines(printed, name),
        printed.roles[name].starts_on,
    )
    colour = _COLOURS[name] if name in p.ROLES else _OWN_ROLE_COLOUR
    return Card(title_of(name), is_printed, "role", lines, f"Start on {tile}.", colour)


def copies_used(settings: Settings, name: str) -> int:
    """How many cards of this name a game takes: in the deck, as rewards, and in a scenario's hands."""
    in_hands = sum(seat.fixed_cards(settings).count(name) for seat in settings.scenario.seats)
    return (settings.copies(name) or in_hands) + settings.times_granted(name, p.TREASURES)


def is_in_box(settings: Settings, printed: Settings, name: str) -> bool:
    """Whether the printed game has a card of this name that does the same."""
    if name not in settings.special_cards:
        return True
    return name in printed.special_cards and effect_line(settings, name) == effect_line(printed, name)


def copies_lacking(settings: Settings, printed: Settings, name: str) -> int:
    """How many more cards of this name a game takes than the printed box has."""
    in_box = printed.copies(name) if is_in_box(settings, printed, name) else 0
    return max(copies_used(settings, name) - in_box, 0)


def _deck_card(settings: Settings, printed: Settings, name: str) -> Card:
    """A card with as many copies as the box lacks. A special card that is in the game has at least one."""
    title, copies = title_of(name), copies_lacking(settings, printed, name)
    if name in p.TREASURES:
        line = f"Collect these to capture the {title} treasure."
        return Card(title, True, "treasure", (line,), "", _COLOURS[name], copies)
    if name == WATERS_RISE:
        lines = "Move the water marker up 1 mark.", "Shuffle the flood discards onto the top of their deck."
        return Card(title, True, "special", lines, "Resolve it, and discard it.", _COLOURS[name], copies)
    return Card(
        title,
        is_in_box(settings, printed, name),
        "special",
        (effect_line(settings, name), *([_ESCAPE_LINE] if name == HELICOPTER else [])),
        _EFFECT_FOOTERS.get(settings.special_cards[name].effect, _PLAYED_FOOTER),
        _SPECIAL_COLOUR,
        copies or min(copies_used(settings, name), 1),
    )


def cards(settings: Settings, printed: Settings) -> Iterator[Card]:
    """A card for each role in the game, and for each kind of card of the treasure deck."""
    yield from (_role_card(settings, printed, name) for name in settings.role_names)
    yield from (_deck_card(settings, printed, name) for name in settings.card_names)
