"""Results as HTML, for Jupyter. Users' text is escaped, and kept from MathJax."""

from collections.abc import Iterable, Mapping
from html import escape
from typing import Any

import pandas as pd

_FRAME = '<div class="tex2jax_ignore mathjax_ignore" style="max-height: 36em; overflow: auto">{}</div>'


def preformatted(text: str) -> str:
    """Text with its lines and spacing kept, in a box that scrolls."""
    return _FRAME.format(f"<pre>{escape(text)}</pre>")


def summary(sentences: Iterable[str], tables: Mapping[str, Mapping[str, Any]]) -> str:
    """Paragraphs, and then tables by their titles. A table is columns of text by their headings."""
    parts = [f"<p>{escape(sentence)}</p>" for sentence in sentences if sentence]
    for title, columns in tables.items():
        frame = pd.DataFrame({heading: list(values) for heading, values in columns.items()})
        parts += [f"<p><b>{escape(title)}</b></p>" if title else "", frame.to_html(index=False, border=0)]
    return _FRAME.format("".join(parts))
