"""Fireball Island's rules sheet: how some settings differ from the printed game, in a player's words.

The marbles' odds stand in for physics, which no rule can change. So they go in the designer's note.
"""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping

import pandas as pd

from islandsim.reports import sheet_parts as s
from islandsim.reports.fireball_island.summary import GROUP
from islandsim.reports.sheet_parts import NOTE, PLAY, SETUP, Need, Number, Part, Rule, count_of, times
from islandsim.reports.text import TextTable, games_column, joined
from islandsim.simulator.config.overrides import Combination
from islandsim.simulator.fireball_island import pieces as p
from islandsim.simulator.fireball_island.settings import NOBODY_BOARDS_EARLY, ActionCard, Difficulty, Settings

_NUMBERS = {
    "hand_size": Number("Action cards in hand", SETUP, "Each player holds {}", "action card"),
    "starting_souvenirs": Number("Souvenirs dealt each", SETUP, "Deal each player {}", "souvenir"),
    "tokens_per_colour": Number("Tokens of a colour", SETUP, "Use {} of each colour", "treasure token"),
    "snapshots_per_colour": Number("Snapshots of a colour", SETUP, "Use {} of each colour", "snapshot"),
    "scar_fireballs": Number("Fireballs in the Scar", SETUP, "The Scar starts with {}", "fireball"),
    "tracker_fireballs": Number(
        "Fireballs on the Tracker", SETUP, "The Cataclysm Tracker starts with {}", "fireball"
    ),
    "heart_fireballs": Number(
        "Fireballs for the Heart", PLAY, "Taking the Heart from its place moves {} into the Scar", "fireball"
    ),
    "last_turns": Number("Last turns", PLAY, "Once the last turns begin, each pawn has {}", "more turn"),
}
_CATACLYSMS = Number(
    "Cataclysms for each new fireball", PLAY, "A fireball joins the Scar after every {}", "cataclysm card"
)
_EVENTS = {
    "three_snapshots": "When a player first holds a full set of snapshots",
    "helipad_with_snapshots": "When a player with a full set of snapshots enters the helipad",
    "last_fireball": "When a turn ends with the last fireball in the Scar",
    "first_boarding": "When the first pawn boards the helicopter",
}
_CONSEQUENCES = {
    "nothing": "that does not begin the last turns",
    "ends-game": "the game ends",
    "last-turns": "the last turns begin, and start over if they already had",
    "last-turns-unless-begun": "the last turns begin, unless they already have",
}
# What an action card lets its player do after the move, and what a souvenir does, from the amount.
_ACTIONS: dict[str, Callable[[int], str]] = {
    "ember": lambda n: f"launch {count_of(n, 'ember')}",
    "turn-vul-kar": lambda n: f"turn Vul-Kar {'1 notch' if n == 1 else f'up to {n} notches'}",
    "turn-tree": lambda n: f"turn {count_of(n, 'tree')}",
    "souvenir": lambda n: f"draw {count_of(n, 'souvenir')}",
    "cataclysm": lambda _: "start a cataclysm",
    "rotate": lambda n: "turn a tree, or Vul-Kar 1 notch" + (f", {times(n)}" if n > 1 else ""),
}
_EFFECTS: dict[str, Callable[[int], str]] = {
    "extra-move": lambda n: f"With your card: move {count_of(n, 'more space')}",
    "cave-reroll": lambda _: "After a cave roll: roll again",
    "extra-theft": lambda n: f"When a rival you felled has paid: they give up {count_of(n, 'more treasure')}",
    "shield": lambda _: "When a marble hits you: stay up, and lose nothing",
    "turn-tree": lambda n: f"After your move: turn {count_of(n, 'tree')}",
}
_PRIZES = {
    "heart": "The Heart of Vul-Kar",
    "penny": "The Lucky Penny",
    "snapshot": "Each snapshot, if aboard",
}
_TERRAINS = {"sheltered": "sheltered space"}
_FALLS = dict(
    zip(
        p.FALLS,
        ("in place", "across two spaces", "into a river", "off the island", "beside the path"),
        strict=True,
    )
)
_GROUNDS = {"stable": "firm ground", "unstable": "a bridge or the ladder"}
# The event of which each of the odds is the chance, by its dotted key.
_CHANCES = {
    "odds.ember_flies_off": "an ember flies off the island",
    "odds.ember_accuracy": "an ember goes where it is aimed",
    "odds.marble_stops": "a marble stops after a hit",
    **{
        f"odds.knock_down.{terrain}": f"a passing marble fells a pawn on a {_TERRAINS.get(terrain, terrain)}"
        for terrain in p.TERRAINS[: p.CAVE]
    },
    **{
        f"odds.falls.{ground}.{fall}": f"a pawn felled on {place} falls {where}"
        for ground, place in _GROUNDS.items()
        for fall, where in _FALLS.items()
    },
}


