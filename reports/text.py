"""Tables as plain text, CSV and JSON."""

import json
import math
from collections.abc import Mapping
from typing import Any

import pandas as pd

# A spreadsheet runs a cell that starts with one of these as a formula.
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")
MISSING = "-"


def percent(rate: float, digits: int = 1) -> str:
    return MISSING if math.isnan(rate) else f"{100 * rate:.{digits}f}%"


def rate_with_interval(row: pd.Series) -> str:
    return f"{percent(row['win_rate'])} ({100 * row['ci_low']:.1f} to {100 * row['ci_high']:.1f})"


def plus_minus(mean: float, margin: float, digits: int = 1) -> str:
    if math.isnan(mean):
        return MISSING
    return f"{mean:.{digits}f}" + ("" if math.isnan(margin) else f" +-{margin:.2f}")


def rate_columns(rows: pd.DataFrame, title: str = "win rate") -> dict[str, list[str]]:
    """A rate and its interval, with one digit more where the interval is under a point wide."""
    digits = 2 if ((rows["ci_high"] - rows["ci_low"]) < 0.01).all() else 1
    bounds = zip(rows["ci_low"], rows["ci_high"], strict=True)
    return {
        title: [percent(rate, digits) for rate in rows["win_rate"]],
        "95% interval": [f"{100 * low:.{digits}f} to {100 * high:.{digits}f}" for low, high in bounds],
    }


def aligned(columns: Mapping[str, Any], left: int = 0) -> str:
    """Columns of text under their titles: the first `left` aligned left, the others right."""
    padded = []
    for number, (title, values) in enumerate(columns.items()):
        texts = [title, *map(str, values)]
        width = max(map(len, texts))
        padded.append([text.ljust(width) if number < left else text.rjust(width) for text in texts])
    return "\n".join("  ".join(line).rstrip() for line in zip(*padded, strict=True))


def _as_text(value: Any) -> Any:
    return f"'{value}" if isinstance(value, str) and value.startswith(_FORMULA_STARTS) else value


def to_csv(frame: pd.DataFrame) -> str:
    texts = {
        str(name): frame[name].astype(object).map(_as_text)
        for name in frame.select_dtypes(exclude=["number", "bool"])
    }
    return frame.assign(**texts).to_csv(index=False, lineterminator="\n")


def records(frame: pd.DataFrame) -> list[dict[Any, Any]]:
    """Rows for JSON, where a missing figure is null."""
    return frame.astype(object).where(frame.notna(), None).to_dict("records")


def to_json(value: object) -> str:
    return json.dumps(value, allow_nan=False)


def points(difference: float) -> str:
    return f"{100 * abs(difference):.1f} points"


def signed(difference: float) -> str:
    return f"{100 * difference:+.1f}".replace("-", "\u2212")


def games(count: int) -> str:
    return "1 game" if count == 1 else f"{count:,} games"


def joined(phrases: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(phrases[:-1]), *phrases[-1:]]))
