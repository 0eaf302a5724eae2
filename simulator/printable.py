"""Make users' text safe to show. Names are stored as they were given, and escaped wherever they go out."""

import re

_UNPRINTABLE = re.compile(
    r"[\x00-\x08\x0b-\x1f\x7f-\x9f"  # control characters, apart from the tab and the new line
    r"\u202a-\u202e\u2066-\u2069"  # those that reverse the text after them
    r"\ud800-\udfff\ufffe\uffff]"  # those that UTF-8 or XML cannot hold
)


def printable(text: str) -> str:
    r"""The text, with each character that a terminal would obey or XML refuse written out, as in \x1b."""
    return _UNPRINTABLE.sub(lambda found: found[0].encode("unicode_escape").decode(), text)


def printable_line(text: str) -> str:
    """Like `printable`, for a table's cell or a label, in which tabs and new lines are written out too."""
    return printable(text).replace("\t", r"\t").replace("\n", r"\n")