def _seats(settings: Settings, printed: Settings, players: int) -> Iterator[Part]:
    if players == p.MIN_PLAYERS and settings.pawns_with_two_players != printed.pawns_with_two_players:
        yield Rule(SETUP, "Each player has 1 pawn, not 2.")
    if players > p.PRINTED_MAX_PLAYERS:
        yield Rule(SETUP, "A fifth player joins in by the same rules.")
        yield Need("more pawn, for a fifth player")
    for seat in range(players):
        extras = {"point": settings.points_by_seat[seat], "more souvenir": settings.souvenirs_by_seat[seat]}
        if given := [count_of(count, noun) for noun, count in extras.items() if count]:
            yield Rule(SETUP, f"Player {seat + 1} in turn order starts with {joined(given)}.")


def _ending(settings: Settings, printed: Settings, players: int) -> Iterator[Part]:
    for name, event in _EVENTS.items():
        if (consequence := getattr(settings, name)) != getattr(printed, name):
            yield Rule(PLAY, f"{event}, {_CONSEQUENCES[consequence]}.")
    if (needed := settings.snapshots_to_board) != NOBODY_BOARDS_EARLY:
        holding = f", if you hold {count_of(needed, 'snapshot')} for each of your pawns" if needed else ""
        if players > p.MIN_PLAYERS or settings.pawns_with_two_players == 1:
            holding = holding.removesuffix(" for each of your pawns")
        yield Rule(PLAY, f"You may board the helicopter before the last turns{holding}.")
    if settings.aboard_to_end < players:
        yield Rule(
            PLAY,
            f"The game is over when a turn ends with {count_of(settings.aboard_to_end, 'player')} aboard.",
        )
    if settings.equal_turns:
        yield Rule(PLAY, "Finish the round before the game ends, and before you count the last turns.")
    if settings.max_turns != printed.max_turns:
        turns = count_of(settings.max_turns, "turn")
        yield Rule(PLAY, f"After {turns}, counting every player's, stop and score the game as it stands.")


def _score_rows(settings: Settings) -> dict[str, int]:
    points = settings.score.tokens
    sets = [f"{count_of(size, 'token')} of one colour" for size in range(1, len(points))]
    rows = dict(zip([*sets, f"{len(points)} or more tokens of one colour"], points, strict=True))
    return rows | {prize: getattr(settings.score, name) for name, prize in _PRIZES.items()}


def _score(settings: Settings, printed: Settings) -> Iterator[Part]:
    rows = tuple((item, str(points)) for item, points in _score_rows(settings).items())
    yield s.Table("Scoring", settings.score == printed.score, PLAY, ("For", "Points"), rows)
    if settings.score.tokens != printed.score.tokens:
        yield Rule(PLAY, "Sets of treasure tokens score as this sheet's table says, not as in the rulebook.")
    for name, prize in _PRIZES.items():
        if (points := getattr(settings.score, name)) != (usual := getattr(printed.score, name)):
            subject = prize.removesuffix(", if aboard")
            yield Rule(PLAY, f"{subject} scores {count_of(points, 'point')}, instead of {usual}.")


def _action_text(card: ActionCard) -> str:
    """A card's actions. Its amount belongs to the last of them."""
    amounts = dict.fromkeys(card.actions, 1) | dict.fromkeys(card.actions[-1:], card.amount)
    return s.capitalised("; then ".join(_ACTIONS[action](n) for action, n in amounts.items()) or "nothing")


def _deck_rows(settings: Settings) -> tuple[Counter[tuple[str, str]], Counter[tuple[str, str]]]:
    """The copies of each different action card, and of each different souvenir."""
    return (
        Counter((str(card.move), _action_text(card)) for card in settings.action_deck),
        Counter(
            (s.capitalised(card.name), _EFFECTS[card.effect](card.amount)) for card in settings.souvenir_deck
        ),
    )


