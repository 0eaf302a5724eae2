"""Results to standard output; notices and progress to standard error."""

import shutil
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import pandas as pd
from tqdm import tqdm

from islandsim.reports import text
from islandsim.simulator.runner.waiting import Watcher
from islandsim.terminal.options import TableFormat

GAMES = "games"
BAR_DELAY_SECONDS = 0.5
BAR_FORMAT = "{percentage:3.0f}% |{bar}| {n_fmt} of {total_fmt} {unit}, {remaining} left"
NARROW_BAR_FORMAT, NARROW_COLUMNS = "{percentage:3.0f}% |{bar}| {remaining} left", 60

tqdm.set_lock(
    threading.RLock()
)  # its own is shared between processes, and is reported as leaked after Ctrl-C


class _Console(Watcher):
    def __init__(self, unit: str) -> None:
        self.unit = unit
        self.bar: Any = None
        self.said: set[str] = set()

    def notice(self, text: str) -> None:
        if text not in self.said:
            tqdm.write(text, file=sys.stderr)
        self.said.add(text)

    def progress(self, done: int, expected: int) -> None:
        if self.bar is None:
            # disable=None hides the bar where standard error is not a terminal.
            self.bar = tqdm(
                total=expected,
                initial=done,
                bar_format=BAR_FORMAT
                if shutil.get_terminal_size().columns > NARROW_COLUMNS
                else NARROW_BAR_FORMAT,
                unit=self.unit,
                unit_scale=self.unit == GAMES,
                smoothing=0,
                delay=BAR_DELAY_SECONDS,
                leave=False,
                disable=None,
            )
        self.bar.total = expected
        self.bar.update(done - self.bar.n)


@contextmanager
def watching(unit: str = GAMES) -> Iterator[Watcher]:
    console = _Console(unit)
    try:
        yield console
    finally:
        if console.bar is not None:
            console.bar.close()


def show(result: str) -> None:
    print(result.removesuffix("\n"), flush=True)


def show_result(result: Any, style: TableFormat) -> None:
    show({"table": result.to_text, "csv": result.to_csv, "json": result.to_json}[style]())


def show_frame(frame: pd.DataFrame, style: TableFormat, readable: str) -> None:
    if style == TableFormat.JSON:
        show(text.to_json({"format_version": 1, "rows": text.records(frame)}))
    else:
        show(text.to_csv(frame) if style == TableFormat.CSV else readable)
