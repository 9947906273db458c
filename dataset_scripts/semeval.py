"""The XML of SemEval 2014, 2015 and 2016, and of MAMS and OATS, which follow it."""

import re
from collections.abc import Iterator
from pathlib import Path
from xml.etree import ElementTree

from .rows import Aspect, Row, located, make_aspect, make_row, whole_number


def read_xml(path: Path) -> list[Row]:
    try:
        sentences = list(ElementTree.parse(path).iter("sentence"))
    except (ElementTree.ParseError, LookupError, ValueError) as error:
        raise ValueError(
            f"{path}: the XML is damaged, or not in the encoding that it declares ({error})"
        ) from None
    rows = []
    for number, sentence in enumerate(sentences, 1):
        with located(f"{path}, sentence {number}"):
            if (text := sentence.findtext("text")) is None:
                raise ValueError("it has no <text>")
            rows.append(make_row(text, _aspects(text, sentence)))
    return rows


def _aspects(text: str, sentence: ElementTree.Element) -> Iterator[Aspect]:
    for label in (*sentence.iter("aspectTerm"), *sentence.iter("Opinion")):
        term = label.get("term", label.get("target"))
        if not term or term == "NULL":
            continue
        if "target_from" not in label.attrib:
            yield make_aspect(text, term, label.get("from"), label.get("to"), label.get("polarity"))
        elif span := _place_oats_target(text, term, whole_number("target_from", label.get("target_from"))):
            yield make_aspect(text, None, *span, label.get("polarity"))


def _place_oats_target(text: str, term: str, near: int) -> tuple[int, int] | None:
    """Where the target stands, nearest to its stated start.

    OATS's offsets are often off by a few characters, and only its texts have spaces around punctuation.
    Five of its targets, such as a garbled NULL, are nowhere in their sentences.
    """
    spaced = r"\s*".join(map(re.escape, "".join(term.split())))
    places = (match.span() for match in re.finditer(spaced, text))
    return min(places, key=lambda span: abs(span[0] - near), default=None)
