"""Forbidden Island's rules sheet: how some settings differ from the printed game, in a player's words."""

from collections import Counter
from collections.abc import Iterator, Mapping

import pandas as pd

from islandsim.reports import sheet_parts as s
from islandsim.reports.forbidden_island import sheet_cards as c
from islandsim.reports.forbidden_island.sheet_drawings import island, meter
from islandsim.reports.sheet_parts import PLAY, SETUP, Need, Number, Part, Rule, count_of
from islandsim.reports.text import TextTable, games, joined, player_count
from islandsim.simulator.config.overrides import Combination
from islandsim.simulator.forbidden_island import pieces as p
from islandsim.simulator.forbidden_island.scenario import Seat
from islandsim.simulator.forbidden_island.settings import Settings

_WATER = s.Column("Water starts on mark", is_always_shown=True)
_DECK = s.Column("Treasure deck", is_prose=True)
_FLOODS = Number("Tiles flooded", SETUP, "Start with {} flooded", "tile")
_NUMBERS = {
    "starting_hand": Number("Cards dealt each", SETUP, "Deal each player {}", "treasure card"),
    "hand_limit": Number("Hand limit", PLAY, "The hand limit is {}", "card"),
    "actions_per_turn": Number("Actions a turn", PLAY, "A turn has {}", "action"),
    "treasure_draws": Number("Treasure cards a turn", PLAY, "After your actions, draw {}", "treasure card"),
    "cards_to_capture": Number("Cards to capture", PLAY, "Capturing a treasure takes {}", "matching card"),
    "treasures_to_win": Number("Treasures to win", PLAY, "To escape, the team needs {}", "treasure"),
}
# The settings that have one value besides the printed game's, with the sentence for that value.
_SWITCHES = {
    "diver_path": "A dive under flooded or sunk tiles must keep to a straight line.",
    "navigated_diver": "When you guide a teammate who can dive, each of their steps may be a whole dive.",
    "helicopter_rescue": (
        "If a pawn would drown and anyone holds a Helicopter, they must play it. "
        "It takes everyone on the sunk tile to any one tile."
    ),
    "hand_limit_check": "Draw all of your treasure cards before you check the hand limit.",
    "reshuffle": "When a deck runs out, do not reshuffle its discards until you must draw from it.",
    "skull_loses": "Rising water never loses the game: the marker stops on the last mark that has a number.",
}


def _water(settings: Settings, printed: Settings, difficulty: str) -> Iterator[Part]:
    start = settings.starting_level[difficulty]
    rule = Rule(SETUP, f"The water starts on mark {start}.")
    yield s.Value(_WATER, str(start), None if start == printed.starting_level.get(difficulty) else rule)
    yield (drawing := meter(settings, printed, difficulty))
    if settings.water_meter != printed.water_meter:
        draws = ", ".join(map(str, settings.water_meter))
        yield Rule(SETUP, f"Use this sheet's water meter, which reads {draws} from the bottom.", drawing)
        yield Need("coin to mark the water on this sheet's meter")


def _tiles(settings: Settings, printed: Settings) -> Iterator[Part]:
    yield (drawing := island(settings, printed))
    if any(square.name for square in drawing.squares):
        rest = (
            "" if all(square.name for square in drawing.squares) else ", and shuffle the others into the gaps"
        )
        yield Rule(SETUP, f"Lay each tile that is named in the drawing in its place{rest}.", drawing)
    elif not drawing.is_printed:
        yield Rule(SETUP, "Shuffle the tiles, and lay them out in the shape drawn on this sheet.", drawing)
    if unused := list(p.TILES[settings.tile_count : printed.tile_count]):
        cards = "its flood card" if len(unused) == 1 else "their flood cards"
        yield Rule(SETUP, f"Leave {joined(unused)} in the box, with {cards}.")
    if added := p.TILES[printed.tile_count : settings.tile_count]:
        names = " to ".join(dict.fromkeys([added[0], added[-1]]))
        yield Rule(SETUP, f"Add {count_of(len(added), 'plain tile')} ({names}), with a flood card for each.")
        yield Need("more island tile(s), with a flood card for each", len(added))


def _floods(settings: Settings, printed: Settings) -> Iterator[Part]:
    """The tiles that start under water. Those that a scenario floods count towards `initial_floods`."""
    flooded, sunk = settings.scenario.flooded or [], settings.scenario.sunk or []
    total = max(min(settings.initial_floods, settings.tile_count - len(sunk)), len(flooded))
    if sunk:
        yield Rule(
            SETUP,
            f"Sunk from the start: {joined(sunk)}. Once the island is laid out, put each such tile and its "
            "flood card in the box. A pawn that would start there starts on Fool's Landing.",
        )
    yield _FLOODS.value(total, printed.initial_floods)
    if flooded:
        rest = "Flood no others." if total == len(flooded) else "Draw flood cards only to make up the number."
        yield Rule(
            SETUP, f"Flooded from the start: {joined(flooded)}. Discard the flood card of each. {rest}"
        )


def _hand_text(settings: Settings, seat: Seat) -> str:
    if seat.hand is None:
        return "Dealt as usual"
    named = [f"{count} {c.title_of(card)}" for card, count in Counter(seat.fixed_cards(settings)).items()]
    dealt = seat.random_cards(settings)
    return joined([*named, *([f"{dealt} dealt from the deck"] if dealt else [])]) or "No cards"


def _seats(settings: Settings) -> Iterator[Part]:
    rows = tuple(
        (
            str(number),
            c.title_of(seat.fixed_role(settings) or "any"),
            seat.at or "The role's tile",
            _hand_text(settings, seat),
        )
        for number, seat in enumerate(settings.scenario.seats, 1)
    )
    if rows:
        yield s.Table("The team", False, SETUP, ("Player", "Role", "Starts on", "Hand"), rows)
        yield Rule(SETUP, "Set up the team as listed, and any more players as usual. Player 1 goes first.")