def _decks(settings: Settings, printed: Settings) -> Iterator[Part]:
    headings = {"action card": ("Move", "Then you may"), "souvenir": ("Name", "Effect")}
    for noun, deck, usual in zip(headings, _deck_rows(settings), _deck_rows(printed), strict=True):
        if not deck:
            yield Rule(SETUP, f"Play without {noun}s.")
        elif deck != usual:
            rows = tuple((str(copies), *card) for card, copies in deck.items())
            yield Rule(SETUP, f"Play with the {noun}s listed on this sheet, not those in the box.")
            yield s.Table(f"The {noun}s", False, SETUP, ("Copies", *headings[noun]), rows)
            yield Need(f"{noun}(s), made as listed", deck.total())


def _components(settings: Settings, printed: Settings) -> Iterator[Part]:
    if settings.board != printed.board and not settings.board.printed:
        yield Rule(SETUP, f"Play on the board \u201c{settings.board.name}\u201d.")
        yield Need(f"board(s), \u201c{settings.board.name}\u201d")
    supplies = {
        "more treasure token(s) of each colour": ("tokens_per_colour",),
        "more snapshot(s) of each colour": ("snapshots_per_colour",),
        "more fireball": ("scar_fireballs", "tracker_fireballs"),
    }
    for noun, names in supplies.items():
        if (more := sum(getattr(settings, name) - getattr(printed, name) for name in names)) > 0:
            yield Need(noun, more)


def _odds(settings: Settings, printed: Settings, level: Difficulty) -> Iterator[Part]:
    if (scale := level.knock_down_scale) != 1:
        yield Rule(NOTE, f"Marbles fell pawns {scale:g} times as often as usual.")
    values, usual = settings.flat(), printed.flat()
    for key, event in _CHANCES.items():
        if values[key] != usual[key]:
            yield Rule(NOTE, f"The chance that {event} is {100 * values[key]:g}%, not {100 * usual[key]:g}%.")
    if (carry := settings.odds.carry) != printed.odds.carry:
        yield Rule(
            NOTE, f"The most spaces that a marble sweeps a pawn are {carry}, not {printed.odds.carry}."
        )


def _parts(settings: Settings, printed: Settings, combination: Combination) -> Iterator[Part]:
    level = settings.difficulties[str(combination.difficulty)]
    yield _CATACLYSMS.value(level.cataclysms_per_fireball, Difficulty.parse({}).cataclysms_per_fireball)
    yield from _components(settings, printed)
    yield from s.number_values(_NUMBERS, settings, printed)
    yield from _seats(settings, printed, combination.players)
    yield from _decks(settings, printed)
    yield from _ending(settings, printed, combination.players)
    yield from _score(settings, printed)
    yield from _odds(settings, printed, level)


def _rates_table(frame: pd.DataFrame, columns: pd.Series, title: str) -> TextTable:
    """The frame's win rates, with a row for each combination, under the headings in `columns`."""
    rates = frame.assign(column=columns, rate=frame.apply(s.rate_text, axis="columns"))
    wide = rates.pivot_table("rate", GROUP, "column", aggfunc="first", fill_value="", sort=False)
    fewest = frame.groupby(GROUP)[["games"]].min().loc[wide.index].reset_index()
    labels = {"Level": fewest["difficulty"].map(s.capitalised), "Players": fewest["players"]}
    values = {"Games": games_column(fewest)["games"]} | {name: wide[name] for name in wide.columns}
    return TextTable(labels, values, title)


def _win_rates(rows: pd.DataFrame, tables: Mapping[str, pd.DataFrame]) -> list[TextTable]:
    """Each seat's share of the wins, and each strategy's if there are several."""
    seats, strategies = tables["by_seat"], tables["by_strategy"]
    policies = list(rows["policy"].unique())
    title = f"Wins by seat in turn order, played by {joined(policies)}"
    by_seat = _rates_table(seats, seats["seat"].map("Seat {}".format), title)
    by_strategy = _rates_table(strategies, strategies["policy"], "Wins for one seat, by strategy")
    return [by_seat, by_strategy] if len(policies) > 1 else [by_seat]


SHEET = s.SheetSpec(
    _parts,
    _win_rates,
    policy="balanced",
    games=600,  # gives a 95% margin of at most 4 points on a seat's share of the wins
)
