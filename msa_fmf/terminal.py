"""Shows a review on a terminal, with its terms marked."""

import re
from collections.abc import Iterable

from .tables.table import Aspect

_COLOURS = {"positive": 32, "negative": 31, "neutral": 33, None: 36}

# Codes that would let a review move the cursor, retitle the window or reverse the line.
_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def highlight(text: str, aspects: Iterable[Aspect], colour: bool) -> str:
    """One line, such as `Lovely [pasta: positive], dreadful [waiter: negative].`"""
    text = _CONTROL.sub(lambda match: " " if match[0].isspace() else "\ufffd", text)
    parts, shown = [], 0
    for aspect in aspects:
        term, polarity = text[aspect["start"] : aspect["end"]], aspect.get("polarity")
        marked = f"[{term}: {polarity}]" if polarity else f"[{term}]"
        parts += [
            text[shown : aspect["start"]],
            f"\x1b[1;{_COLOURS[polarity]}m{marked}\x1b[0m" if colour else marked,
        ]
        shown = aspect["end"]
    return "".join(parts) + text[shown:]
