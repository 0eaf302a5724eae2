"""The questions that are put to every member of the family, and each member's answers.

There is a function for each kind of run. It takes the members' results by their names, and yields a row for
each question and member. A *measure* says what a question's values are; questions that share one share a
chart. Each verdict allows for the other questions of its measure, and holds at 95% on its own island.
"""

from collections.abc import Iterator, Mapping
from math import hypot
from typing import Any

import pandas as pd

from islandsim.reports.estimates import standard_error, with_wilson
from islandsim.reports.fireball_island.summary import ENDING_NAMES, GROUP
from islandsim.reports.significance import Significance, Verdict, pairs
from islandsim.simulator.core.intervals import Z_95, Estimate, z_for

TOO_CLOSE, NO_LEAD = "too close to call", "no clear lead"
UNSETTLED = (TOO_CLOSE, NO_LEAD, "unclear")  # the last is `compare`'s
STEPS_ASKED_ABOUT = 5  # of a sensitivity study: those with the largest mean effect

Answer = dict[str, Any]
Results = Mapping[str, Any]  # each member's Result or Study, by its name


def _answer(
    measure: str, question: str, verdict: str, games: int, estimate: tuple[Any, ...], unit: str = "points"
) -> Answer:
    """One row. `estimate` is a value and the ends of its interval; `unit` is "%", "points" or "turns"."""
    numbers = dict(zip(("value", "ci_low", "ci_high"), estimate, strict=True))
    return {
        "measure": measure,
        "question": question,
        "verdict": verdict,
        "games": games,
        **numbers,
        "unit": unit,
    }


def _judged(
    measure: str, question: str, gap: Estimate, comparisons: int, verdicts: tuple[str, str, str]
) -> Answer:
    """Test a difference between rates. `verdicts` are the words for above zero, negligible, and below."""
    above, negligible, below = verdicts
    verdict = {
        Verdict.REAL: above if gap.value > 0 else below,
        Verdict.NEGLIGIBLE: negligible,
        Verdict.UNCLEAR: TOO_CLOSE,
    }[Significance(comparisons).verdict(gap.value, gap.error)]
    return _answer(measure, question, verdict, gap.games, (gap.value, *gap.interval(z_for(comparisons))))


def _leader(question: str, rates: pd.DataFrame, rate: str, verdicts: pd.Series) -> Iterator[Answer]:
    """Test the highest `rate` against the next. They share their games, so their errors add in full."""
    if len(rates) > 1:
        top = rates.nlargest(2, rate)
        lead = Estimate(-top[rate].diff().iloc[1], standard_error(top).sum(), top["games"].min())
        words = verdicts[top.index[0]], "level", TOO_CLOSE
        yield _judged(f"{question}: its lead on the next", question, lead, pairs(len(rates)), words)


def _against_even(measure: str, rates: pd.DataFrame, questions: pd.Series) -> Iterator[Answer]:
    """Test each row's win rate against an even share of the wins."""
    words = "wins more than an even share", "wins an even share", "wins less than an even share"
    for (_, row), question, error in zip(rates.iterrows(), questions, standard_error(rates), strict=True):
        gap = Estimate(row["win_rate"] - 1 / row["players"], error, row["games"])
        yield _judged(measure, question, gap, len(rates), words)


def _table_answers(tables: Mapping[str, pd.DataFrame], endings: Mapping[str, str]) -> Iterator[Answer]:
    """The answers at one difficulty and number of players. `endings` names the columns worth asking about."""
    strategies, seats, totals = tables["by_strategy"], tables["by_seat"], tables["endings"].iloc[0]
    yield from _leader("Best strategy", strategies, "win_rate", strategies["policy"] + " wins most")
    if len(strategies) > 1:
        yield from _against_even("Each strategy's wins over an even share", strategies, strategies["policy"])
    first_seat = seats[seats["seat"] == 1]
    yield from _against_even("The first seat's wins over an even share", first_seat, pd.Series("First seat"))
    games = totals["games"]
    ended = pd.DataFrame({"ending": endings, "count": totals[list(endings)].astype(int), "games": games})
    ended = with_wilson(ended, "share", ended["count"] / games, ended["games"])
    yield from _leader("Commonest ending", ended, "share", ended["ending"])
    for row in ended.itertuples():
        yield _answer(
            "How games end", f"Ended by {row.ending}", "", games, (row.share, row.ci_low, row.ci_high), "%"
        )
    turns, margin = totals["mean_turns"], totals["mean_turns_ci"]
    yield _answer(
        "How long games last", "Mean length", "", games, (turns, turns - margin, turns + margin), "turns"
    )


