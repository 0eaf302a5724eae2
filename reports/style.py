"""The one look of every chart."""

import io
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import matplotlib as mpl
from matplotlib.figure import Figure
from matplotlib.font_manager import fontManager

# Okabe and Ito's palette, which stays distinct under the common kinds of colour blindness.
BLUE, ORANGE, GREEN, VERMILION, PURPLE, SKY, BLACK = PALETTE = (
    *("#0072B2", "#E69F00", "#009E73", "#D55E00"),
    *("#CC79A7", "#56B4E9", "#000000"),
)
INK, GREY, PALE, BAND = "#222222", "#6A6A6A", "#E0E0E0", "#F5F5F5"
LUMINANCE = (0.299, 0.587, 0.114)  # of red, green and blue
DOTS_PER_INCH = 130

# For Chinese, Japanese and Korean names, where one of these is installed.
_WIDE_FONTS = {"Noto Sans CJK JP", "Microsoft YaHei", "Malgun Gothic", "Hiragino Sans", "Arial Unicode MS"}
_FONTS = ["sans-serif", *sorted(_WIDE_FONTS & set(fontManager.get_font_names()))]

_SETTINGS: dict[Any, Any] = {
    "font.family": _FONTS,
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


def colour(series: int) -> str:
    return PALETTE[series % len(PALETTE)]


def pictures(figure: Figure, *kinds: str) -> list[bytes]:
    """The figure as the bytes of `png`, `svg` or `pdf` files. It is laid out once for all of them."""
    files = []
    # A name may have letters that the font lacks; an SVG still holds them as text.
    with house_style(), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from")
        for kind in kinds:
            buffer = io.BytesIO()
            figure.savefig(
                buffer, format=kind, dpi=DOTS_PER_INCH, metadata={"Date": None} if kind == "svg" else None
            )
            figure.set_layout_engine("none")
            files.append(buffer.getvalue())
    return files
