"""Reading files as people save them."""

import datetime
import io
import json

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import xlsxwriter

from msa_fmf.tables import read_table, read_texts, sources
from msa_fmf.texts_msa_fmf import MAX_TEXT_LENGTH, find_text_column

ROWS = [
    {"id": "007", "review": "Good café, slow staff; “nice” view."},
    {"id": "008", "review": ""},
    {"id": "009", "review": 'The 13" lid\nis weak.'},
]
CLEAN = 'id,review\n007,"Good café, slow staff; “nice” view."\n008,\n009,"The 13"" lid\nis weak."\n'
PROSE = ["The fan is loud at night.", "I like the keys a lot.", "It broke after a week."]


def separated_by(separator):
    return "\n".join(line.replace(",", separator, 1) for line in CLEAN.split("\n"))


@pytest.fixture
def save(tmp_path):
    def save(content, name="reviews.csv"):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return tmp_path / name

    return save


@pytest.fixture
def workbook(tmp_path):
    def workbook(**sheets):
        with xlsxwriter.Workbook(tmp_path / "reviews.xlsx", {"default_date_format": "yyyy-mm-dd"}) as book:
            for name, rows in sheets.items():
                sheet = book.add_worksheet(name)
                for number, row in enumerate(rows):
                    sheet.write_row(number, 0, row)
        return tmp_path / "reviews.xlsx"

    return workbook


@pytest.fixture
def pipe(monkeypatch):
    return lambda content: monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(content)))


SAVED_AS = {
    "clean": CLEAN,
    "semicolons": separated_by(";"),
    "tabs": separated_by("\t"),
    "bars": separated_by("|"),
    "spaces after commas": separated_by(", "),
    "separator hint": "sep=;\n" + separated_by(";"),
    "byte-order mark": CLEAN.encode("utf-8-sig"),
    "UTF-16": separated_by("\t").encode("utf-16"),
    "Windows-1252": CLEAN.encode("cp1252"),
    "CRLF": CLEAN.replace("\n", "\r\n").replace("lid\r", "lid"),
    "empty rows": CLEAN.replace("008", "\n,\n  \n008") + ",\n\n",
    "title": "Reviews\n\n" + CLEAN,
    "padded title": "Reviews of March,\n,\n" + CLEAN,
    "spaced header": CLEAN.replace("id,review", "id ,review "),
    "separator ends each line": CLEAN.replace("\n", ",\n").replace("lid,", "lid"),
}


@pytest.mark.parametrize("name", ["reviews.csv", "reviews.txt", "-"])
@pytest.mark.parametrize("way", SAVED_AS)
def test_a_table_reads_the_same_however_it_was_saved(save, pipe, way, name):
    path = save(SAVED_AS[way], name)
    pipe(path.read_bytes())
    table = read_table("-" if name == "-" else path)
    assert list(table) == list(table) == ROWS
    assert table.text_column() == "review"


@pytest.mark.parametrize(
    ("content", "rows"),
    [
        (",review\n0,Fine.\n", [{"column_1": "0", "review": "Fine."}]),
        (",kind,review\n0,comment,Fine.\n", [{"column_1": "0", "kind": "comment", "review": "Fine."}]),
        ("a,a,a_2,text\n1,2,3,Fine.\n", [{"a": "1", "a_3": "2", "a_2": "3", "text": "Fine."}]),
        ("Exported,today\nid,shop,text\n1,a,Fine.\n", [{"id": "1", "shop": "a", "text": "Fine."}]),
        (
            'review\nGood, cheap.\n""\n\nBad.\n',
            [{"review": "Good, cheap."}, {"review": ""}, {"review": "Bad."}],
        ),
        ('id\ttext\n1\t"Great" food\n', [{"id": "1", "text": '"Great" food'}]),
        ("id,review\n", []),
        ("", []),
    ],
)
def test_awkward_tables(save, content, rows):
    assert list(read_table(save(content))) == rows


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", "id,text\n1,Fine.\n2,Good, cheap.\n3,Bad.\n", r"a.csv, line 3: ' cheap.' is in column 3"),
        ("a.csv", "id,text\n1,Fine.\n2,Good\nand cheap\n", r"a.csv, line 4: the row ends after 1 of its 2"),
        ("a.csv", 'id,text\n1,Fine.\n2,"Good\n3,Bad.\n', r"a.csv, line 3: a quote is never closed"),
        ("a.csv", "".join(f"{n},{text}\n" for n, text in enumerate(PROSE)), "first row looks like a review"),
        ("a.csv", "id,stars\n1,5\n", "a.csv: cannot tell .* The columns are 'id', 'stars'"),
        ("a.jsonl", '{"text": "a"}\n\n{"text": \n', "a.jsonl, line 3: not JSON Lines"),
        ("a.jsonl", '{"text": "a"}\n"b"\n', "a.jsonl, line 2: expected an object"),
        ("a.jsonl", '{"text": "a"}\n{"text": ["b"]}\n', "a.jsonl, line 2, column 'text': expected a text"),
        ("a.jsonl", '{"text": "Fine."}\n' * 300 + '{"Text": "b"}\n', "line 301: the row has 'Text' where"),
        ("a.txt", "é\n".encode() * 50_000 + b"caf\xe9\n", "a.txt, line 50001: the byte 0xe9 is not utf-8"),
        ("a.xlsx", "not a workbook", "a.xlsx: cannot be read as a spreadsheet"),
        ("a.parquet", "not Parquet", "a.parquet: cannot be read as Parquet"),
        ("a.csv.gz", b"\x1f\x8b\x08", "cannot read this compressed file"),
    ],
    ids=lambda value: repr(value)[:30],
)
def test_an_error_names_the_file_the_row_and_the_cause(save, name, content, message):
    with pytest.raises(ValueError, match=message):
        list(read_texts(save(content, name)))