def _deck_change(change: int, phrase: str, noun: str) -> Iterator[Part]:
    """So many cards more or fewer. The table calls them by `phrase`, and the sentence by `noun`."""
    if change:
        cards = count_of(abs(change), noun)
        sentence = f"Add {cards} to the treasure deck." if change > 0 else f"Take {cards} out of the deck."
        text = f"{'Add' if change > 0 else 'Take out'} {abs(change)} {phrase}"
        yield s.Value(_DECK, text, Rule(SETUP, sentence))


def _deck(settings: Settings, printed: Settings) -> Iterator[Part]:
    more = settings.cards_per_treasure - printed.cards_per_treasure
    yield from _deck_change(more, "of each treasure", "card(s) of each treasure")
    if more > 0:
        yield Need("more card(s) of each treasure", more)
    for name in settings.card_names[p.TREASURE_COUNT :]:
        title, is_printed = c.title_of(name), name in p.CARDS
        change = settings.copies(name) - (printed.copies(name) if is_printed else 0)
        yield from _deck_change(change, title, f"{title} card")
        is_in_box = c.is_in_box(settings, printed, name)
        if lacking := c.copies_lacking(settings, printed, name):
            yield Need(f"more {title} card" if is_in_box else f"{title} card", lacking)
        if lacking and not is_in_box:
            news = f"Each {title} card now reads" if is_printed else f"{title} is a new special card"
            yield Rule(PLAY, f"{news}: \u201c{c.effect_line(settings, name)}\u201d")


def _rewards(settings: Settings) -> Iterator[Part]:
    rewards = {treasure: card for treasure in p.TREASURES if (card := settings.reward(treasure))}
    if not rewards:
        return
    aside = [f"{count} {c.title_of(card)}" for card, count in Counter(rewards.values()).items()]
    yield Rule(SETUP, f"Lay these cards beside the island as rewards, apart from the deck: {joined(aside)}.")
    earned = [f"{c.title_of(card)} for {c.title_of(treasure)}" for treasure, card in rewards.items()]
    yield Rule(PLAY, f"Whoever captures a treasure takes its reward into their hand: {joined(earned)}.")
    if single := [c.title_of(card) for card in dict.fromkeys(rewards.values()) if not settings.copies(card)]:
        yield Rule(PLAY, f"These rewards leave the game once they are used or discarded: {joined(single)}.")


def _roles(settings: Settings, printed: Settings) -> Iterator[Part]:
    if absent := [f"the {c.title_of(name)}" for name in p.ROLES if name not in settings.role_names]:
        yield Rule(SETUP, f"Play without {joined(absent)}.")
    if new := [f"the {c.title_of(name)}" for name in settings.role_names if name not in p.ROLES]:
        yield Rule(SETUP, f"Shuffle {joined(new)} in with the role cards. A new role takes any spare pawn.")
        yield Need("new role card", len(new))
    # How a dive may turn has its own sentence, so that alone does not count as a change to the diver.
    usual = printed.model_copy(update={"diver_path": settings.diver_path})
    for name in settings.role_names:
        lines, tile = c.role_lines(settings, name), settings.traits(name)["starts_on"]
        if name in p.ROLES and tile != printed.roles[name].starts_on:
            lines += (f"Start on {tile}.",)
        if name not in p.ROLES:
            yield Rule(PLAY, f"The {c.title_of(name)} is a new role: \u201c{' '.join(lines)}\u201d")
        elif lines != c.role_lines(usual, name):
            yield Rule(PLAY, f"The {c.title_of(name)}'s card now reads: \u201c{' '.join(lines)}\u201d")


def _play(settings: Settings, printed: Settings) -> Iterator[Part]:
    if settings.treasures_to_win != printed.treasures_to_win:
        yield Rule(PLAY, "Losing a treasure loses the game only if too few are left for the escape.")
    for name, sentence in _SWITCHES.items():
        if getattr(settings, name) != getattr(printed, name):
            yield Rule(PLAY, sentence)
    if settings.max_turns != printed.max_turns:
        turns = count_of(settings.max_turns, "turn")
        yield Rule(PLAY, f"You lose if you have not escaped after {turns}, counting every player's.")


def _parts(settings: Settings, printed: Settings, combination: Combination) -> Iterator[Part]:
    yield from _tiles(settings, printed)
    yield from _water(settings, printed, str(combination.difficulty))
    yield from _floods(settings, printed)
    yield from s.number_values(_NUMBERS, settings, printed)
    yield from _play(settings, printed)
    yield from _roles(settings, printed)
    yield from _deck(settings, printed)
    yield from _rewards(settings)
    yield from _seats(settings)
    yield from c.cards(settings, printed)


def _win_rates(rows: pd.DataFrame, _tables: Mapping[str, pd.DataFrame]) -> list[TextTable]:
    """A table for each policy, with a row for each difficulty and a column for each number of players."""
    tables = []
    for policy, own in rows.groupby("policy", sort=False):
        levels = {"Level": [s.capitalised(name) for name in own["difficulty"].unique()]}
        rates = {
            player_count(players): [s.rate_text(row) for _, row in column.iterrows()]
            for players, column in own.groupby("players")
        }
        title = f"Games won by {policy}, of {games(own['games'].min())} for each figure"
        tables.append(TextTable(levels, rates, title))
    return tables


SHEET = s.SheetSpec(
    _parts,
    _win_rates,
    policy="greedy",
    games=5000,  # gives a 95% margin of at most 1.4 points on a win rate
    template="forbidden_island/sheet.html",
)
