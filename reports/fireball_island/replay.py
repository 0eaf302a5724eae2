"""Format one game of Fireball Island as text: a paragraph for each turn, and then the final scores.

An event is (kind, seat, subject). The simulator's `events` module says what the subject is for each kind.
"""

import textwrap
from collections.abc import Sequence
from itertools import groupby
from typing import Any

from islandsim.reports.fireball_island.summary import ENDING_NAMES
from islandsim.reports.text import aligned
from islandsim.simulator.fireball_island import events as e
from islandsim.simulator.fireball_island import pieces as p
from islandsim.simulator.fireball_island.board import sorted_lanes
from islandsim.simulator.fireball_island.settings import ActionCard, Settings

LINE_WIDTH = 100
_FALLS = ("where it stood", "across two spaces", "into a river", "off the map", "beside the path")
_CAUSES = {
    p.THREE_SNAPSHOTS: "three snapshots",
    p.LAST_FIREBALL: "the last fireball",
    p.FIRST_BOARDING: "a boarding",
}
# Consecutive events of one of these kinds make one phrase: its opening, and a list of their subjects.
_LIST_OPENINGS = {e.STEPPED: "to ", e.LANE_ENTERED: "it rolls down ", e.SCORE_NOW: "Scores: "}
# For the other kinds, {} is the subject and {who} the seat.
_PHRASES = {
    e.STOOD_UP: "stands up on {}",
    e.CARD_PLAYED: "plays {}",
    e.SOUVENIR_USED: "{who} uses the {}",
    e.SOUVENIR_DRAWN: "{who} draws the {}",
    e.JUMPED: "jumps over {}",
    e.DIE_ROLLED: "rolls a {}",
    e.CAVE_REACHED: "comes out at {}",
    e.TOKEN_TAKEN: "takes a {} token",
    e.SNAPSHOT_TAKEN: "takes a {} snapshot",
    e.HEART_TAKEN: "takes the Heart from {}",
    e.HEART_DROPPED: "the Heart goes back to its place",
    e.BOARDED: "boards as number {}",
    e.EMBER_LAUNCHED: "launches {}",
    e.FIREBALL_LAUNCHED: "a fireball leaves Vul-Kar",
    e.PIECE_TURNED: "turns {}",
    e.KNOCKED_DOWN: "{who} is knocked down {}",
    e.TOKEN_STOLEN: "{who} gives up a {} token",
    e.TOKEN_DROPPED: "{who} loses a {} token to the Maw",
    e.FIREBALL_ADDED: "the Scar now has {} fireballs",
    e.LAST_TURNS_BEGUN: "the last turns begin, after {}",
}


def _card_name(card: ActionCard) -> str:
    """An action card, as "move 3", or as "move 3 + ember x2" if it has an action."""
    action = "" if card.action == "none" else f" + {card.action}"
    amount = f" x{card.amount}" if card.amount > 1 else ""
    return f"move {card.move}{action}{amount}"


class _EventFormatter:
    """Puts the events of one game into words. `policies` names the policy at each seat."""

    def __init__(self, settings: Settings, policies: Sequence[str]) -> None:
        self._board = settings.board
        self._lanes = sorted_lanes(settings.board)
        self._policies = policies
        self._seats = [f"seat {seat}" for seat in range(1, len(policies) + 1)]
        souvenirs = [card.name for card in settings.souvenir_deck]
        # For each kind of event, the names of its subjects by their numbers.
        self._subject_names: dict[int, Any] = {
            **dict.fromkeys((e.STOOD_UP, e.STEPPED, e.CAVE_REACHED), tuple(settings.board.spaces)),
            **dict.fromkeys((e.SOUVENIR_USED, e.SOUVENIR_DRAWN), souvenirs),
            **dict.fromkeys((e.TOKEN_TAKEN, e.SNAPSHOT_TAKEN, e.TOKEN_STOLEN, e.TOKEN_DROPPED), p.COLOURS),
            e.JUMPED: self._seats,
            e.HEART_TAKEN: dict(enumerate(self._seats)) | {p.NOBODY: "its place"},
            e.CARD_PLAYED: [_card_name(card) for card in settings.action_deck],
            e.LANE_ENTERED: self._lanes,
            e.KNOCKED_DOWN: _FALLS,
            e.LAST_TURNS_BEGUN: _CAUSES,
        }

    def _subject_name(self, kind: int, subject: int) -> str:
        fork, choice = divmod(subject, p.OPTIONS_PER_FORK)  # for a launch or a turn of a piece
        if kind == e.EMBER_LAUNCHED:
            return f"the {list(self._board.embers)[fork - p.FIRST_EMBER]} ember at {self._lanes[choice]}"
        if kind == e.PIECE_TURNED:
            trees = [(f"the {name} tree", tree) for name, tree in self._board.trees.items()]
            name, piece = [("Vul-Kar", self._board.vul_kar), *trees][fork]
            return f"{name} to {list(piece.facings)[choice]}"
        return str(self._subject_names[kind][subject] if kind in self._subject_names else subject)

    def paragraphs(self, events: Sequence[Sequence[int]]) -> list[str]:
        """A paragraph for the set-up, and one for each turn."""
        turns = [["Set-up"]]  # each is a title, and then its phrases
        for kind, group in groupby(events, key=lambda event: event[0]):
            subjects = [(seat, self._subject_name(kind, subject)) for _, seat, subject in group]
            if kind == e.TURN_BEGUN:
                for seat, number in subjects:
                    turns.append([f"Turn {number}, {self._seats[seat]} ({self._policies[seat]})"])
            elif kind in _LIST_OPENINGS:
                turns[-1].append(_LIST_OPENINGS[kind] + ", ".join(name for _, name in subjects))
            else:
                turns[-1] += [_PHRASES[kind].format(name, who=self._seats[seat]) for seat, name in subjects]
        return [f"{title}: {'; '.join(rest)}.".replace("; Scores", ". Scores") for title, *rest in turns]


def ending_of(row: Any, policies: Sequence[str]) -> dict[str, Any]:
    """How a game ended, as plain data, from the simulator's row for it and the policy at each seat."""
    seats = [
        {
            "policy": name,
            "score": int(row["points"][seat].sum()),
            **dict(zip(p.SOURCES, row["points"][seat].tolist(), strict=True)),
            "boarded": int(row["boarded"][seat]),
            "win_share": float(row["share"][seat] / p.WHOLE_WIN),
        }
        for seat, name in enumerate(policies)
    ]
    return {"outcome": p.ENDINGS[row["ending"]], "turns": int(row["turns"]), "seats": seats}


def format_game(settings: Settings, ending: dict[str, Any], events: Sequence[Sequence[int]]) -> str:
    """A game as text, from its events and from what `ending_of` returned for it."""
    seats = ending["seats"]
    turns = _EventFormatter(settings, [seat["policy"] for seat in seats]).paragraphs(events)
    columns = {
        "seat": range(1, len(seats) + 1),
        **{key: [seat[key] for seat in seats] for key in ("policy", *p.SOURCES, "score")},
        "": ["wins" if seat["win_share"] else "" for seat in seats],
    }
    outcome = list(ENDING_NAMES.values())[p.ENDINGS.index(ending["outcome"])]
    wrapper = textwrap.TextWrapper(LINE_WIDTH, subsequent_indent="    ", break_on_hyphens=False)
    return "\n".join(
        [
            *map(wrapper.fill, turns),
            "",
            f"The end: {outcome}.",
            aligned(columns, left=2),
            "",
            settings.caveat(),
        ]
    )
