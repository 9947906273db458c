"""Results of `extract`, corrected and read back as labels."""

import json

import pytest

from msa_fmf.labelled import read_labelled
from msa_fmf.tables import prepare_output, read_table, write_results

ROWS = [
    {
        "text": "- Crème brûlée,\nrude staff",
        "aspects": [
            {"start": 0, "end": 7, "polarity": "positive"},
            {"start": 21, "end": 26, "polarity": "negative"},
        ],
    },
    {"text": "Never again.", "aspects": []},
    {"text": "", "aspects": []},
]
HEADER = "id,review,term,start,end,score,polarity,polarity_score\n"


@pytest.fixture
def read(tmp_path):
    def read(content, name="labels.csv", encoding="utf-8"):
        (tmp_path / name).write_bytes(content.encode(encoding))
        return read_labelled(tmp_path / name)

    return read


@pytest.mark.parametrize("suffix", [".jsonl", ".csv", ".tsv", ".xlsx", ".parquet"])
def test_every_format_of_results_reads_back(tmp_path, suffix):
    source, output = tmp_path / "reviews.jsonl", tmp_path / f"results{suffix}"
    source.write_text("\n".join(json.dumps({"Review": row["text"], "start": "May"}) for row in ROWS))
    found = [
        [
            {**aspect, "term": row["text"][aspect["start"] : aspect["end"]], "score": 0.5}
            for aspect in row["aspects"]
        ]
        for row in ROWS
    ]
    table = prepare_output(read_table(source), output)
    write_results(
        table, ((*numbered, each) for numbered, each in zip(table.numbered(), found, strict=True)), output
    )
    assert read_labelled(output) == ROWS


def test_a_sheet_that_was_sorted_corrected_and_saved_by_excel(read):
    content = (
        "ID;Review;Term;Start;End;Score;Polarity\r\n"
        "1;Nice café, rude staff;staff;16;21;0,9;Negative\r\n"
        "2;Never again.;;0;5;0,4;neutral\r\n"
        "\r\n"
        ";Nice café, rude staff;Café;;;;positive\r\n"
    )
    aspects = [
        {"start": 5, "end": 9, "polarity": "positive"},
        {"start": 16, "end": 21, "polarity": "negative"},
    ]
    assert read(content, encoding="cp1252") == [
        {"text": "Nice café, rude staff", "aspects": aspects},
        {"text": "Never again.", "aspects": []},
    ]


def test_terms_alone_are_enough(read):
    aspects = [{"start": 5, "end": 8, "polarity": None}]
    assert read("text,term\nLoud fan,fan\n") == [{"text": "Loud fan", "aspects": aspects}]


def test_json_lines_find_their_text_as_extract_does(read):
    record = {"id": "a1", "feedback": "The fan in this laptop is far too loud.", "Aspects": ["fan"]}
    assert read(json.dumps(record), "labels.jsonl")[0]["aspects"] == [
        {"start": 4, "end": 7, "polarity": None}
    ]


def test_gold_aspects_are_not_replaced_by_predictions(read):
    record = {"text": "Loud fan", "aspects": [], "predicted_aspects": [{"start": 0, "end": 4}]}
    assert read(json.dumps(record), "labels.jsonl") == [{"text": "Loud fan", "aspects": []}]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (HEADER + "1,Loud fan noise,fan noise,5,8,,,", ", line 2: the term is 'fan noise', but the text"),
        (HEADER + "1,Loud fan,fan,5,8,,negatve,", ", line 2: the polarity 'negatve'"),
        (HEADER + "1,Loud fan,fan,5,8,,,\n,,noise,,,,,", ", line 3: the term 'noise' has no text"),
        ("id,review\n1,Loud fan", ": it holds no labels, as there is no 'term'"),
        (HEADER, ": it holds no labelled texts"),
    ],
)
def test_a_bad_correction_names_file_row_and_cause(read, content, message):
    with pytest.raises(ValueError, match=rf"labels\.csv{message}"):
        read(content)
