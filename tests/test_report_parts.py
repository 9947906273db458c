"""The report's judgements: which terms are one aspect, what a date means, and where a sentence ends."""

from datetime import UTC, date, datetime, timedelta

import pytest

from msa_fmf.report.dates import DateColumn
from msa_fmf.report.quotes import Quote
from msa_fmf.report.variants import Variants

SAME = [
    ("screen", "SCREEN"), ("screen", "Screens"), ("battery", "batteries"), ("cookie", "cookies"),
    ("dish", "dishes"), ("tomato", "tomatoes"), ("knife", "knives"), ("shelf", "shelves"), ("mouse", "mice"),
    ("TV", "TVs"), ("waitress", "waitresses"), ("wine glass", "wine glasses"), ("lens", "lenses"),
    ("wifi", "Wi-Fi"), ("waitstaff", "wait  staff"), ("crème brûlée", "creme brulee"), ("café", "cafe\u0301"),
    ("flavor", "flavours"), ("theater", "theatre"), ("restaurant", "restarant"), ("waiter", "wiater"),
    ("battery life", "battary life"), ("Windows 10", "windows10"),
]  # fmt: skip
DIFFERENT = [
    ("price", "prize"), ("bar", "car"), ("dessert", "desert"), ("dinner", "diner"), ("waiter", "water"),
    ("battery", "batter"), ("shipping", "shopping"), ("trial", "trail"), ("phone", "iphone"),
    ("glass", "glasses"), ("window", "Windows"), ("new", "news"), ("bas", "bass"), ("rose", "rosé"),
    ("galaxy s8", "galaxy s9"), ("C", "C++"), ("size 12", "size 1-2"), ("flour", "floor"), ("café", "caves"),
    ("iPad", "iPod"), ("pollo", "polo"), ("мой", "мои"), ("パン", "バン"),
]  # fmt: skip


@pytest.fixture(scope="module")
def variants():
    """The second of each pair is far rarer, which is when a merge tempts most."""
    pairs = SAME + DIFFERENT
    return Variants({rare: 1 for _, rare in pairs} | {common: 100 for common, _ in pairs})


@pytest.mark.parametrize(("common", "rare"), SAME)
def test_variants_merge(variants, common, rare):
    assert variants.key(common) == variants.key(rare)


@pytest.mark.parametrize(("common", "rare"), DIFFERENT)
def test_different_words_stay_apart(variants, common, rare):
    assert variants.key(common) != variants.key(rare)


def test_a_common_word_is_no_typo_though_the_dictionary_lacks_it():
    variants = Variants({"marsala": 10, "masala": 6})
    assert variants.key("marsala") != variants.key("masala")


def test_a_misspelled_singular_does_not_capture_the_plural():
    variants = Variants({"potato": 10, "potatoes": 20, "potatoe": 1})
    assert variants.key("potato") == variants.key("potatoes") == variants.key("potatoe")


def timeline_of(values, order=None):
    column = DateColumn("when", "results.csv", order)
    for number, value in enumerate(values, start=1):
        column.read(value, number)
    return column.timeline()


@pytest.mark.parametrize(
    "value",
    [
        "2025-03-14", "2025/3/14", "2025-03-14T23:30:00.5-08:00", "2025-03-14 09:15", "14/03/2025", "3/14/25",
        "3/14/2025 9:15 PM", "14.03.2025", "03 14, 2025", "14 March 2025", "Mar 14th, 2025", "14-Mar-25",
        "Fri, 14 Mar 2025 09:15:00 GMT", "Reviewed in Canada on March 14, 2025", "2025年3月14日", "20250314",
        45730, 45730.75, 1741950000, "1741950000000", date(2025, 3, 14), datetime(2025, 3, 14, 9, tzinfo=UTC),
    ],
)  # fmt: skip
def test_dates_as_people_write_them(value):
    assert timeline_of([value]).span == "14 Mar 2025"


@pytest.mark.parametrize(
    "value",
    ["2 weeks ago", "March 14", "5 mars 2025", "5", "31/02/2025", "1970-01-01", "9999-12-31", "9" * 5000],
    ids=lambda value: value[:12],
)
def test_no_date_is_invented(value):
    with pytest.raises(ValueError, match=r"results.csv, column 'when': most values are not dates"):
        timeline_of([value])


def test_one_late_date_settles_the_order_of_all():
    assert timeline_of(["03/04/2025", "25/04/2025"]).span == "3 Apr 2025 to 25 Apr 2025"
    assert timeline_of(["03/04/2025", "04/25/2025"]).span == "4 Mar 2025 to 25 Apr 2025"


def test_an_ambiguous_column_names_both_readings_and_the_way_out():
    with pytest.raises(ValueError, match=r"review 2 .* 03 April 2025 \(--date-order dmy\) or 04 March 2025"):
        timeline_of(["05/05/2025", "03/04/2025"])
    assert timeline_of(["03/04/2025"], "mdy").span == "4 Mar 2025"


def test_contradicting_orders_are_refused():
    with pytest.raises(ValueError, match="'04/25/2025' in review 2 contradict '25/04/2025' in review 1"):
        timeline_of(["25/04/2025", "04/25/2025"])
    with pytest.raises(ValueError, match="contradict the order mdy"):
        timeline_of(["25/04/2025"], "mdy")


@pytest.mark.parametrize(
    ("days", "unit", "first"),
    [
        (20, "day", "14 Mar 2025"),
        (100, "week", "10 Mar 2025"),
        (700, "month", "Mar 2025"),
        (2000, "quarter", "Q1 2025"),
        (9000, "year", "2025"),
    ],
)
def test_the_period_suits_the_span(days, unit, first):
    timeline = timeline_of([date(2025, 3, 14), date(2025, 3, 14) + timedelta(days)])
    assert (timeline.unit, timeline.labels[0]) == (unit, first)


@pytest.mark.parametrize(
    ("values", "labels"),
    [
        (["2025-01", "03/2025", "February 2025"], ["Jan 2025", "Feb 2025", "Mar 2025"]),
        (["Q4 2024", "2025Q1"], ["Q4 2024", "Q1 2025"]),
        ([2023, "2025"], ["2023", "2024", "2025"]),
    ],
)
def test_periods_are_no_finer_than_the_dates(values, labels):
    assert timeline_of(values).labels == labels


@pytest.mark.parametrize(
    ("text", "before", "after"),
    [
        ("It's fine. " * 400 + "The hinge broke. Sad.", "The ", " broke."),
        ("Hello!\nDr. Lee's 2.5 mm hinge broke\nBye", "Dr. Lee's 2.5 mm ", " broke"),
        ("很好。这个hinge坏了。再见", "这个", "坏了。"),
        ("word " * 999 + "hinge" + " word" * 999, "…" + "word " * 27, " word" * 27 + "…"),
    ],
    ids=["late", "stops", "unspaced", "endless"],
)
def test_a_quote_is_the_sentence_around_the_term(text, before, after):
    start = text.index("hinge")
    assert Quote.around(text, start, start + 5) == Quote(before, "hinge", after)
