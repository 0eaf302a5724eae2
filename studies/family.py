"""`family=N`: play a run or a study on each of N generated islands, and count on how many each finding holds.

The run or the study is played for each member, with the same seed and with that member's board
and decks as changes. So a member's rows are those that it gives when it is played alone.
"""

import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import Any

import pandas as pd

from islandsim import __version__
from islandsim.games.spec import DEFAULT_GAME, GameSpec, get_game
from islandsim.reports.study_text import answer_range
from islandsim.reports.text import joined
from islandsim.runs import arguments
from islandsim.simulator.config.settings import DEFAULT_PRESET, RuleSet, RulesSource, value_text
from islandsim.simulator.core.intervals import wilson
from islandsim.simulator.errors import InputError, arg
from islandsim.simulator.fireball_island.family import GENERATORS, member_name
from islandsim.simulator.fireball_island.pieces import GAME
from islandsim.simulator.runner.progress import Watcher
from islandsim.studies.family_answers import UNSETTLED, answers
from islandsim.studies.study import Study
from islandsim.studies.timer import Timer

MIN_MEMBERS, MAX_MEMBERS = 2, 200
CAVEAT = "The islands are generated models, not the printed board. Cards and marble odds are assumed."

PlayIsland = Callable[[Mapping[str, Any], Watcher], Any]  # from one member's changes: its Result or Study


@dataclass
class _Progress(Watcher):
    """Passes one member's progress on to the caller's watcher, as that of the whole family."""

    watcher: Watcher
    games_before: int
    members_left: int  # with this one

    def notice(self, text: str) -> None:
        self.watcher.notice(text)

    def progress(self, done: int, expected: int) -> None:
        self.watcher.progress(self.games_before + done, self.games_before + expected * self.members_left)


def _left_to_the_family(game: GameSpec, sources: Sequence[RulesSource]) -> list[str]:
    """Those of the board and the decks that no rules file sets. One that a file sets stays as it is."""
    rule_sets = [game.rule_set(source, None) for source in sources]
    return [
        key
        for key in GENERATORS
        if all(
            getattr(one.settings, key) == getattr(one.settings.of_preset(one.preset), key)
            and not any(key in override for override in one.settings.overrides)
            for one in rule_sets
        )
    ]


def _same_on_all(rule_sets: Sequence[RuleSet[Any]]) -> list[str]:
    """Those of the board and the decks that the caller's own settings make the same on every member."""
    first, *others = (rule_set.settings for rule_set in rule_sets)
    fixed = [key for key in GENERATORS if all(getattr(one, key) == getattr(first, key) for one in others)]
    if len(fixed) == len(GENERATORS):
        raise InputError(
            f"Your rules set {joined(fixed)}, so {arg('family')} has nothing to vary. Leave one out."
        )
    return fixed


def _described(island: str, settings: Any) -> dict[str, Any]:
    """A row that says how a member's board and action cards differ from the others'."""
    board, cards = settings.board, settings.action_deck
    return {
        "island": island,
        "spaces": len(board.spaces),
        "slabs": sum(space.slab_size > 0 for space in board.spaces.values()),
        "caves": len(board.spaces_of("cave")),
        "steps_to_heart": board.steps_to_heart(),
        "snapshot_tour": board.snapshot_tour(),
        "mean_move": round(fmean(card.move for card in cards), 1),
        **{
            f"{action}_cards": sum(action in card.actions for card in cards)
            for action in ("ember", "cataclysm")
        },
    }


def _counts(answered: pd.DataFrame, members: int) -> pd.DataFrame:
    """How many members gave each verdict, and that share's interval. The commonest clear verdict is first."""
    judged = answered[answered["verdict"] != ""]
    counts = judged.groupby(["question", "verdict"], sort=False).size().rename("islands").reset_index()
    counts = counts.sort_values("islands", ascending=False, kind="stable")
    counts = counts.sort_values("verdict", key=lambda verdicts: verdicts.isin(UNSETTLED), kind="stable")
    counts = counts.set_index("question").loc[judged["question"].unique()].reset_index()
    low, high = wilson(counts["islands"] / members, members)
    return counts.assign(members=members, share=counts["islands"] / members, ci_low=low, ci_high=high)


