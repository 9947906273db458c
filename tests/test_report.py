"""`msa-fmf report`: its counts, its refusals, and its page in a real browser."""

import json
import re
import subprocess
import sys
import tracemalloc
from collections import Counter
from random import Random

import pytest
from browsers import chromium, requests_of

from msa_fmf.cli import main
from msa_fmf.extraction import extract_file
from msa_fmf.report import counting, findings, write_report
from msa_fmf.report.counting import COMPLAINT, PRAISE, summarise

MARKUP = '</style></title></details><script>document.title="run"</script><img src=x>{{ 7*7 }}&amp;'


def review(marked, **columns):
    """A row of results from a text such as "Good [+food], bad [-service], a [=table] and a [chair]."."""
    text, aspects = "", []
    for plain, sign, term in re.findall(r"([^\[]*)(?:\[([-+=]?)(.*?)\])?", marked):
        text += plain
        if term:
            polarity = {"polarity": {"+": "positive", "-": "negative", "=": "neutral"}[sign]} if sign else {}
            aspects.append({"term": term, "start": len(text), "end": len(text) + len(term), **polarity})
            text += term
    return {**columns, "text": text, "aspects": aspects}


ROWS = [
    review("Hello. A sharp [+screen], but the [-battery] died. Goodbye.", product="A", date="2025-01-15"),
    review("[+Screens] this good are rare, though my [-screen] cracked.", product="B", date="2025-11-20"),
    review("Both [-batteries] swelled. The [+screen] shines.", product="B", date="2025-11-21"),
    review("It has a [=lid] and a bright [+screen].", product="", date=None),
    review("", product="A", date="soon"),
]


def triples(rows):
    return ((row, row["text"], row["aspects"]) for row in rows)


@pytest.fixture
def saved(tmp_path):
    def save(rows, name="results.jsonl"):
        (path := tmp_path / name).write_text("".join(json.dumps(row) + "\n" for row in rows))
        return path

    return save


@pytest.fixture
def output(tmp_path):
    return tmp_path / "report.html"


def test_counts_by_aspect_product_and_period(saved, output):
    summary = write_report(saved(ROWS), output, by="PRODUCT", date="Date")
    assert [(aspect.name, aspect.tally, aspect.reviews) for aspect in summary.aspects] == [
        ("screen", [4, 0, 1], 4),
        ("battery", [0, 0, 2], 2),
        ("lid", [0, 1, 0], 1),
    ]
    screen = summary.aspects[0]
    assert screen.by_group == {"A": [1, 0, 0], "B": [2, 0, 1], "": [1, 0, 0]}
    assert screen.by_period == {0: [1, 0, 0], 10: [2, 0, 1]}
    assert [(group.name, group.reviews) for group in summary.groups] == [("A", 2), ("B", 2), ("", 1)]
    assert [aspect.name for aspect, _ in findings.most(summary, COMPLAINT)] == ["battery", "screen"]


def test_what_is_left_out_is_told_on_the_page_and_the_terminal(saved, output, capsys):
    assert main(["report", str(saved(ROWS)), "--output", str(output), "--date", "date"]) == 0
    for told in (capsys.readouterr().err, output.read_text().replace("&#39;", "'")):
        assert "not in the trend: 2." in told
        assert "could not be read: 1, such as 'soon' in review 5." in told
        assert "mention no aspect: 1." in told


@pytest.mark.parametrize("suffix", [".csv", ".xlsx", ".parquet"])
def test_every_format_gives_the_same_page(saved, tmp_path, output, suffix):
    known = {row["text"]: row["aspects"] for row in ROWS}

    def extract(texts, **options):
        return ([{**aspect, "score": 0.9, "polarity_score": 0.9} for aspect in known[text]] for text in texts)

    source = saved([{key: row[key] for key in ("product", "date", "text")} for row in ROWS], "reviews.jsonl")
    extract_file(extract, source, results := tmp_path / f"results{suffix}")
    write_report(results, output, by="product", date="date")
    write_report(saved(ROWS), expected := tmp_path / "expected.html", by="product", date="date")
    assert output.read_text() == expected.read_text()


def test_it_reads_a_pipe_and_never_imports_torch(saved, output):
    code = "import sys; from msa_fmf.cli import main; sys.exit(main(sys.argv[1:]) or 'torch' in sys.modules)"
    command = [sys.executable, "-c", code, "report", "-", "--output", output]
    subprocess.run(command, input=saved(ROWS).read_bytes(), check=True)
    assert "8 mentions of aspects in 5 reviews" in output.read_text()


@pytest.mark.parametrize(
    ("rows", "message"), [([], "hold no reviews"), ([review("Fine.", product="A", date="")], "No aspects")]
)
def test_empty_results(saved, output, rows, message):
    write_report(saved(rows), output, by="product", date="date")
    assert message in output.read_text()


def test_results_without_polarity_claim_none(saved, output):
    write_report(saved([review("A [fan].", shop="A", day="2025-01-15")]), output, by="shop", date="day")
    body = output.read_text().partition("<body>")[2]
    assert "A <mark>fan</mark>." in body
    assert not re.search("praise|complaint|neutral", re.sub("<.*?>", "", body), re.IGNORECASE)


def test_half_a_surrogate_pair_does_not_stop_it(saved, output):
    write_report(saved([review("\ud83d The [-fan] hums.")]), output)
    assert "The <mark>fan</mark> hums." in output.read_text()