def _simulate(results: Results) -> Iterator[Answer]:
    totals = pd.concat(result.tables["endings"] for result in results.values())
    endings = {column: name for column, name in ENDING_NAMES.items() if totals[column].any()}
    groups = list(totals[GROUP].drop_duplicates().itertuples(index=False))
    for island, result in results.items():
        for difficulty, players in groups:
            tables = {
                name: table[(table["difficulty"] == difficulty) & (table["players"] == players)]
                for name, table in result.tables.items()
            }
            where = f" ({difficulty}, {players} players)" if len(groups) > 1 else ""
            for answer in _table_answers(tables, endings):
                yield answer | {"island": island, "question": answer["question"] + where}


def _compare(results: Results) -> Iterator[Answer]:
    for island, study in results.items():
        # Rules that were given as a dict are named by their changes, and so would differ by member.
        rows = study.rows.assign(side=study.rows["side"].str.replace(f"={island}", "=island-N"))
        baseline = rows["side"].iloc[0]
        for row in rows[rows["side"] != baseline].itertuples():
            whom = f" for {row.policy}" if len(rows) > rows["side"].nunique() else ""
            estimate = row.difference, row.difference_low, row.difference_high
            measure = f'Win rate against "{baseline}"'
            yield _answer(measure, f'"{row.side}"{whom}', row.verdict, row.games, estimate) | {
                "island": island
            }


_DIRECTIONS = "wins more", "wins the same", "wins less"


def _ends_of_sweep(rows: pd.DataFrame, setting: str, others: list[str]) -> Iterator[Answer]:
    """Each policy's change from a setting's first value to its last, with the `others` at their first."""
    held = rows.iloc[0][others]
    curves = rows[(rows[others] == held).all(axis="columns")].groupby(["difficulty", "policy"], sort=False)
    conditions = "".join(f", at {key}={value}" for key, value in held.items())
    for (difficulty, policy), curve in curves:
        ends = curve.iloc[[0, -1]]
        change = Estimate(ends["win_rate"].diff().iloc[1], hypot(*standard_error(ends)), ends["games"].min())
        span = "{} from {} to {}".format(setting, *ends[setting])
        where = f" on {difficulty}" if rows["difficulty"].nunique() > 1 else ""
        measure = f"Change in win rate with {span}{conditions}"
        yield _judged(measure, f"{policy}{where}, with {span}", change, len(curves), _DIRECTIONS)


def _sweep(results: Results) -> Iterator[Answer]:
    for island, study in results.items():
        varied = study.meta["varied"]
        for setting in [key for key in varied if study.rows[key].nunique() > 1] or varied:
            for answer in _ends_of_sweep(study.rows, setting, [key for key in varied if key != setting]):
                yield answer | {"island": island}


def _largest_steps(results: Results) -> Iterator[Answer]:
    """The direction of the largest steps that every member has, each for the policy that it affects most."""
    keys = ["setting", "step", "policy"]
    by_island = {island: study.rows.set_index(keys) for island, study in results.items()}
    effects = pd.DataFrame({island: rows["difference"] for island, rows in by_island.items()}).dropna()
    ranked = effects.mean(axis="columns").abs().sort_values(ascending=False, kind="stable").reset_index()
    for setting, step, policy in ranked.drop_duplicates("setting")[keys].head(STEPS_ASKED_ABOUT).to_numpy():
        for island, rows in by_island.items():
            row = rows.loc[setting, step, policy]
            error = (row["difference_high"] - row["difference_low"]) / (2 * Z_95)
            change, question = (
                Estimate(row["difference"], error, row["games"]),
                f"{policy}, with {setting} {step}",
            )
            yield _judged("The largest steps", question, change, len(rows), _DIRECTIONS) | {"island": island}


def _sensitivity(results: Results) -> Iterator[Answer]:
    yield from _largest_steps(results)
    leads = {
        (row.ahead, row.behind, island): row
        for island, study in results.items()
        for row in study.tables.get("conclusions", pd.DataFrame()).itertuples()
    }
    measure = "Smallest lead under the assumed numbers"
    for ahead, behind in dict.fromkeys(key[:2] for key in leads):
        for island, study in results.items():
            verdict, lead, margin = NO_LEAD, float("nan"), 0
            if row := leads.get((ahead, behind, island)):
                verdict, lead, margin = row.verdict, row.smallest_lead, row.smallest_lead_ci
            games = study.tables["baseline"].set_index("policy")["games"][ahead]
            answer = _answer(
                measure, f"{ahead} over {behind}", verdict, games, (lead, lead - margin, lead + margin)
            )
            yield answer | {"island": island}


_ANSWERS = {"simulate": _simulate, "compare": _compare, "sweep": _sweep, "sensitivity": _sensitivity}


def answers(kind: str, results: Results) -> pd.DataFrame:
    """A row for each question and member, from the members' results of one `kind`, such as "sweep"."""
    frame = pd.DataFrame(_ANSWERS[kind](results))
    return frame[["island", *frame.columns.drop("island")]]