def _findings(answered: pd.DataFrame, counts: pd.DataFrame, members: int) -> Iterator[str]:
    """A sentence for each question: its verdicts with their counts, or else the range of its values."""
    for question, rows in answered.groupby("question", sort=False):
        verdicts = counts[counts["question"] == question].to_dict("records")
        if not verdicts:
            yield f"{question}: {' to '.join(answer_range(rows))} across the {members} islands."
            continue
        first, *others = verdicts
        interval = f"{100 * first['ci_low']:.0f} to {100 * first['ci_high']:.0f}% of all such islands"
        commonest = f"{first['verdict']} on {first['islands']} of {members} islands ({interval})"
        rest = "".join(f"; {other['verdict']} on {other['islands']}" for other in others)
        yield f"{question}: {commonest}{rest}."


def _caveats(rule_sets: Sequence[RuleSet[Any]], fixed: list[str], is_retrained: bool) -> Iterator[str]:
    yield (
        "Each island's verdict is tested by itself at 95%, so about 1 in 20 is wrong at worst. More games "
        "settle close calls, and more islands narrow the shares of all such islands."
    )
    if fixed:
        yield f"Your rules set {joined(fixed)}, which the family therefore does not vary."
    if not is_retrained:
        yield "The strategies were not retrained for these islands, so one that adapts badly looks weak."
    all_settings = [one.settings for one in rule_sets]
    yield from dict.fromkeys(warning for one in all_settings for warning in one.warnings_in(one.combinations))
    yield CAVEAT


def _play(play_island: PlayIsland, changes: Mapping[str, Any], timer: Timer) -> dict[str, Any]:
    """Each member's result, by its name. `changes` has each member's. They share the time equally."""
    results: dict[str, Any] = {}
    for island in changes:
        if results and timer.must_skip():
            break
        games, left = sum(result.meta["games"] for result in results.values()), len(changes) - len(results)
        with timer.share(1 / left):
            results[island] = play_island(changes[island], _Progress(timer, games, left))
    return results


def _played(result: Any) -> str:
    """Who played what on one member. A study says so itself, and a run's rows show it."""
    if isinstance(result, Study):
        return result.meta["played"]
    policies, levels, players = (
        result.rows[name].astype(str).unique() for name in ("policy", "difficulty", "players")
    )
    return f"{', '.join(policies)}; {'/'.join(levels)}; {'/'.join(players)} players"


def over_family(kind: str, play_island: PlayIsland, given: Mapping[str, Any], timer: Timer) -> Study:
    """Play `simulate` or a study on each member, and gather the results. `given` is all of its arguments."""
    start_time = time.perf_counter()
    game = get_game(given["game"] or DEFAULT_GAME)
    if game.name != GAME:
        raise InputError(f"{arg('family')} generates boards for {GAME}. Name that game, or leave it out.")
    if given["start"] is not None:
        raise InputError(f"{arg('start')} is for a run on one board. Leave it or {arg('family')} out.")
    members = arguments.whole_number("family", given["family"], MIN_MEMBERS, MAX_MEMBERS)
    rules = given["rules"] or DEFAULT_PRESET
    sources = arguments.rule_sources(rules) if kind == "compare" else [rules]
    base, own_changes = game.rule_set(sources[0], None), given["changes"] or {}
    generated = _left_to_the_family(game, sources)
    islands = [member_name(number) for number in range(1, members + 1)]
    rule_sets = [base.changed(dict.fromkeys(generated, island)).changed(own_changes) for island in islands]
    changes = {island: {**dict.fromkeys(generated, island), **own_changes} for island in islands}
    typed = ";".join(f"{key}={value_text(value)}" for key, value in own_changes.items())
    fixed = _same_on_all(rule_sets)

    results = _play(play_island, changes, timer)
    islands, members = list(results), len(results)  # fewer, if the study was stopped
    rows = pd.concat({island: one.rows for island, one in results.items()}, names=["island"])
    answered = answers(kind, results)
    counts = _counts(answered, members)
    described = pd.DataFrame(map(_described, islands, (one.settings for one in rule_sets)))
    is_retrained = given.get("retrain", False)
    meta = {
        "study": "family",
        "game": game.name,
        "title": game.title,
        "rules": f"{base.description} with {typed}" if typed else base.description,
        "seed": given["seed"],
        "games": sum(result.meta["games"] for result in results.values()),
        "seconds": time.perf_counter() - start_time,
        "version": __version__,
        "retrained": is_retrained,
        "caveat": CAVEAT,
        "played": f"{_played(results[islands[0]])}; {kind} on {islands[0]} to {islands[-1]}",
        "of": kind,
        "members": members,
    }
    findings = [*_findings(answered, counts, members), *_caveats(rule_sets, fixed, is_retrained)]
    tables = {"answers": answered, "counts": counts, "islands": described}
    return Study(meta, rows.reset_index("island").reset_index(drop=True), findings, tables)
