"""A whole report as files: one self-contained page, each chart as PNG and SVG, each table as CSV."""

import base64
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import pandas as pd
from jinja2 import Environment, FileSystemLoader, StrictUndefined, Template

from islandsim.reports import text
from islandsim.reports.chart import Chart, Panel, ReportSpec
from islandsim.reports.significance import NEGLIGIBLE, Significance
from islandsim.reports.study_charts import charts
from islandsim.reports.study_text import heading, shown_tables
from islandsim.reports.style import pictures
from islandsim.reports.tallies import RunData

PAGE_NAME = "report.html"
MOST_ROWS_SHOWN = 60


@dataclass
class Part:
    """What a report holds on one game."""

    game: str
    title: str
    report_spec: ReportSpec
    runs: Sequence[RunData]
    tables: dict[str, pd.DataFrame] = field(init=False)

    def __post_init__(self) -> None:
        self.tables = {chart.name: chart.combined(self.runs) for chart in self.report_spec.charts}

    def findings(self, significance: Significance) -> list[tuple[str, list[str]]]:
        """Sentences under headings: the comparison of runs, if there is one, then each run."""
        groups = [("Side by side", self.report_spec.comparison(self.tables, significance))]
        for run in self.runs:
            own = {
                name: table[table["run"] == run.name] if len(table) else table
                for name, table in self.tables.items()
            }
            groups.append((run.name, self.report_spec.findings(own, significance)))
        return [(heading, sentences) for heading, sentences in groups if sentences]

    def panels(self, chart: Chart) -> list[Panel]:
        return list(chart.panels(self.tables[chart.name], self.runs))


def _readable(table: pd.DataFrame) -> dict[str, object]:
    """The start of a table, for the page."""
    shown = table.head(MOST_ROWS_SHOWN).drop(columns=["run"] if table["run"].nunique() == 1 else [])
    cells = shown.astype(object).map(lambda value: f"{value:.4f}" if isinstance(value, float) else value)
    return {
        "columns": list(shown.columns),
        "rows": cells.to_numpy().tolist(),
        "hidden": len(table) - len(shown),
    }


def _chart_entry(
    part: Part, chart: Chart, files: dict[str, bytes], tick: Callable[[], None]
) -> dict[str, object]:
    """Adds the chart's files to `files`. Their names never hold a user's text."""
    stem, images, panels = f"{part.game}-{chart.name.replace('_', '-')}", [], part.panels(chart)
    for number, panel in enumerate(panels, 1):
        name = f"charts/{stem}-{number}" if len(panels) > 1 else f"charts/{stem}"
        files[f"{name}.png"], files[f"{name}.svg"] = pictures(panel.figure(), "png", "svg")
        images.append(
            {"title": panel.title, "note": panel.note, "svg": base64.b64encode(files[f"{name}.svg"]).decode()}
        )
        tick()
    table = part.tables[chart.name]
    if len(table):
        files[f"tables/{stem}.csv"] = text.to_csv(table).encode()
    return {
        "chart": chart,
        "images": images,
        "csv": f"tables/{stem}.csv",
        "table": _readable(table) if len(table) else None,
    }


def template(name: str) -> Template:
    loader = FileSystemLoader(Path(__file__).parent)
    return Environment(loader=loader, autoescape=True, undefined=StrictUndefined).get_template(name)


def render(parts: Sequence[Part], progress: Callable[[int, int], None]) -> dict[str, bytes]:
    """The report's files by their relative paths."""
    counting = Significance()
    for part in parts:
        part.findings(counting)
    total = sum(len(part.panels(chart)) for part in parts for chart in part.report_spec.charts)
    files: dict[str, bytes] = {}
    done = iter(range(1, total + 1))
    games = []
    for part in parts:
        rows = pd.concat([run.rows.assign(run=run.name) for run in part.runs])
        files[f"tables/{part.game}-rows.csv"] = text.to_csv(rows).encode()
        charts = [
            _chart_entry(part, chart, files, lambda: progress(next(done), total))
            for chart in part.report_spec.charts
        ]
        games.append({"part": part, "findings": part.findings(Significance(counting.made)), "charts": charts})
    page = template("page.html").render(games=games, comparisons=counting.made, margin=100 * NEGLIGIBLE)
    return files | {PAGE_NAME: page.encode()}


def render_study(study: Any) -> dict[str, bytes]:
    kind, images = study.meta["study"], []
    files = {f"tables/{kind}.csv": study.to_csv().encode()}
    for name, table in study.tables.items():
        files[f"tables/{kind}-{''.join(letter if letter.isalnum() else '-' for letter in name)}.csv"] = (
            text.to_csv(table).encode()
        )
    for number, (words, figure) in enumerate(charts(study), 1):
        name = f"charts/{kind}-{number}"
        files[f"{name}.png"], files[f"{name}.svg"] = pictures(figure, "png", "svg")
        images.append({"words": words, "svg": base64.b64encode(files[f"{name}.svg"]).decode()})
    tables = [
        {
            "title": title,
            "columns": list(columns),
            "rows": list(zip(*columns.values(), strict=True)),
            "labels": labels,
        }
        for title, columns, labels in shown_tables(study)
    ]
    page = template("study.html").render(study=study, heading=heading(study), images=images, tables=tables)
    return files | {PAGE_NAME: page.encode()}