@pytest.mark.parametrize(("name", "layout"), [("a.txt", "{}"), ("a.csv", "id,text\n1,{}")])
def test_the_limit_on_a_text(save, name, layout):
    assert list(map(len, read_texts(save(layout.format("a" * MAX_TEXT_LENGTH), name)))) == [MAX_TEXT_LENGTH]
    with pytest.raises(ValueError, match=r"line [12].* 5,000,000"):
        list(read_texts(save(layout.format("a" * (MAX_TEXT_LENGTH + 9)), name)))


def test_a_line_past_the_limit_is_not_read_whole(save, monkeypatch):
    monkeypatch.setattr(sources, "MAX_LINE_LENGTH", 100)
    with pytest.raises(ValueError, match="line 2: a line must be shorter than 100"):
        list(read_texts(save('{"text": "a"}\n' + "b" * 500, "a.jsonl")))


@pytest.mark.parametrize(
    "lines",
    [
        ["Good, cheap.", "Bad, dear.", "Fine, plain."],
        ["Review, after a week", "It works.", "", "So far; so good\tyes\u2028no"],
        ['"Great," he said.', "{sic} it works", "text"],
        ["text", "More text."],
    ],
)
def test_prose_is_not_taken_for_a_table(save, lines):
    assert list(read_texts(save("\r\n".join(lines) + "\n\n\n", "reviews.txt"))) == lines


def test_json_lines_keep_their_values(save):
    table = read_table(save('{"id": 123456789012345678901234567890, "text": "a\\ud83d", "x": NaN}', "a"))
    assert list(table) == [{"id": 123456789012345678901234567890, "text": "a\ud83d", "x": None}]


def test_a_json_array(save):
    assert list(read_table(save(json.dumps(ROWS, indent=1), "a.json"))) == ROWS


def test_a_long_pipe_is_read_as_it_is_needed(monkeypatch):
    stream = io.BytesIO("Très bon.\n".encode() * 300_000)
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(stream))
    texts = read_texts("-")
    assert next(texts) == "Très bon."
    assert stream.tell() < len(stream.getvalue()) / 2
    assert list(texts) == ["Très bon."] * 299_999


def test_parquet_from_a_file_and_from_a_pipe(tmp_path, pipe):
    pq.write_table(pa.Table.from_pylist(ROWS), tmp_path / "a.parquet")
    pipe((tmp_path / "a.parquet").read_bytes())
    assert list(read_table(tmp_path / "a.parquet")) == list(read_table("-")) == ROWS


def test_a_spreadsheet_with_notes_a_title_and_margins(workbook):
    day = datetime.date(2026, 3, 4)
    rows = [
        [],
        ["", "March"],
        [],
        ["", "ID", "Day", "Comment"],
        ["", "007", day, "Fine."],
        [],
        ["", 8, "", 10],
    ]
    table = read_table(workbook(Notes=[["Exported today"]], Data=rows))
    assert list(table.reviews(table.text_column())) == [
        (5, {"ID": "007", "Day": day, "Comment": "Fine."}, "Fine."),
        (7, {"ID": 8, "Day": None, "Comment": "10"}, "10"),
    ]


def test_no_sheet_of_reviews_is_dropped_silently(workbook):
    path = workbook(May=[["text"], ["Good."]], June=[["text"], ["Bad."]])
    with pytest.raises(ValueError, match=r"which of the sheets \['May', 'June'\]"):
        read_table(path)
    assert list(read_table(path, sheet="june")) == [{"text": "Bad."}]


def test_a_stray_note_is_not_taken_for_the_header(workbook):
    rows = [["Answer"], *[[text] for text in PROSE * 3], ["It is fine.", "check this"]]
    assert len(list(read_table(workbook(Data=rows)))) == 10


@pytest.mark.parametrize(
    ("sample", "wanted", "column"),
    [
        ({"id": [1], "REVIEW": ["Fine"]}, None, "REVIEW"),
        ({"review_id": ["a1"], "reviewText": ["Fine"], "title": PROSE}, None, "reviewText"),
        ({"Review": [5, 4, 3], "text": PROSE}, None, "text"),
        ({"Review": ["5 stars"] * 9, "Why?": PROSE * 3}, None, "Why?"),
        ({"comment": ["ok", "seen", "done"], "review": PROSE}, None, "review"),
        ({"name": ["Ann Lee Ray"] * 3, "day": ["4 May 2026"] * 3, "said": PROSE}, None, "said"),
        ({"item": ["Kettle with a long cord"] * 3, "said": PROSE}, None, "said"),
        ({"编号": ["1"], "评论": ["电池很耐用，屏幕也好。"]}, None, "评论"),
        ({"id": [1], "text": [None]}, None, "text"),
        ({"id": range(9), "text": ["Good"] * 9}, None, "text"),
        ({0: [1, 2, 3], 1: PROSE}, None, 1),
        ({"Pros": PROSE, "text": PROSE}, "pros", "Pros"),
    ],
)
def test_the_text_column_is_found_when_it_is_plain(sample, wanted, column):
    assert find_text_column(sample, wanted) == column


@pytest.mark.parametrize(
    "sample",
    [{"pros": PROSE, "cons": PROSE}, {"review": PROSE, "comment": PROSE}, {"text": [""], "b": PROSE}],
)
def test_doubt_about_the_text_column_lists_the_columns(sample):
    with pytest.raises(ValueError, match=", ".join(map(repr, sample))):
        find_text_column(sample)
