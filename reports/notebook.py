"""Results as HTML, for Jupyter. Users' text is escaped, and kept from MathJax."""

from collections.abc import Iterable
from html import escape

import pandas as pd

from islandsim.reports.text import TextTable
from islandsim.simulator.printable import printable

_FRAME = '<div class="tex2jax_ignore mathjax_ignore" style="max-height: 36em; overflow: auto">{}</div>'


def preformatted(text: str) -> str:
    """Text with its lines and spacing kept, in a box that scrolls."""
    return _FRAME.format(f"<pre>{escape(printable(text))}</pre>")


def summary(sentences: Iterable[str], tables: Iterable[TextTable]) -> str:
    """Paragraphs, and then tables."""
    parts = [f"<p>{escape(sentence)}</p>" for sentence in sentences if sentence]
    for table in tables:
        if table.title:
            parts.append(f"<p><b>{escape(table.title)}</b></p>")
        parts.append(pd.DataFrame(table.rows, columns=list(table.columns)).to_html(index=False, border=0))
    return _FRAME.format(printable("".join(parts)))
