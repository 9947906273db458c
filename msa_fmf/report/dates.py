"""Reads a column of dates as people write them, and cuts its span into periods."""

from bisect import bisect_right
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from functools import lru_cache
from typing import Any

import regex
from dateutil import parser, rrule

ORDERS = ("dmy", "mdy", "ymd")
MAX_PERIODS = 36

# The day that a value means in each of ORDERS, as an ordinal; 0 where it means none.
type Readings = tuple[int, ...]

_NO_DATE: Readings = (0,) * len(ORDERS)
_BLANKS = frozenset({"", "-", "n/a", "na", "nan", "none", "null"})
_LONGEST_VALUE = 200
_UNIX_EPOCH, _EXCEL_EPOCH = date(1970, 1, 1), date(1899, 12, 30)
_LAST_YEAR = 2100
_TIME_OF_DAY = regex.compile(
    r"(?:(?<=\d)T|\b)\d{1,2}:\d\d(?::\d\d(?:[.,]\d+)?)?(?: ?[ap]\.?m\b\.?)?"
    r"(?: ?(?:z|utc|gmt)\b)?(?: ?[+-]\d\d:?\d\d)?",
    regex.IGNORECASE,
)
_THREE_NUMBERS = regex.compile(r"(?<!\d)(\d{4}|\d\d?) ?[-/.年 ] ?(\d\d?) ?[-/.,月 ] ?(\d{4}|\d\d?)(?!\d)")
_YEAR_AND_MONTH = regex.compile(r"(?P<y>\d{4})[-/.年](?P<m>0?[1-9]|1[0-2])月?|(?P<m>\d\d?)[-/.](?P<y>\d{4})")
_QUARTER = regex.compile(r"Q(?P<q>[1-4])[-/ ]?(?P<y>\d{4})|(?P<y>\d{4})[-/ ]?Q(?P<q>[1-4])", regex.IGNORECASE)
_ENGLISH = parser.parserinfo()


class DateColumn:
    """Only the whole column settles `03/04/2025`, so each value keeps all its readings until the end."""

    def __init__(self, name: str, source: str, order: str | None = None) -> None:
        if order not in (None, *ORDERS):
            raise ValueError(f"the date order must be one of {', '.join(ORDERS)}, and is {order!r}")
        self.name = name
        self.unreadable = 0
        self.first_unreadable = ""
        self._where = f"{source}, column {name!r}"
        self._readable = 0
        self._given_order = order
        self._first_seen: dict[Readings, str] = {}  # the calendar bounds its size

    def read(self, value: Any, number: int) -> Readings:
        text = str(value).strip()
        if text.lower() in _BLANKS:
            return _NO_DATE
        readings = _readings(_TIME_OF_DAY.sub(" ", text)) if len(text) <= _LONGEST_VALUE else _NO_DATE
        if readings == _NO_DATE:
            self.unreadable += 1
            self.first_unreadable = self.first_unreadable or f"{text[:60]!r} in review {number}"
        else:
            self._readable += 1
            if readings not in self._first_seen:
                self._first_seen[readings] = f"{text[:60]!r} in review {number}"
        return readings

    def timeline(self) -> Timeline | None:
        """The periods that cover the values read, or None if all were blank."""
        if self.unreadable > self._readable:
            raise ValueError(
                f"{self._where}: most values are not dates with a year, such as {self.first_unreadable}"
            )
        if not self._readable:
            return None
        order = self._order()
        return _cut({date.fromordinal(readings[order]) for readings in self._first_seen}, order)

    def _order(self) -> int:
        possible = {ORDERS.index(self._given_order)} if self._given_order else set(range(len(ORDERS)))
        settled_by = f"the order {self._given_order}"
        for readings, where in self._first_seen.items():
            fitting = {order for order in possible if readings[order]}
            if not fitting:
                raise ValueError(
                    f"{self._where}: the day and month of {where} contradict {settled_by}; "
                    "write all dates in one way, such as 2025-03-31"
                )
            if fitting != possible:
                possible, settled_by = fitting, where
        for readings, where in self._first_seen.items():
            if len({readings[order] for order in possible}) > 1:
                choices = " or ".join(
                    f"{date.fromordinal(readings[order]):%d %B %Y} (--date-order {ORDERS[order]})"
                    for order in sorted(possible)
                )
                raise ValueError(f"{self._where}: {where} is ambiguous, and could be {choices}")
        return min(possible)


