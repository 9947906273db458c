"""What a labelled row is, and the checks that the labels of every format pass."""

import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

type Aspect = dict[str, Any]  # start, end, polarity
type Row = dict[str, Any]  # text, aspects

POLARITIES = ("positive", "negative", "neutral", "conflict")


@contextmanager
def located(where: str) -> Iterator[None]:
    """Puts the file, and the place in it, before the message of an error."""
    try:
        yield
    except ValueError as error:
        raise ValueError(f"{where}: {error}") from None


def make_row(text: str, aspects: Iterable[Aspect]) -> Row:
    """A row with each span once, in order. A span given with different polarities is a `conflict`."""
    spans: dict[tuple[int, int], str | None] = {}
    for aspect in aspects:
        span, polarity = (aspect["start"], aspect["end"]), aspect["polarity"]
        earlier = spans.get(span)
        spans[span] = "conflict" if earlier and polarity and earlier != polarity else earlier or polarity
    merged = [{"start": start, "end": end, "polarity": spans[start, end]} for start, end in sorted(spans)]
    return {"text": text, "aspects": merged}


def make_aspect(
    text: str, term: Any = None, start: Any = None, end: Any = None, polarity: Any = None
) -> Aspect:
    """A checked aspect, from its offsets, its term, or both."""
    if is_blank(start) and is_blank(end):
        start, end = _find_term(text, term)
        return {"start": start, "end": end, "polarity": _polarity(polarity)}
    start, end = whole_number("start", start), whole_number("end", end)
    if not 0 <= start <= end <= len(text):
        raise ValueError(f"the span {start}:{end} is outside its text, which has {len(text)} characters")
    if is_blank(text[start:end]):
        raise ValueError(f"the span {start}:{end} is blank")
    if not is_blank(term) and str(term) != text[start:end]:
        raise ValueError(
            f"the term is {term!r:.60}, but the text at {start}:{end} is {text[start:end]!r:.60}; "
            "correct the offsets, or remove them to have the term looked up"
        )
    return {"start": start, "end": end, "polarity": _polarity(polarity)}


def any_case(record: Mapping[str, Any]) -> dict[str, Any]:
    """`record` with lower-case keys. Where two differ only in case, the one that was lower-case wins."""
    return {key.strip().lower(): value for key, value in record.items()} | dict(record)


def is_blank(value: Any) -> bool:
    return value is None or (isinstance(value, str) and not value.strip())


def whole_number(name: str, value: Any) -> int:
    # Tables hold numbers as text, and as floats where a column has gaps.
    try:
        return int(str(value).strip().removesuffix(".0"))
    except ValueError:
        problem = "is missing" if is_blank(value) else f"is {value!r:.60}, which is not a whole number"
        raise ValueError(f"{name} {problem}") from None


def _find_term(text: str, term: Any) -> tuple[int, int]:
    """The one place where `term` stands as whole words, in any case."""
    if is_blank(term):
        raise ValueError("an aspect needs a start and an end, or a term")
    matches = re.finditer(re.escape(str(term).strip()), text, re.IGNORECASE)
    places = [match.span() for match in matches if not any(_inside_word(text, at) for at in match.span())]
    if not places:
        raise ValueError(f"the term {term!r:.60} is not among the words of its text")
    if len(places) > 1:
        choices = " or ".join(f"{start}:{end}" for start, end in places[:5])
        raise ValueError(
            f"the term {term!r:.60} occurs {len(places)} times; give its start and end: {choices}"
        )
    return places[0]


def _inside_word(text: str, at: int) -> bool:
    # Only letters that have case count, which leaves out the scripts written without spaces.
    return 0 < at < len(text) and all(letter.lower() != letter.upper() for letter in text[at - 1 : at + 1])


def _polarity(value: Any) -> str | None:
    if is_blank(value):
        return None
    polarity = str(value).strip().lower()
    if polarity not in POLARITIES:
        raise ValueError(f"the polarity {value!r:.60} is none of {', '.join(POLARITIES)}")
    return polarity
