"""One game's events as text to read."""

import textwrap
from collections.abc import Sequence
from itertools import groupby
from typing import Any

from islandsim.reports.fireball_island.summary import ENDING_WORDS
from islandsim.reports.text import aligned
from islandsim.simulator.fireball_island import events as c
from islandsim.simulator.fireball_island import pieces as p
from islandsim.simulator.fireball_island.board import lanes_from_the_sea
from islandsim.simulator.fireball_island.settings import Settings

LINE_WIDTH = 100
_FALLS = ("where it stood", "across two spaces", "into a river", "off the map", "beside the path")
_CAUSES = {
    p.THREE_SNAPSHOTS: "three snapshots",
    p.LAST_FIREBALL: "the last fireball",
    p.FIRST_BOARDING: "a boarding",
}
# Events of these kinds that follow one another are told in one phrase.
_RUNS = {c.STEPPED: ("to ", ", "), c.LANE_ENTERED: ("it rolls down ", ", "), c.SCORE_NOW: ("Scores: ", ", ")}
_PHRASES = {
    c.STOOD_UP: "stands up on {}",
    c.CARD_PLAYED: "plays {}",
    c.SOUVENIR_USED: "{who} uses the {}",
    c.SOUVENIR_DRAWN: "{who} draws the {}",
    c.JUMPED: "jumps over {}",
    c.DIE_ROLLED: "rolls a {}",
    c.CAVE_REACHED: "comes out at {}",
    c.TOKEN_TAKEN: "takes a {} token",
    c.SNAPSHOT_TAKEN: "takes a {} snapshot",
    c.HEART_TAKEN: "takes the Heart from {}",
    c.HEART_DROPPED: "the Heart goes back to its place",
    c.BOARDED: "boards as number {}",
    c.EMBER_LAUNCHED: "launches {}",
    c.FIREBALL_LAUNCHED: "a fireball leaves Vul-Kar",
    c.PIECE_TURNED: "turns {}",
    c.KNOCKED_DOWN: "{who} is knocked down {}",
    c.TOKEN_STOLEN: "{who} gives up a {} token",
    c.TOKEN_DROPPED: "{who} loses a {} token to the Maw",
    c.FIREBALL_ADDED: "the Scar now has {} fireballs",
    c.LAST_TURNS_BEGUN: "the last turns begin, after {}",
}


class Narrator:
    def __init__(self, settings: Settings, seated: Sequence[str]) -> None:
        board, self._seated = settings.board, seated
        self._board, self._lanes = board, lanes_from_the_sea(board)
        self._seats = [f"seat {seat}" for seat in range(1, len(seated) + 1)]
        cards = [
            f"move {card.move}"
            + (f" + {card.action}" * (card.action != "none"))
            + f" x{card.amount}" * (card.amount > 1)
            for card in settings.action_deck
        ]
        self._subjects: dict[int, Any] = {
            **dict.fromkeys((c.STOOD_UP, c.STEPPED, c.CAVE_REACHED), tuple(board.spaces)),
            **dict.fromkeys(
                (c.SOUVENIR_USED, c.SOUVENIR_DRAWN), tuple(card.name for card in settings.souvenir_deck)
            ),
            **dict.fromkeys((c.TOKEN_TAKEN, c.SNAPSHOT_TAKEN, c.TOKEN_STOLEN, c.TOKEN_DROPPED), p.COLOURS),
            c.JUMPED: self._seats,
            c.HEART_TAKEN: dict(enumerate(self._seats)) | {p.NOBODY: "its place"},
            c.CARD_PLAYED: cards,
            c.LANE_ENTERED: self._lanes,
            c.KNOCKED_DOWN: _FALLS,
            c.LAST_TURNS_BEGUN: _CAUSES,
        }

    def _subject(self, kind: int, subject: int) -> str:
        fork, choice = divmod(subject, p.SETTINGS_PER_FORK)
        if kind == c.EMBER_LAUNCHED:
            return f"the {list(self._board.embers)[fork - p.FIRST_EMBER]} ember at {self._lanes[choice]}"
        if kind == c.PIECE_TURNED:
            trees = [(f"the {name} tree", tree) for name, tree in self._board.trees.items()]
            name, piece = [("Vul-Kar", self._board.vul_kar), *trees][fork]
            return f"{name} to {list(piece.facings)[choice]}"
        return str(self._subjects[kind][subject] if kind in self._subjects else subject)

    def turns(self, events: Sequence[Sequence[int]]) -> list[str]:
        """The deal, then each turn, as a paragraph."""
        turns: list[list[str]] = [["Set-up"]]
        for kind, group in groupby(events, key=lambda event: event[0]):
            told = [(seat, self._subject(kind, subject)) for _, seat, subject in group]
            if kind == c.TURN_BEGUN:
                turns += [
                    [f"Turn {number}, {self._seats[seat]} ({self._seated[seat]})"] for seat, number in told
                ]
            elif kind in _RUNS:
                turns[-1].append(_RUNS[kind][0] + _RUNS[kind][1].join(subject for _, subject in told))
            else:
                turns[-1] += [_PHRASES[kind].format(subject, who=self._seats[seat]) for seat, subject in told]
        return [
            f"{title}: {'; '.join(phrases)}.".replace("; Scores", ". Scores") for title, *phrases in turns
        ]


def ending_of(row: Any, seated: Sequence[str]) -> dict[str, Any]:
    seats = [
        {
            "policy": name,
            "score": int(row["points"][seat].sum()),
            **dict(zip(p.SOURCES, row["points"][seat].tolist(), strict=True)),
            "boarded": int(row["boarded"][seat]),
            "win_share": float(row["share"][seat] / p.WHOLE_WIN),
        }
        for seat, name in enumerate(seated)
    ]
    return {"outcome": p.ENDINGS[row["ending"]], "turns": int(row["turns"]), "seats": seats}


def tell_game(settings: Settings, ending: dict[str, Any], events: Sequence[Sequence[int]]) -> str:
    seats = ending["seats"]
    turns = Narrator(settings, [seat["policy"] for seat in seats]).turns(events)
    columns = {
        "seat": range(1, len(seats) + 1),
        **{key: [seat[key] for seat in seats] for key in ("policy", *p.SOURCES, "score")},
        "": ["wins" if seat["win_share"] else "" for seat in seats],
    }
    how = list(ENDING_WORDS.values())[p.ENDINGS.index(ending["outcome"])]
    paragraphs = [
        textwrap.fill(turn, LINE_WIDTH, subsequent_indent="    ", break_on_hyphens=False) for turn in turns
    ]
    return "\n".join([*paragraphs, "", f"The end: {how}.", aligned(columns, left=2), "", settings.caveat()])
