"""What stands out in the counts: the top praise and complaints, what changed, and what is left out."""

from collections.abc import Iterable, Iterator
from math import sqrt
from typing import NamedTuple

from .counting import COMPLAINT, Aspect, Counts, Summary, Tally

_FEWEST_MENTIONS = 10  # in each half
_SMALLEST_CHANGE = 0.05
_STANDARD_ERRORS = 3  # more than the usual two, as up to 200 aspects are tried


class Change(NamedTuple):
    """An aspect's share of complaints in the earlier and the later half of the periods."""

    aspect: Aspect
    before: float
    after: float
    standard_errors: float


def most(summary: Summary, opinion: int, group: str | None = None) -> list[tuple[Aspect, Tally]]:
    """The aspects that have mentions of this opinion, those with the most first."""
    tallies = [
        (aspect, aspect.tally if group is None else aspect.by_group.get(group)) for aspect in summary.aspects
    ]
    found = [(aspect, tally) for aspect, tally in tallies if tally and tally[opinion]]
    return sorted(found, key=lambda pair: (-pair[1][opinion], pair[1].mentions))


def most_mentioning(summary: Summary, aspect: Aspect) -> list[tuple[Counts, Tally]]:
    """The groups that mention the aspect, those that do so most often first."""
    found = [
        (group, aspect.by_group[group.name]) for group in summary.groups if group.name in aspect.by_group
    ]
    return sorted(found, key=lambda pair: -pair[1].mentions)


def changes(summary: Summary) -> list[Change]:
    """The changes that chance hardly explains, by a two-proportion z-test, the clearest first."""
    middle = len(summary.timeline.labels) // 2 if summary.timeline else 0
    found = []
    for aspect in summary.aspects:
        early = _sum(tally for period, tally in aspect.by_period.items() if period < middle)
        late = _sum(tally for period, tally in aspect.by_period.items() if period >= middle)
        before, after = early.share(COMPLAINT), late.share(COMPLAINT)
        if min(early.mentions, late.mentions) >= _FEWEST_MENTIONS and abs(after - before) >= _SMALLEST_CHANGE:
            pooled = _sum([early, late]).share(COMPLAINT)
            error = sqrt(pooled * (1 - pooled) * (1 / early.mentions + 1 / late.mentions))
            if (standard_errors := abs(after - before) / error) >= _STANDARD_ERRORS:
                found.append(Change(aspect, before, after, standard_errors))
    return sorted(found, key=lambda change: -change.standard_errors)


def notes(summary: Summary) -> Iterator[str]:
    """Everything that the ranking, the comparison and the trend leave out, with its count."""
    mentions = summary.tally.mentions
    if mentions and not summary.with_polarity:
        yield "These results have no polarity, so the report shows mentions alone."
    elif unjudged := mentions - summary.with_polarity:
        yield f"Mentions without a polarity, counted as neutral: {unjudged:,}."
    if summary.without_aspects:
        yield f"Reviews that mention no aspect: {summary.without_aspects:,}."
    if rare := mentions - sum(aspect.tally.mentions for aspect in summary.aspects):
        yield f"Mentions of rarer aspects, in the totals and not in the ranking: {rare:,}."
    if summary.groups and (others := summary.reviews - sum(group.reviews for group in summary.groups)):
        yield f"Reviews with a rarer {summary.by}, in the totals and not in the comparison: {others:,}."
    if summary.dates and summary.without_date:
        yield f"Reviews without a date, in the totals and not in the trend: {summary.without_date:,}."
    if summary.dates and summary.dates.unreadable:
        yield (
            f"Those whose date could not be read: {summary.dates.unreadable:,}, "
            f"such as {summary.dates.first_unreadable}."
        )


def _sum(tallies: Iterable[Tally]) -> Tally:
    return Tally(map(sum, zip(Tally(), *tallies, strict=True)))
