"""Writing results, and reading them back."""

import csv
import datetime
import decimal
import errno
import json
import re
import zipfile

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from msa_fmf.extraction import extract_file
from msa_fmf.tables import excel, read_results, read_table, whole_file

SUFFIXES = [".jsonl", ".parquet", ".csv", ".tsv", ".xlsx"]
FORMULAS = [
    "=fan+1",
    "+fan",
    "-fan",
    "@fan",
    "\t=fan",
    " =fan",
    "'=fan",
    "{=fan}",
    "<r>fan</r>",
    "http://fan",
]


def fans(text):
    """Stands in for a model: each "fan" is a term, with the sign that may come before it."""
    return [
        {
            "term": m[0],
            "start": m.start(),
            "end": m.end(),
            "score": 0.5,
            "polarity": "negative",
            "polarity_score": 0.75,
        }
        for m in re.finditer("=?fan", text)
    ]


@pytest.fixture
def convert(tmp_path):
    def convert(rows, suffix, text_column=None):
        source, output = tmp_path / "reviews.jsonl", tmp_path / f"results{suffix}"
        source.write_text("".join(json.dumps(row) + "\n" for row in rows))
        extract_file(lambda texts: map(fans, texts), source, output, text_column)
        return output

    return convert


def csv_rows(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.reader(file))


def test_csv_has_a_row_for_each_aspect_and_for_a_review_without_any(convert):
    assert csv_rows(convert([{"id": "007", "text": "fan, fan"}, {"id": "-8", "text": "Fine."}], ".csv")) == [
        ["id", "text", "term", "start", "end", "score", "polarity", "polarity_score"],
        ["007", "fan, fan", "fan", "0", "3", "0.5", "negative", "0.75"],
        ["007", "fan, fan", "fan", "5", "8", "0.5", "negative", "0.75"],
        ["-8", "Fine.", "", "", "", "", "", ""],
    ]


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_awkward_results_come_back_as_they_went(convert, suffix):
    texts = [
        *FORMULAS,
        "fan fan",
        "fan fan",
        "No.",
        "No.",
        "a\r\nfan\x00\x1b _x0041_ 😀 fan ",
        "_x005F_x0041_ fan",
    ]
    rows = [{"=id": "007", "said": text, "text": "Some other long text."} for text in texts]
    assert list(read_results(convert(rows, suffix, "said"))) == [
        (row, row["said"], fans(row["said"])) for row in rows
    ]


@pytest.mark.parametrize("suffix", SUFFIXES)
@settings(max_examples=15, derandomize=True, deadline=None, suppress_health_check=list(HealthCheck))
@given(
    st.lists(
        st.lists(st.sampled_from([*"=-'\" ,;\t\r\n\\é<&1", "fan", "_x000D_"]), min_size=1).map("".join),
        min_size=1,
    )
)
def test_any_texts_come_back(convert, suffix, texts):
    results = read_results(convert([{"id": "a", "text": text} for text in texts], suffix))
    assert [result[1:] for result in results] == [(text, fans(text)) for text in texts]


def test_no_cell_is_a_formula(convert):
    rows = [{"=id": text, "text": text} for text in FORMULAS]
    cells = [cell for row in csv_rows(convert(rows, ".csv")) for cell in row]
    assert "'=fan+1" in cells
    assert not [cell for cell in cells if cell.strip().startswith(tuple("=+-@"))]
    sheet = zipfile.ZipFile(convert(rows, ".xlsx")).read("xl/worksheets/sheet1.xml").decode()
    assert "<t>=fan+1</t>" in sheet
    assert not re.search("<f[ >]|<hyperlink|<r>", sheet)


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_results_replace_no_column(convert, suffix):
    row = {"text": "fan", "Score": "5", "aspects": "mine", "predicted_term": "also mine"}
    output = convert([row], suffix)
    added = read_table(output).columns[len(row) :]
    assert added in (
        ["predicted_aspects"],
        ["predicted_predicted_term", "start", "end", "predicted_score", "polarity", "polarity_score"],
    )
    assert list(read_results(output)) == [(row, "fan", fans("fan"))]


def test_a_late_key_is_neither_dropped_nor_replaced(convert):
    rows = [{"text": "Fine."}] * 1500 + [{"text": "fan", "aspects": 7}]
    assert list(read_results(convert(rows, ".csv")))[-1][0] == {"text": "fan", "aspects": "7"}
    assert list(read_results(convert(rows, ".parquet")))[-1][0] == rows[-1]
    with pytest.raises(ValueError, match="line 1501: results would replace its 'aspects'"):
        convert(rows, ".jsonl")


def test_parquet_gives_a_column_a_type_that_fits_every_row(convert):
    first = {"text": "a", "number": 1, "mixed": 1, "long": 1, "tags": [], "empty": {}, "wide": 2**60 + 1}
    last = {"text": "b", "number": 1.5, "mixed": "x", "long": 10**30, "tags": ["y"], "empty": {}, "wide": 0.5}
    columns = pq.read_table(convert([first] * 1500 + [last], ".parquet")).take([0, 1500]).to_pydict()
    assert columns == {
        "text": ["a", "b"],
        "number": [1.0, 1.5],
        "mixed": ["1", "x"],
        "long": ["1", str(10**30)],
        "tags": [[], ["y"]],
        "empty": ["{}", "{}"],
        "wide": [str(2**60 + 1), "0.5"],
        "aspects": [[], []],
    }


