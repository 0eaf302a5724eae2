"""The one look of every chart."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import matplotlib as mpl
from matplotlib.figure import Figure

# Okabe and Ito's palette, which stays distinct under the common kinds of colour blindness.
BLUE, ORANGE, GREEN, VERMILION, PURPLE, SKY, YELLOW = PALETTE = (
    *("#0072B2", "#E69F00", "#009E73", "#D55E00"),
    *("#CC79A7", "#56B4E9", "#F0E442"),
)
INK, GREY, PALE = "#222222", "#767676", "#E4E4E4"
DOTS_PER_INCH = 130

_SETTINGS: dict[Any, Any] = {
    "text.parse_math": False,  # a $ in a user's name is a dollar
    "font.size": 9.5,
    "text.color": INK,
    "axes.titlesize": 10.5,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "grid.color": PALE,
    "legend.frameon": False,
    "svg.hashsalt": "islandsim",
    "svg.fonttype": "none",
}


@contextmanager
def house_style() -> Iterator[None]:
    with mpl.rc_context(_SETTINGS):
        yield


def picture(figure: Figure, kind: str) -> bytes:
    """The figure as the bytes of a `png`, `svg` or `pdf` file."""
    buffer = io.BytesIO()
    with house_style():
        figure.savefig(buffer, format=kind, dpi=DOTS_PER_INCH)
    return buffer.getvalue()
