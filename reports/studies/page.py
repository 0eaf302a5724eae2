"""A study's report as files: one self-contained page, each chart as PNG and SVG, each table as CSV."""

import base64
from typing import Any

from islandsim.reports import text
from islandsim.reports.page import PAGE_NAME, template
from islandsim.reports.studies.drawing import charts
from islandsim.reports.studies.readout import heading, shown_tables
from islandsim.reports.style import pictures


def render(study: Any) -> dict[str, bytes]:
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
