"""What a labelled row is, and the checks that every format's labels pass."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

type Aspect = dict[str, Any]  # start, end, polarity
type Row = dict[str, Any]  # text, aspects

POLARITIES = ("positive", "negative", "neutral", "conflict")


@contextmanager
def located(path: Path | str, place: str) -> Iterator[None]:
    """Puts the file and the place in it before the message of an error."""
    try:
        yield
    except ValueError as error:
        raise ValueError(f"{path}, {place}: {error}") from None


def make_row(text: str, aspects: Iterable[Aspect]) -> Row:
    """A row with each span once, in order. A span given with different polarities is a `conflict`."""
    spans: dict[tuple[int, int], str | None] = {}
    for aspect in aspects:
        span, polarity = (aspect["start"], aspect["end"]), aspect["polarity"]
        earlier = spans.get(span)
        spans[span] = "conflict" if earlier and polarity and earlier != polarity else earlier or polarity
    ordered = sorted(spans.items())
    return {"text": text, "aspects": [{"start": s, "end": e, "polarity": p} for (s, e), p in ordered]}


def make_aspect(
    text: str, term: Any = None, start: Any = None, end: Any = None, polarity: Any = None
) -> Aspect:
    """A checked aspect, from its offsets, its term, or both."""
    if is_blank(start) and is_blank(end):
        start, end = _find_term(text, term)
    else:
        start, end = whole_number("start", start), whole_number("end", end)
    if not 0 <= start < end <= len(text):
        raise ValueError(f"the span {start}:{end} is empty or outside its text of {len(text)} characters.")
    if not is_blank(term) and str(term) != text[start:end]:
        raise ValueError(f"the term is {term!r}, but the text at {start}:{end} is {text[start:end]!r}.")
    return {"start": start, "end": end, "polarity": _polarity(polarity)}


def is_blank(value: Any) -> bool:
    return value is None or (isinstance(value, str) and not value.strip())


def whole_number(name: str, value: Any) -> int:
    # Tables hold numbers as text, and as floats where the column has gaps.
    try:
        return int(str(value).strip().removesuffix(".0"))
    except ValueError:
        raise ValueError(f"{name} is {value!r}, which is not a whole number.") from None


def _find_term(text: str, term: Any) -> tuple[int, int]:
    term = str(term).strip()
    if text.count(term) != 1:
        raise ValueError(f"{term!r} occurs {text.count(term)} times in the text.")
    return text.index(term), text.index(term) + len(term)


def _polarity(value: Any) -> str | None:
    if is_blank(value):
        return None
    polarity = str(value).strip().lower()
    if polarity not in POLARITIES:
        raise ValueError(f"the polarity {value!r} is none of {', '.join(POLARITIES)}.")
    return polarity
