"""Labelled JSON Lines, XML and CoNLL."""

import json

import pytest

from msa_fmf.dataset_scripts import load_labelled, read_labelled


def spans(row):
    return [(aspect["start"], aspect["end"], aspect["polarity"]) for aspect in row["aspects"]]


@pytest.fixture
def read(tmp_path):
    def read(name, content, encoding="utf-8", **options):
        (tmp_path / name).write_bytes(content.encode(encoding))
        return read_labelled(tmp_path / name, **options)

    return read


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_json_lines_as_people_save_them(read, encoding):
    content = (
        '{"id": "007", "Review": "  Crème brûlée!", '
        '"Aspects": [{"Term": "Crème brûlée", "Start": 2, "END": 14.0, "score": 1, "Polarity": "Positive"}]}'
        '\r\n\r\n{"Review": null, "Aspects": []}\r\n'
    )
    assert read("labels.JSONL", content, encoding) == [
        {"text": "  Crème brûlée!", "aspects": [{"start": 2, "end": 14, "polarity": "positive"}]},
        {"text": "", "aspects": []},
    ]


def test_the_text_column_can_be_named(read):
    line = '{"text": "A title", "Body": "Loud fan", "aspects": ["fan"]}'
    assert read("a.jsonl", line, text_column="body")[0]["text"] == "Loud fan"


def test_unicode_line_separators_stay_inside_their_text(read):
    assert spans(read("a.jsonl", '{"text": "a\u2028b\x85 fan", "aspects": ["fan"]}')[0]) == [(5, 8, None)]


@pytest.mark.parametrize(
    ("text", "term", "span"),
    [
        ("A fantastic fan.", "fan", (12, 15)),
        ("Battery life is fine.", " battery life", (0, 12)),
        ("这个iPhone的电池很好", "电池", (9, 11)),
        ("这个iPhone的电池很好", "iPhone", (2, 8)),
        ("I like C++ (a lot).", "C++", (7, 10)),
    ],
)
def test_a_term_that_occurs_once_needs_no_offsets(read, text, term, span):
    rows = read("a.jsonl", json.dumps({"text": text, "aspects": [{"term": term}]}))
    assert spans(rows[0]) == [(*span, None)]


@pytest.mark.parametrize(
    ("aspects", "cause"),
    [
        ([{"start": 4, "end": 99}], "the span 4:99 is outside its text"),
        ([{"start": -3, "end": 2}], "the span -3:2 is outside its text"),
        ([{"start": 3, "end": 4}], "the span 3:4 is blank"),
        ([{"start": 4}], "end is missing"),
        ([{"start": 4.5, "end": 7}], "start is 4.5, which is not a whole number"),
        ([{"start": True, "end": 7}], "start is True"),
        ([{"term": "fan", "start": 3, "end": 6}], "the term is 'fan', but the text at 3:6 is ' fa'"),
        ([{"term": "fan"}], "the term 'fan' occurs 2 times; give its start and end: 4:7 or 13:16"),
        ([{"term": "an"}], "the term 'an' is not among the words"),
        ([{"start": 4, "end": 7, "polarity": "good"}], "the polarity 'good' is none of"),
        ([{}], "an aspect needs a start and an end, or a term"),
        ([[4, 7]], "an aspect must be an object or a term"),
        ("fan", "'aspects' must be a list"),
    ],
)
def test_a_bad_aspect_names_file_line_and_cause(read, aspects, cause):
    lines = [{"text": "Fine.", "aspects": []}, {"text": "The fan, the fan!", "aspects": aspects}]
    with pytest.raises(ValueError, match=rf"a\.jsonl, line 3: {cause}"):
        read("a.jsonl", "\n\n".join(map(json.dumps, lines)))


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.jsonl", '{"text": "Hi",}', "line 1: not valid JSON"),
        ("a.json", '[{"text": "Hi"}]', "line 1: each line must be one JSON object"),
        ("a.jsonl", '{"text": "Hi"}', "line 1: there is no 'aspects'"),
        ("a.jsonl", '{"body": "Hi", "aspects": []}', r"line 1: there is no 'text' among \['body'"),
        ("a.jsonl", '{"text": 5, "aspects": []}', "line 1: 'text' must be a text"),
        ("a.jsonl", "\n", "it holds no labelled texts"),
        ("a.docx", "", "its extension names no labelled format"),
        ("a.conll", "The O\nfan B-PER\n", "line 2: the tag 'B-PER' is unknown"),
        ("a.conll", "The O\n\nfan\n", "line 3: 'fan' has no tag"),
        ("a.xml", "<sentences>\n<sentence>", "the XML is damaged.*line 2"),
        ("a.xml", "<sentences><sentence/></sentences>", "sentence 1: it has no <text>"),
        (
            "a.xml",
            '<sentence><text>Hi</text><aspectTerm term="fan" from="4" to="7"/></sentence>',
            "sentence 1: the span 4:7 is outside",
        ),
    ],
)
def test_a_bad_file_is_named(read, name, content, message):
    with pytest.raises(ValueError, match=rf"{name}[,:] {message}"):
        read(name, content)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "cp1252"])
