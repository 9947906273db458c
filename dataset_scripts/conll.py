"""CoNLL: a word and its tag on each line, and a blank line after each sentence."""

import re
from itertools import groupby
from pathlib import Path

from .decoding import numbered_lines
from .rows import POLARITIES, Aspect, Row, located, make_row

# What may follow "B-" or "I-", and the polarity that it gives.
KINDS: dict[str, str | None] = {
    **dict.fromkeys(["", "a", "as", "asp", "aspect", "term", "target"]),
    **{name: polarity for polarity in POLARITIES for name in (polarity, polarity[:3])},
}


def read_conll(path: Path) -> list[Row]:
    """A sentence's text is its words, joined by single spaces."""
    lines = ((number, _fields(line)) for number, line in numbered_lines(path))
    blocks = groupby(lines, key=lambda line: bool(line[1]) and line[1][0] != "-DOCSTART-")
    return [_sentence(path, list(block)) for has_words, block in blocks if has_words]


def _fields(line: str) -> list[str]:
    # Not str.split, for which a no-break space inside a word is a separator.
    return re.findall(r"[^ \t\r\n]+", line)


def _sentence(path: Path, lines: list[tuple[int, list[str]]]) -> Row:
    aspects: list[Aspect] = []
    start = 0
    for number, fields in lines:
        with located(f"{path}, line {number}"):
            position, polarity = _tag(fields)
        end = start + len(fields[0])
        follows_term = bool(aspects) and aspects[-1]["end"] == start - 1
        if position == "i" and follows_term and polarity in (None, aspects[-1]["polarity"]):
            aspects[-1]["end"] = end
        elif position != "o":
            aspects.append({"start": start, "end": end, "polarity": polarity})
        start = end + 1
    return make_row(" ".join(fields[0] for _, fields in lines), aspects)


def _tag(fields: list[str]) -> tuple[str, str | None]:
    if len(fields) < 2:
        raise ValueError(f"{fields[0]!r:.60} has no tag; CoNLL has a word and its tag on each line")
    position, _, kind = fields[-1].lower().partition("-")
    if fields[-1].lower() != "o" and not (position in ("b", "i") and kind in KINDS):
        raise ValueError(
            f"the tag {fields[-1]!r:.60} is unknown; the tags are O, B-ASP and I-ASP, with POS, NEG or NEU "
            "in place of ASP to give a polarity"
        )
    return position, KINDS[kind]
