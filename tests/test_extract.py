"""`msa-fmf extract`, mostly with a stand-in for the model."""

import itertools
import json
import re
import signal
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest

import msa_fmf
from msa_fmf import cli
from msa_fmf.extraction import extract_file
from msa_fmf.languages import LanguageCheck
from msa_fmf.tables import read_results, read_texts

EXAMPLES = Path(__file__).parents[1] / "examples"
SPANISH = [
    "La comida estaba muy buena.",
    "El camarero fue bastante antipático.",
    "Volveremos el próximo año.",
]


class FanFinder:
    model = SimpleNamespace(config=SimpleNamespace(language="en"))

    def __call__(self, texts):
        for text in texts:
            spans = [match.span() for match in re.finditer("fan", text)]
            yield [
                {"term": "fan", "start": start, "end": end, "polarity": "negative"} for start, end in spans
            ]


@pytest.fixture
def loads(monkeypatch, tmp_path):
    """Runs the command in an empty folder with the stand-in, and records each time that it is loaded."""
    loads = []
    monkeypatch.setattr(
        "msa_fmf.cli.extract.load", lambda *_, **options: loads.append(options) or FanFinder()
    )
    monkeypatch.chdir(tmp_path)
    Path("a.csv").write_text("id,review\n007,The fan.\n008,\n")
    return loads


def test_piped_output_is_each_row_with_its_aspects(loads, capsys):
    assert cli.main(["extract", "a.csv"]) == 0
    output = capsys.readouterr()
    assert list(map(json.loads, output.out.splitlines())) == [
        {
            "id": "007",
            "review": "The fan.",
            "aspects": [{"term": "fan", "start": 4, "end": 7, "polarity": "negative"}],
        },
        {"id": "008", "review": "", "aspects": []},
    ]
    assert output.err == ""


@pytest.mark.parametrize(
    ("no_colour", "term"), [("", "\x1b[1;31m[fan: negative]\x1b[0m"), ("1", "[fan: negative]")]
)
def test_a_terminal_shows_terms_and_no_review_controls_it(loads, capsys, monkeypatch, no_colour, term):
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    monkeypatch.setenv("NO_COLOR", no_colour)
    monkeypatch.setenv("TERM", "xterm")
    cli.main(["extract", "--text", "\x1b[2J\x9b\u202eA\r\nfan\x07."])
    assert capsys.readouterr().out == f"\ufffd[2J\ufffd\ufffdA  {term}\ufffd.\n"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("missing.csv", "missing.csv: no such file"),
        (".", "a folder"),
        ("a.csv --text-column body", "no column is named 'body'. The columns are 'id', 'review'"),
        ("a.csv --sheet May", "not a spreadsheet"),
        ("a.csv --output b.docx", "must end in one of .jsonl"),
        ("a.csv --output missing/b.csv", "there is no folder"),
        ("a.csv --output a.csv", "is the input file"),
        ("a.csv --output soft.csv", "is the input file"),
        ("soft.csv --output hard.csv", "is the input file"),
        ("- --output a.csv", "is the input file"),
    ],
)
def test_mistakes_are_caught_before_the_model_loads(loads, capsys, monkeypatch, arguments, message):
    Path("soft.csv").symlink_to("a.csv")
    Path("hard.csv").hardlink_to("a.csv")
    with Path("a.csv").open() as stdin:
        monkeypatch.setattr(sys, "stdin", stdin)
        assert cli.main(["extract", *arguments.split()]) == 1
    assert message in capsys.readouterr().err
    assert loads == []


def test_results_are_not_appended_to_the_input(loads, monkeypatch):
    with Path("a.csv").open("a") as stdout, monkeypatch.context() as patch:
        patch.setattr(sys, "stdout", stdout)
        assert cli.main(["extract", "a.csv"]) == 1
    assert "aspects" not in Path("a.csv").read_text()