@pytest.mark.parametrize(
    ("rows", "options", "message"),
    [
        (ROWS, ["--by", "shop"], "no column is named 'shop'. The columns are 'product', 'date', 'text'"),
        (ROWS, ["--date", "product"], "results.jsonl, column 'product': most values are not dates"),
        ([{"text": "Fine."}], [], "msa-fmf extract"),
        ([review("Fine."), {"text": "Fine.", "aspects": [{"start": 3, "end": 9}]}], [], "line 2"),
    ],
)
def test_a_refusal_names_its_cause_and_keeps_the_old_page(saved, output, capsys, rows, options, message):
    output.write_text("last week's")
    assert main(["report", str(saved(rows)), "--output", str(output), *options]) == 1
    assert message in capsys.readouterr().err
    assert output.read_text() == "last week's"


def test_it_never_overwrites_data(saved, output):
    results = saved(ROWS)
    before = results.read_bytes()
    output.symlink_to(results)
    with pytest.raises(ValueError, match="would overwrite its input"):
        write_report(results, output)
    with pytest.raises(ValueError, match=r"must end in \.html"):
        write_report(results, results)
    assert results.read_bytes() == before


def test_counts_stay_exact_among_endless_terms_and_products(monkeypatch):
    monkeypatch.setattr(counting, "_CANDIDATES", 300)
    rng = Random(0)
    names = [f"x{rng.randrange(10) if rng.random() < 0.3 else 10 + number}" for number in range(5000)]
    summary = summarise(triples(review(f"The [-{name}].", shop=name) for name in names), by="shop")
    truth = Counter(names)
    assert {aspect.name for aspect in summary.aspects[:10]} == {f"x{number}" for number in range(10)}
    assert all(aspect.tally.mentions == truth[aspect.name] for aspect in summary.aspects)
    assert all(group.reviews == truth[group.name] for group in summary.groups)
    ranked, compared = (
        sum(truth[one.name] for one in listed) for listed in (summary.aspects, summary.groups)
    )
    assert f"not in the ranking: {5000 - ranked:,}." in "".join(findings.notes(summary))
    assert f"not in the comparison: {5000 - compared:,}." in "".join(findings.notes(summary))


def test_memory_does_not_grow_with_the_rows(monkeypatch):
    monkeypatch.setattr(counting, "_CANDIDATES", 300)
    # The dictionary and the cache of keys have fixed sizes, which would hide any growth here.
    monkeypatch.setattr(counting.Variants, "__init__", lambda self, counts: setattr(self, "key", str))

    def peak(rows):
        tracemalloc.start()
        summarise(triples(review(f"The [-x{number}].", shop=number) for number in range(rows)), by="shop")
        _, most = tracemalloc.get_traced_memory()
        tracemalloc.stop()
        return most

    assert peak(10_000) < 1.3 * peak(1000)


def test_quotes_are_distinct_prefer_sure_predictions_and_ignore_the_order_of_rows():
    rows = [review(f"Day {number % 20}: a fine [+fan].") for number in range(60)]
    for number, row in enumerate(rows):
        row["aspects"][0]["score"] = 0.9 if number % 20 < 6 else 0.5
    forwards, backwards = (
        summarise(triples(ordered)).aspects[0].quotes[PRAISE].ranked() for ordered in (rows, rows[::-1])
    )
    assert forwards == backwards
    assert len({quote.before for quote, _ in forwards} & {f"Day {n}: a fine " for n in range(6)}) == 4


def test_a_change_is_named_only_when_chance_hardly_explains_it(saved, output):
    rows = [
        review(f"The [{'-' if number < complaints else '+'}{term}].", date=day)
        for term, by_day in {"fan": (4, 30), "lid": (10, 15)}.items()
        for day, complaints in zip(("2025-01-15", "2025-12-15"), by_day, strict=True)
        for number in range(40)
    ]
    (change,) = findings.changes(write_report(saved(rows), output, date="date"))
    assert (change.aspect.name, change.before, change.after) == ("fan", 0.1, 0.75)
    assert "rose from 10% to <b>75%</b>" in output.read_text()


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


def test_the_page_reads_offline_without_scripts(browser, saved, output):
    write_report(saved(ROWS), output, by="product", date="date")
    page = browser.new_page(java_script_enabled=False, offline=True)
    requests = requests_of(page)
    page.goto(output.as_uri())
    assert page.locator(".aspect .label").all_text_contents() == ["screen", "battery", "lid"]
    assert page.locator(".aspect summary").first.inner_text().split()[1:] == [
        *("5", "mentions", "80%", "praise", "20%", "complaints")
    ]
    quote = page.locator("#aspect-2 blockquote > span", has_text="A sharp screen, but the battery died.")
    assert not quote.is_visible()
    page.locator(".top.complaint a").first.click()
    assert quote.inner_text() == "A sharp screen, but the battery died."
    assert quote.locator("mark").inner_text() == "battery"
    assert requests == [output.as_uri()]


@pytest.mark.parametrize("width", [320, 1280])
def test_markup_stays_text_and_nothing_overflows(browser, saved, output, width):
    hostile = review(f"{MARKUP} [-{MARKUP}] {'w' * 300}", date="2025-01-15", **{MARKUP: MARKUP + "W" * 200})
    rows = [hostile, review("A [+fan].", date="2025-01-30"), review("A [+fan].", date=MARKUP)]
    write_report(saved(rows), output, by=MARKUP, date="date", title=MARKUP)
    assert not re.search("<script|<img", output.read_text())
    page = browser.new_page(viewport={"width": width, "height": 800})
    complaints = []
    page.on("console", lambda message: complaints.append(message.text))  # a blocked style is one
    page.goto(output.as_uri())
    page.evaluate("document.querySelectorAll('details').forEach(details => details.open = true)")
    assert page.title() == page.locator("#aspect-2 mark").inner_text() == MARKUP
    assert page.evaluate("document.documentElement.scrollWidth") <= width
    assert complaints == []