def test_semeval_2014_keeps_its_spaces(read, encoding):
    content = f"""<?xml version="1.0" encoding="{encoding}"?>
    <sentences><sentence><text> Fan\u00a0&amp; café.</text><aspectTerms>
        <aspectTerm term="café" polarity="conflict" from="7" to="11"/><aspectTerm term="Fan" from="1" to="4"/>
    </aspectTerms></sentence></sentences>"""
    (row,) = read("a.xml", content, encoding)
    assert (row["text"], spans(row)) == (" Fan\u00a0& café.", [(1, 4, None), (7, 11, "conflict")])


def test_semeval_2016_collapses_repeats_and_drops_null(read):
    content = """<Reviews><sentence><text>Tasty, costly soup and bread.</text><Opinions>
        <Opinion target="soup" polarity="positive" from="14" to="18"/>
        <Opinion target="soup" polarity="negative" from="14" to="18"/>
        <Opinion target="bread" polarity="positive" from="23" to="28"/>
        <Opinion target="bread" polarity="positive" from="23" to="28"/>
        <Opinion target="NULL" polarity="positive" from="0" to="5"/>
        <Opinion category="FOOD#QUALITY" polarity="positive"/>
    </Opinions></sentence></Reviews>"""
    assert spans(read("a.xml.gold", content)[0]) == [(14, 18, "conflict"), (23, 28, "positive")]


@pytest.mark.parametrize(
    ("target", "start", "end", "expected"),
    [
        ("bed", 19, 21, [(19, 22, "positive")]),
        ("bed", 19, 22, [(19, 22, "positive")]),
        ("bed", 20, 22, [(19, 22, "positive")]),
        ("bar/spa", 7, 16, [(7, 16, "positive")]),
        ("T_NUL", 25, 29, []),
    ],
)
def test_oats_targets_are_placed_by_their_words(read, target, start, end, expected):
    label = f'<Opinion target="{target}" polarity="Positive" target_from="{start}" target_to="{end}"/>'
    (row,) = read("a.xml", f"<sentence><text>A bed, bar / spa , bed .</text>{label}</sentence>")
    assert spans(row) == expected


def test_conll(read):
    content = (
        "-DOCSTART- O\r\n\r\nGreat JJ O\r\nkeys NN B-ASP\r\nbattery NN B-ASP\r\nlife NN I-ASP\r\n\r\n\r\n"
        "fan\tI-NEG\nnoise\tI-NEG\n#\tO\n5\u00a0GB\tI"
    )
    first, second = read("a.conll", content, "utf-16")
    assert (first["text"], spans(first)) == ("Great keys battery life", [(6, 10, None), (11, 23, None)])
    assert (second["text"], spans(second)) == ("fan noise # 5\u00a0GB", [(0, 9, "negative"), (12, 16, None)])


def test_a_dataset_follows_its_file(tmp_path):
    path = tmp_path / "a.jsonl"
    for aspects in ([], [{"start": 5, "end": 8, "polarity": None}]):
        row = {"text": "Loud fan", "aspects": aspects}
        path.write_text(json.dumps(row))
        dataset = load_labelled(path)
        assert dataset.to_list() == [row]
        assert set(dataset.features["aspects"].feature) == {"start", "end", "polarity"}
