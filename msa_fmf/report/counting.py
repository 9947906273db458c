"""Counts results by aspect, group and period, in memory that does not grow with their number.

The first pass finds which terms and groups are frequent, and sets the reviews aside in a temporary file. The
second counts just those, so every figure on the page is exact.
"""

import pickle
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from tempfile import TemporaryFile
from typing import Any, NamedTuple
from zlib import crc32

from .dates import DateColumn, Readings, Timeline
from .quotes import Quote, QuoteSample
from .variants import Variants

MAX_ASPECTS = 200
MAX_GROUPS = 200
_CANDIDATES = 50_000
_LONGEST_TERM = 100  # a longer one is counted in the totals, and not ranked
_SURE_ENOUGH_TO_QUOTE = 0.75

PRAISE, NEUTRAL, COMPLAINT = range(3)
_OPINIONS = {"positive": PRAISE, "negative": COMPLAINT}

type Result = tuple[Mapping[str, Any], str, Sequence[Mapping[str, Any]]]


class Tally(list[int]):
    """Mentions, indexed by PRAISE, NEUTRAL and COMPLAINT."""

    def __init__(self, counts: Iterable[int] = (0, 0, 0)) -> None:
        super().__init__(counts)

    @property
    def mentions(self) -> int:
        return sum(self)

    def share(self, opinion: int) -> float:
        return self[opinion] / (self.mentions or 1)


@dataclass
class Counts:
    """What one aspect, one group or the whole file holds."""

    name: str = ""
    reviews: int = 0
    tally: Tally = field(default_factory=Tally)
    by_period: dict[int, Tally] = field(default_factory=lambda: defaultdict(Tally))


@dataclass
class Aspect(Counts):
    rank: int = 0
    spellings: list[str] = field(default_factory=list)
    by_group: dict[str, Tally] = field(default_factory=lambda: defaultdict(Tally))
    quotes: list[QuoteSample] = field(default_factory=lambda: [QuoteSample() for _ in Tally()])


@dataclass
class Summary(Counts):
    aspects: list[Aspect] = field(default_factory=list)  # the most mentioned first
    groups: list[Counts] = field(default_factory=list)  # the most reviewed first
    by: str | None = None
    dates: DateColumn | None = None
    timeline: Timeline | None = None
    with_polarity: int = 0  # mentions
    without_aspects: int = 0  # this and the next: reviews
    without_date: int = 0


class _Review(NamedTuple):
    text: str
    mentions: list[tuple[int, int, int, bool]]  # start, end, opinion, and whether the model is sure
    group: str
    readings: Readings


class _Frequent(Counter[str]):
    """Misra and Gries's summary: it keeps every item that is more than one in `_CANDIDATES` of all."""

    def add(self, item: str) -> None:
        self[item] = self.get(item, 0) + 1
        if len(self) > 2 * _CANDIDATES:
            kept = self.most_common(_CANDIDATES)
            self.clear()
            self.update({item: count - kept[-1][1] for item, count in kept})


def summarise(results: Iterable[Result], by: str | None = None, dates: DateColumn | None = None) -> Summary:
    """Counts `(row, text, aspects)` triples. `by` is the key of the rows that sorts them into groups."""
    summary = Summary(by=by, dates=dates)
    terms, groups = _Frequent(), _Frequent()
    with TemporaryFile() as aside:
        for row, text, aspects in results:
            summary.reviews += 1
            mentions = list(map(_mention, aspects))
            summary.with_polarity += sum(aspect.get("polarity") is not None for aspect in aspects)
            for start, end, _, _ in mentions:
                if end - start <= _LONGEST_TERM:
                    terms.add(text[start:end])
            group = "" if by is None or row.get(by) is None else str(row[by]).strip()
            if by is not None:
                groups.add(group)
            readings = dates.read(row.get(dates.name), summary.reviews) if dates else ()
            pickle.dump((text if mentions else "", mentions, group, readings), aside)
        summary.timeline = dates.timeline() if dates else None
        summary.groups = [Counts(name) for name, _ in groups.most_common(MAX_GROUPS)]
        aside.seek(0)
        _count(summary, terms, (_Review(*pickle.load(aside)) for _ in range(summary.reviews)))
    return summary


def _mention(aspect: Mapping[str, Any]) -> tuple[int, int, int, bool]:
    # Corrected results have no scores.
    sure = min(aspect.get("score") or 1, aspect.get("polarity_score") or 1) >= _SURE_ENOUGH_TO_QUOTE
    return aspect["start"], aspect["end"], _OPINIONS.get(aspect.get("polarity", ""), NEUTRAL), sure


def _count(summary: Summary, terms: Counter[str], reviews: Iterable[_Review]) -> None:
    variants = Variants(terms)
    aspects = _most_mentioned(terms, variants)
    groups = {group.name: group for group in summary.groups}
    for review in reviews:
        group = groups.get(review.group)
        period = summary.timeline.period_of(review.readings) if summary.timeline else None
        summary.without_aspects += not review.mentions
        summary.without_date += period is None
        if group:
            group.reviews += 1
        # A hash draws the same sample on every run, and favours no part of the file.
        lot = crc32(review.text.encode(errors="replace"))
        mentioned = set()
        for start, end, opinion, sure in review.mentions:
            summary.tally[opinion] += 1
            if group:
                group.tally[opinion] += 1
            if period is not None:
                summary.by_period[period][opinion] += 1
            if end - start > _LONGEST_TERM or (key := variants.key(review.text[start:end])) not in aspects:
                continue
            aspect = aspects[key]
            aspect.reviews += key not in mentioned
            mentioned.add(key)
            aspect.tally[opinion] += 1
            if group:
                aspect.by_group[group.name][opinion] += 1
            if period is not None:
                aspect.by_period[period][opinion] += 1
            if (rank := sure << 32 | lot) > aspect.quotes[opinion].rank_to_beat:
                when = summary.timeline.labels[period] if summary.timeline and period is not None else ""
                source = " · ".join(filter(None, [review.group, when]))
                aspect.quotes[opinion].add(Quote.around(review.text, start, end), rank, source)
    summary.aspects = sorted(aspects.values(), key=lambda aspect: (-aspect.tally.mentions, aspect.name))
    for rank, aspect in enumerate(summary.aspects, start=1):
        aspect.rank = rank
    summary.groups.sort(key=lambda group: (-group.reviews, group.name))


def _most_mentioned(terms: Counter[str], variants: Variants) -> dict[str, Aspect]:
    totals: Counter[str] = Counter()
    spellings = defaultdict(list)
    for term, count in terms.most_common():
        totals[key := variants.key(term)] += count
        spellings[key].append(term)
    return {key: _named(spellings[key], terms) for key, _ in totals.most_common(MAX_ASPECTS)}


def _named(spellings: list[str], terms: Counter[str]) -> Aspect:
    """An aspect named by its most common spelling, with the capitals that reviewers mostly give that."""
    lower_case: Counter[str] = Counter()
    for spelling in spellings:
        lower_case[spelling.lower()] += terms[spelling]
    name, *others = (spelling for spelling, _ in lower_case.most_common())
    return Aspect(next(spelling for spelling in spellings if spelling.lower() == name), spellings=others)
