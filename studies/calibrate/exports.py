"""Read the plays that apps export: BG Stats' JSON, which a .bgsplay file is too, and BoardGameGeek's XML."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, Self
from xml.etree.ElementTree import Element, ParseError

from defusedxml import DefusedXmlException, ElementTree
from pydantic import BaseModel, ConfigDict, Field, ValidationError, model_validator
from pydantic.alias_generators import to_camel

from islandsim.simulator.config.files import error_context
from islandsim.simulator.config.readers import ValueLimit, parse_json
from islandsim.simulator.config.schema import first_fault
from islandsim.simulator.errors import InputError
from islandsim.studies.calibrate.entries import Entry, Reason, Seat, is_other_game, marked_reason, play_ids

XML_VALUES = ValueLimit("<=", 1_000_000)
MAX_GAMES = 100_000  # in BG Stats' list of them
MAX_SEATS = 1000
MAX_TEXT_LENGTH = 100_000  # of a comment, or any other text
_NOT_A_PERSON = re.compile(r'"isNpc"\s*:\s*(1|true)')  # how BG Stats marks the game itself as a player


class _Exported(BaseModel):
    """Part of an export. Unknown keys are passed over, null is a missing value, and a flag may be 0 or 1."""

    model_config = ConfigDict(
        alias_generator=to_camel, coerce_numbers_to_str=True, str_max_length=MAX_TEXT_LENGTH, defer_build=True
    )

    @model_validator(mode="before")
    @classmethod
    def _drop_empty(cls, data: Any) -> Any:
        if not isinstance(data, dict):
            return data
        return {key: value for key, value in data.items() if value not in (None, "")}

    @classmethod
    def parse(cls, data: object) -> Self:
        """Validate `data`, or raise InputError."""
        try:
            return cls.model_validate(data)
        except ValidationError as error:
            raise InputError(first_fault(error)) from None


class _BgStatsGame(_Exported):
    id: str
    name: str = ""
    bgg_id: str = ""


class _BgStatsScore(_Exported):
    winner: bool = False
    role: str = ""
    meta_data: Any = ""  # JSON inside a text


class _BgStatsPlay(_Exported):
    game_ref_id: str
    uuid: str = ""
    bgg_id: str = ""  # of the play, once it is posted to BoardGameGeek
    ignored: bool = False
    board: str = ""
    comments: str = ""
    player_scores: list[_BgStatsScore] = Field([], max_length=MAX_SEATS, fail_fast=True)


class _BgStatsFile(_Exported):
    games: list[_BgStatsGame] = Field(max_length=MAX_GAMES, fail_fast=True)
    plays: list[Any]  # each is read by itself, so that a bad one can be skipped


class _BggPlay(_Exported):
    id: str = ""
    quantity: int = Field(1, ge=0)
    incomplete: bool = False
    nowinstats: bool = False
    comments: str = ""


class _BggPlayer(_Exported):
    color: str = ""
    win: bool = False


def _bg_stats_entry(place: str, data: object, games: dict[str, _BgStatsGame]) -> Entry:
    play = _BgStatsPlay.parse(data)
    if not (game := games.get(play.game_ref_id)):
        raise InputError("Its game is not in the file. Export the plays again.")
    entry = Entry(place, ids=play_ids(uuid=play.uuid, bgg_id=play.bgg_id))
    if is_other_game(game.bgg_id, game.name):
        return entry._replace(reason=Reason.OTHER_GAME, detail=game.name)
    people = [score for score in play.player_scores if not _NOT_A_PERSON.search(str(score.meta_data))]
    return entry._replace(
        reason=marked_reason(ignored=play.ignored, incomplete=False),
        board=play.board,
        comments=play.comments,
        seats=tuple(Seat(score.role, score.winner) for score in people),
    )


def bg_stats_entries(path: Path, text: str) -> Iterator[Entry]:
    """Yield an entry for each play in the text of a BG Stats export."""
    for _, data in parse_json(path, text):
        if not (isinstance(data, dict) and data.keys() >= {"games", "plays"}):
            raise InputError(f"{path} is JSON, but has no games and plays. Give an export from BG Stats.")
        with error_context(str(path)):
            file = _BgStatsFile.parse(data)
        games = {game.id: game for game in file.games}
        for number, play in enumerate(file.plays, 1):
            try:
                yield _bg_stats_entry(f"play {number}", play, games)
            except InputError as error:
                yield Entry(f"play {number}", reason=Reason.UNREADABLE, detail=str(error))


def _bgg_entry(place: str, element: Element) -> Entry:
    play = _BggPlay.parse(element.attrib | {"comments": element.findtext("comments")})
    if (game := element.find("item")) is None:
        raise InputError("It names no game. Download the plays again.")
    entry = Entry(place, play.quantity, play_ids(bgg_id=play.id))
    if is_other_game(game.get("objectid", ""), game.get("name", "")):
        return entry._replace(reason=Reason.OTHER_GAME, detail=game.get("name", ""))
    players = [_BggPlayer.parse(player.attrib) for player in element.iterfind("players/player")]
    return entry._replace(
        reason=marked_reason(ignored=play.nowinstats, incomplete=play.incomplete),
        comments=play.comments,
        seats=tuple(Seat(player.color, player.win) for player in players),
    )


def bgg_entries(path: Path, text: str) -> Iterator[Entry]:
    """Yield an entry for each play in the text of a page of BoardGameGeek's plays."""
    XML_VALUES.check(path, text)
    try:
        root = ElementTree.fromstring(text.lstrip(), forbid_dtd=True)
    except DefusedXmlException:
        raise InputError(
            f"{path} has a DOCTYPE, which BoardGameGeek's XML of plays has not. Download that again."
        ) from None
    except ParseError as error:
        raise InputError(f"{path} is not valid XML: {error}. Save each page as a file of its own.") from None
    if root.tag != "plays":
        raise InputError(f"{path} is XML, but not a list of plays. Give BoardGameGeek's XML of plays.")
    for number, element in enumerate(root.iterfind("play"), 1):
        try:
            yield _bgg_entry(f"play {number}", element)
        except InputError as error:
            yield Entry(f"play {number}", reason=Reason.UNREADABLE, detail=str(error))
