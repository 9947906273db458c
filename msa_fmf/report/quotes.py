"""Example sentences: cutting one out of its review, and keeping a small, fair sample of them."""

import re
from dataclasses import dataclass
from typing import Self

_CONTEXT = 140  # characters on either side of the term, at most
_SENTENCE_END = re.compile(
    r"(?:(?<!\bMr)(?<!\bMrs)(?<!\bMs)(?<!\bDr)(?<!\bSt)(?<!\bvs)(?<!\be\.g)\.|[!?…])[\"'”’)]*(?=\s)|[。！？\r\n]"
)


@dataclass(frozen=True)
class Quote:
    before: str
    term: str
    after: str

    @classmethod
    def around(cls, text: str, start: int, end: int) -> Self:
        """The sentence that holds `text[start:end]`. An ellipsis marks where a long one is cut."""
        before, after = text[max(0, start - _CONTEXT) : start], text[end : end + _CONTEXT]
        if stops := list(_SENTENCE_END.finditer(before)):
            before = before[stops[-1].end() :]
        elif start > _CONTEXT:
            before = "…" + (before.partition(" ")[2] or before)
        if stop := _SENTENCE_END.search(after):
            after = after[: stop.end()]
        elif end + _CONTEXT < len(text):
            after = (after.rpartition(" ")[0] or after) + "…"
        return cls(before.lstrip(), text[start:end], after.rstrip())

    def __len__(self) -> int:
        return len(self.before) + len(self.term) + len(self.after)


class QuoteSample:
    """The distinct sentences of the highest rank among those offered, each with a note of its source."""

    SIZE = 4

    def __init__(self) -> None:
        self._kept: dict[Quote, tuple[int, str]] = {}
        self.rank_to_beat = -1

    def add(self, quote: Quote, rank: int, source: str) -> None:
        if quote not in self._kept or rank > self._kept[quote][0]:
            self._kept[quote] = rank, source
        if len(self._kept) > self.SIZE:
            self.rank_to_beat, _ = self._kept.pop(min(self._kept, key=self._kept.__getitem__))

    def ranked(self) -> list[tuple[Quote, str]]:
        best_first = sorted(self._kept, key=self._kept.__getitem__, reverse=True)
        return [(quote, self._kept[quote][1]) for quote in best_first]

    def headline(self) -> Quote:
        """The one that best fills a line."""
        return min(self._kept, key=lambda quote: abs(len(quote) - 65))