@lru_cache(maxsize=1 << 14)
def _readings(text: str) -> Readings:
    if not (numbers := _THREE_NUMBERS.search(text)):
        return (_ordinal(_plain_date(text.strip())),) * len(ORDERS)
    orders = ["ymd"] * len(ORDERS) if len(numbers[1]) == 4 else ORDERS
    return tuple(_ordinal(_from_parts(**dict(zip(order, numbers.groups(), strict=True)))) for order in orders)


def _ordinal(day: date | None) -> int:
    # Exports write the epoch, or the year 1 or 9999, where they have no date.
    return day.toordinal() if day and day > _UNIX_EPOCH and day.year <= _LAST_YEAR else 0


def _from_parts(y: str, m: str, d: str) -> date | None:
    year = int(y) + 2000 * (len(y) == 2)
    if len(y) == 2 and year > date.today().year:
        year -= 100
    try:
        return date(year, int(m), int(d))
    except ValueError:
        return None


def _plain_date(text: str) -> date | None:
    """The date in a text that leaves no doubt about the order."""
    if parts := _YEAR_AND_MONTH.fullmatch(text):
        return _from_parts(parts["y"], parts["m"], "1")
    if parts := _QUARTER.fullmatch(text):
        return _from_parts(parts["y"], str(3 * int(parts["q"]) - 2), "1")
    if number := regex.fullmatch(r"(\d+)(?:\.\d+)?", text):
        return _from_number(number[1])
    # Given no month that it knows, the parser would take "5 mars 2025" for May.
    if any(map(_ENGLISH.month, regex.findall(r"\p{L}+", text))):
        with suppress(ValueError, ArithmeticError):
            return parser.parse(text, default=datetime.min, fuzzy=True, ignoretz=True).date()
    return None


def _from_number(digits: str) -> date | None:
    match len(digits):
        case 4 | 6 | 8:
            return _from_parts(digits[:4], digits[4:6] or "1", digits[6:] or "1")
        case 5:
            return _EXCEL_EPOCH + timedelta(days=int(digits))
        case 9 | 10:
            return _UNIX_EPOCH + timedelta(seconds=int(digits))
        case 12 | 13:
            return _UNIX_EPOCH + timedelta(milliseconds=int(digits))
    return None


@dataclass(frozen=True)
class Timeline:
    """Equal periods without gaps, from the one with the first date to the one with the last."""

    unit: str
    span: str
    labels: list[str]
    starts: list[int]
    order: int

    def period_of(self, readings: Readings) -> int | None:
        day = readings[self.order]
        return bisect_right(self.starts, day) - 1 if day else None


def _cut(days: Collection[date], order: int) -> Timeline:
    """Takes the shortest unit that gives few enough periods, and that is no finer than the dates are."""
    first, last = min(days), max(days)
    month = first.replace(day=1)
    only_months = all(day.day == 1 for day in days)
    only_quarters = only_months and all(day.month % 3 == 1 for day in days)
    only_years = only_months and all(day.month == 1 for day in days)
    for unit, frequency, interval, start, too_fine in [
        ("day", rrule.DAILY, 1, first, only_months),
        ("week", rrule.WEEKLY, 1, first - timedelta(days=first.weekday()), only_months),
        ("month", rrule.MONTHLY, 1, month, only_quarters),
        ("quarter", rrule.MONTHLY, 3, month.replace(month=month.month - (month.month - 1) % 3), only_years),
        ("year", rrule.YEARLY, 1, month.replace(month=1), False),
    ]:
        starts = list(rrule.rrule(frequency, start, interval, until=last))  # type: ignore[arg-type]
        if unit == "year" or (len(starts) <= MAX_PERIODS and not too_fine):
            break
    labels = [_label(start, unit) for start in starts]
    ends = (labels[0], labels[-1]) if only_months else (_label(first, "day"), _label(last, "day"))
    return Timeline(
        unit, " to ".join(dict.fromkeys(ends)), labels, [start.toordinal() for start in starts], order
    )


def _label(start: date, unit: str) -> str:
    match unit:
        case "year":
            return f"{start:%Y}"
        case "quarter":
            return f"Q{(start.month + 2) // 3} {start:%Y}"
        case "month":
            return f"{start:%b %Y}"
    return f"{start.day} {start:%b %Y}"