@pytest.mark.parametrize("suffix", [".jsonl", ".parquet", ".csv", ".xlsx"])
def test_a_late_bad_row_leaves_the_old_results(loads, capsys, suffix):
    Path("a.csv").write_text("id,review\n" + "1,The fan.\n" * 1100 + "2,Loud, hot\n")
    (old := Path(f"b{suffix}")).write_text("old")
    assert cli.main(["extract", "a.csv", "--output", str(old)]) == 1
    assert "a.csv, line 1102" in capsys.readouterr().err
    assert (old.read_text(), len(list(Path().iterdir()))) == ("old", 2)


def test_the_command_gives_what_python_gives(tmp_path, capsys):
    source, output = EXAMPLES / "reviews.csv", tmp_path / "results.xlsx"
    extract, texts = msa_fmf.load(), list(read_texts(source))
    scores = sorted(aspect["score"] for aspects in extract(texts) for aspect in aspects)
    middle = scores[len(scores) // 2]
    expected = extract(texts, min_score=middle)
    options = [
        "--model",
        msa_fmf.BUNDLED_CHECKPOINT,
        "--device",
        "cpu",
        "--min-score",
        middle,
        "--output",
        output,
    ]
    assert cli.main(["extract", str(source), *map(str, options)]) == 0
    assert [aspects for _, _, aspects in read_results(output)] == expected
    assert 0 < sum(map(len, expected)) < len(scores)
    assert f"(reviews: 60, aspects: {sum(map(len, expected))})" in capsys.readouterr().err


def start_command(*arguments, folder):
    """A real process, with a model that finds nothing and says when it has begun."""
    script = """if True:
        import signal, sys, time
        from msa_fmf.cli import extract, main
        def model(texts):
            for count, _ in enumerate(texts):
                if count == 2000 and "--output" in sys.argv:
                    print("begun", flush=True)
                    for _ in range(600):  # a signal that comes just before a sleep waits for its end
                        time.sleep(0.1)
                yield []
        signal.signal(signal.SIGINT, signal.default_int_handler)
        extract.load = lambda *_, **__: model
        status = main()
        assert not {"torch", "transformers"} & sys.modules.keys()
        sys.exit(status)
    """
    (folder / "a.txt").write_text("The fan is loud.\n" * 20_000)
    command = [sys.executable, "-c", script, "extract", "a.txt", *arguments]
    return subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)


def test_a_closed_pipe_is_quiet(tmp_path):
    with start_command(folder=tmp_path) as process:
        assert json.loads(process.stdout.readline())["text"] == "The fan is loud."
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == ("", 141)


@pytest.mark.parametrize(("stop", "status"), [(signal.SIGINT, 130), (signal.SIGKILL, -9)])
def test_a_stopped_run_is_quiet_and_leaves_the_old_results(tmp_path, stop, status):
    (tmp_path / "b.csv").write_text("old")
    with start_command("--output", "b.csv", folder=tmp_path) as process:
        assert process.stdout.readline() == "begun\n"
        process.send_signal(stop)
        assert (process.stderr.read(), process.wait()) == ("", status)
    assert (tmp_path / "b.csv").read_text() == "old"


def test_a_file_mostly_in_another_language_gets_a_notice(tmp_path, caplog):
    english = list(read_texts(EXAMPLES / "reviews.csv")) * 5
    (tmp_path / "a.txt").write_text("\n".join(english + SPANISH * 300), encoding="utf-8")
    summary = extract_file(FanFinder(), tmp_path / "a.txt", tmp_path / "b.csv")
    assert re.search(r"model's language \(en\); the commonest other is es.* `msa-fmf train`", summary.notice)
    assert summary.notice in caplog.text


@pytest.mark.parametrize(
    ("texts", "language"),
    [
        (["Good", "nice product", "ok", "Great pizza", "5/5", "👍"], "en"),
        (["The fan is loud.", "The keys are soft.", SPANISH[0]], "en"),
        (SPANISH, "es-MX"),
        (SPANISH, None),
    ],
)
def test_no_notice_without_good_reason(texts, language):
    check = LanguageCheck()
    for text in itertools.islice(itertools.cycle(texts), 60):
        check.add(text)
    assert check.notice(language) is None