def test_typed_columns_come_through(tmp_path):
    moment = datetime.datetime(2026, 3, 4, 5, 6, tzinfo=datetime.UTC)
    row = {"text": "a", "id": 2**60 + 1, "day": moment.date(), "at": moment, "price": decimal.Decimal("1.10")}
    table = pa.Table.from_pylist([row]).append_column("small", pa.array([1], pa.int8()))
    pq.write_table(table, tmp_path / "a.parquet")
    for suffix in SUFFIXES:
        extract_file(lambda texts: map(fans, texts), tmp_path / "a.parquet", tmp_path / f"b{suffix}")
    assert pq.read_table(tmp_path / "b.parquet").drop_columns("aspects") == table
    as_text = {**row, "at": "2026-03-04T05:06:00+00:00", "price": "1.10", "small": 1}
    assert next(read_results(tmp_path / "b.jsonl"))[0] == {**as_text, "day": "2026-03-04"}
    assert next(read_results(tmp_path / "b.xlsx"))[0] == {**as_text, "id": str(2**60 + 1)}


def test_json_keeps_long_integers_and_half_an_emoji(convert):
    row = {"id": 10**30, "text": "\ud83d fan"}
    assert json.loads(convert([row], ".jsonl").read_text()) == {**row, "aspects": fans(row["text"])}


@pytest.mark.parametrize("suffix", SUFFIXES[1:])
def test_other_formats_say_that_they_cannot_hold_half_an_emoji(convert, suffix, caplog):
    [(_, text, aspects)] = read_results(convert([{"text": "\ud83d fan"}], suffix))
    assert (text, aspects) == ("\ufffd fan", fans(text))
    assert "line 1: half of an emoji" in caplog.text


def test_excel_refuses_what_it_would_cut(convert, monkeypatch, tmp_path):
    assert len(next(read_results(convert([{"text": "a" * 32_767}], ".xlsx")))[1]) == 32_767
    before = (tmp_path / "results.xlsx").read_bytes()
    with pytest.raises(ValueError, match=r"line 2: a text has 32,768 characters.* Write \.csv"):
        convert([{"text": "a"}, {"text": "😀" * 16_384}], ".xlsx")
    monkeypatch.setattr(excel, "MAX_ROWS", 3)
    with pytest.raises(ValueError, match="line 2: the results pass Excel's 3 rows"):
        convert([{"text": "fan fan"}, {"text": "fan"}], ".xlsx")
    assert (tmp_path / "results.xlsx").read_bytes() == before
    assert len(list(tmp_path.iterdir())) == 2


def test_corrections_made_in_a_spreadsheet(tmp_path):
    (tmp_path / "a.csv").write_text(
        "Text;Term;Start;End;Score;Polarity\n"
        "A fan, a lid.;lid;9;12;0,5;Negative \n"
        "A fan, a lid.;;7;8;0,5;neutral\n"
        "A fan, a lid.;fan;;;;\n"
    )
    [(_, _, aspects)] = read_results(tmp_path / "a.csv")
    assert aspects == [
        {"term": "lid", "start": 9, "end": 12, "score": 0.5, "polarity": "negative"},
        {"term": "fan", "start": 2, "end": 5},
    ]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("text,term,start,end\nA fan.,fan,1,4", "line 2: the term is 'fan', but the text at 1:4 is ' fa'"),
        ("text,term,start,end\nA fan.,fan,2,40", "line 2: the span 2:40 is outside its text"),
        ("text,term,start,end\nfan fan,fan,,", "line 2: the term 'fan' occurs 2 times"),
        ("text,term,start,end\nfan,fan,0,x", "line 2: end is 'x', which is not a whole number"),
        ("id,text\n1,A fan.", "holds no results"),
    ],
)
def test_bad_results_are_named(tmp_path, content, message):
    (tmp_path / "a.csv").write_text(content)
    with pytest.raises(ValueError, match=message):
        list(read_results(tmp_path / "a.csv"))


def test_a_full_disk_leaves_the_old_file(tmp_path):
    (old := tmp_path / "a.csv").write_text("old")
    with pytest.raises(OSError, match=r"No space left on device: '.*a\.csv'"), whole_file(old) as partial:
        partial.write_text("half")
        raise OSError(errno.ENOSPC, "")
    assert old.read_text() == "old"
    assert list(tmp_path.iterdir()) == [old]


def test_a_replaced_file_keeps_its_links_and_stays_private(tmp_path):
    (old := tmp_path / "a.csv").touch(0o600)
    (link := tmp_path / "link.csv").symlink_to(old)
    with whole_file(link) as partial:
        partial.write_text("new")
    assert (link.is_symlink(), old.read_text(), old.stat().st_mode & 0o777) == (True, "new", 0o600)
