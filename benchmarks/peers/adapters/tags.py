"""Between character spans and the tagged words that most peers work in."""

from collections.abc import Iterable, Sequence

from . import Row, Span

TAGS = ("O", "B-ASP", "I-ASP")


def locate(text: str, words: Iterable[str]) -> list[Span]:
    """Where each word is, for a splitter that drops only white space."""
    spans, end = [], 0
    for word in words:
        start = text.index(word, end)
        spans.append((start, end := start + len(word)))
    return spans


def covering(words: Sequence[Span], aspect: Row) -> list[int]:
    """The words that an aspect touches, so one that cuts a word takes all of it."""
    return [i for i, (start, end) in enumerate(words) if start < aspect["end"] and end > aspect["start"]]


def tags_of(words: Sequence[Span], aspects: Iterable[Row]) -> list[str]:
    tags = ["O"] * len(words)
    for aspect in aspects:
        for place, word in enumerate(covering(words, aspect)):
            tags[word] = "I-ASP" if place else "B-ASP"
    return tags


def trimmed(text: str, start: int, end: int) -> Span:
    """Some tokenizers count the space before a word as part of it."""
    return end - len(text[start:end].lstrip()), end


def ordinal(text: str, aspect: Row) -> int:
    """How often an aspect's term occurs earlier, even inside a word: SetFit's stand-in for offsets."""
    term = text[aspect["start"] : aspect["end"]]
    return sum(text.startswith(term, start) for start in range(aspect["start"]))
