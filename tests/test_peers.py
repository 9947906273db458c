"""The comparison with peers, on a stand-in library, so that no peer need be installed."""

import json
from dataclasses import replace

import pytest
import tiny

from benchmarks import measuring
from benchmarks.peers import __main__ as command
from benchmarks.peers import figures as peer_figures
from benchmarks.peers import running, timing
from benchmarks.peers.adapters import ours, stock, tags
from benchmarks.peers.figures import measure_peer
from benchmarks.peers.models import PEERS, Model
from benchmarks.peers.page import render_page
from benchmarks.peers.plot import plot
from msa_fmf import BUNDLED_CHECKPOINT
from msa_fmf.training.data import Data

# It finds the terms that it was trained on.
STAND_IN = """
import json, re

def train(rows, development, settings, folder):
    if settings.get("broken"):
        raise OSError(f"no encoder in {folder}")
    with open(settings["log"], "a") as log:
        print("trained", settings["bf16"], file=log)
    terms = [row["text"][a["start"] : a["end"]] for row in rows for a in row["aspects"]]
    (folder / "model").mkdir()
    (folder / "model" / "log_path").write_text(settings["log"])
    (folder / "model" / "terms.json").write_text(json.dumps(terms) + " " * 2_000_000)

def load(folder, dtype):
    with open((folder / "log_path").read_text(), "a") as log:
        print(dtype, file=log)
    pattern = re.compile("|".join(json.loads((folder / "terms.json").read_text())))
    def extract(texts, batch_size):
        return [[match.span() for match in pattern.finditer(text)] for text in texts]
    return extract
"""
TEXTS = [f"Review {number} of the fan." for number in range(16)]


def row(text, *terms):
    return {"text": text, "aspects": [{"start": (i := text.index(t)), "end": i + len(t)} for t in terms]}


DATA = Data(
    train={"own": [row("A loud fan.", "fan"), row("A stiff lid.", "lid")]},
    development={"own": [row("A weak hinge.", "hinge")]},
    test={
        "own": [row("The fan and the hinge rattle.", "fan", "hinge"), row("A solid lid cover.", "lid cover")]
    },
)


@pytest.fixture
def peer(tmp_path, monkeypatch):
    (tmp_path / "stand_in.py").write_text(STAND_IN)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("MSA_FMF_CACHE", str(tmp_path / "cache"))
    return Model("Stand-in", "stand_in", settings={"log": str(tmp_path / "log")}, batch_sizes=(1, 2))


def test_words_are_located_in_order_and_tagged_whole():
    text = "usb  usb-ports, fans"
    words = tags.locate(text, ["usb", "usb", "-", "ports", ",", "fans"])
    assert words == [(0, 3), (5, 8), (8, 9), (9, 14), (14, 15), (16, 20)]
    aspects = [{"start": 0, "end": 3}, {"start": 5, "end": 14}, {"start": 16, "end": 19}]
    assert tags.tags_of(words, aspects) == ["B-ASP", "B-ASP", "I-ASP", "I-ASP", "O", "B-ASP"]


def test_an_ordinal_counts_occurrences_inside_words():
    assert [tags.ordinal("fan, fancy fan", {"start": i, "end": i + 3}) for i in (0, 11)] == [0, 2]


@pytest.mark.parametrize("family", ["roberta", "bert"])
def test_the_stock_pipeline_gives_back_the_exact_spans_it_learned(family, base_encoders, tmp_path):
    training = {"learning_rate": 1e-2, "num_train_epochs": 1, "per_device_train_batch_size": len(tiny.ROWS)}
    settings = {"encoder": base_encoders[family], "training": training, "bf16": False}
    stock.train(tiny.ROWS * 80, tiny.ROWS, settings, tmp_path)
    found = stock.load(tmp_path / "model", "float32")([row["text"] for row in tiny.ROWS], 2)
    assert found == [[(a["start"], a["end"]) for a in row["aspects"]] for row in tiny.ROWS]


def test_a_peer_is_scored_on_exact_spans_in_a_process_of_its_own(peer):
    result = measure_peer(peer, DATA, TEXTS)
    # It finds "fan", "lid" and the end of "solid". Only the first is one of the three gold terms.
    assert (result["precision"], result["recall"], result["f1"]) == (33.3, 33.3, 33.3)
    assert result["megabytes"] == 2
    assert result["timed_texts"] == len(TEXTS) // 2
    assert 0 < result["peak_megabytes"] < 100  # this process, with torch, has far more


@pytest.mark.parametrize(("bf16", "dtypes"), [(False, {"float32"}), (True, {"float32", "bfloat16"})])
def test_bf16_is_used_only_on_a_cpu_that_has_it(peer, tmp_path, monkeypatch, bf16, dtypes):
    for module in (running, peer_figures):
        monkeypatch.setattr(module, "has_bf16", lambda: bf16)
    assert measure_peer(peer, DATA, TEXTS)["training"]["bf16"] is bf16
    trained, *loaded = (tmp_path / "log").read_text().splitlines()
    assert (trained, set(loaded)) == (f"trained {bf16}", dtypes)


def test_the_cheapest_precision_and_batch_size_are_chosen(monkeypatch):
    spent = []
    for clock in ("perf_counter", "process_time"):
        monkeypatch.setattr(timing, clock, lambda: sum(spent))
    by_dtype = {
        "float32": lambda texts, size: spent.append(10 + abs(size - 16)),
        "bfloat16": lambda texts, size: spent.append(1 + abs(size - 16)),
    }
    assert timing.fastest(by_dtype, (32, 16, 64), TEXTS) == {"dtype": "bfloat16", "batch_size": 16}


def test_our_models_are_reported_in_their_default_runtimes(tiny_encoder):
    dtype = "bfloat16" if running.has_bf16() else "float32"
    assert ours.runtime_of(tiny_encoder) == {"runtime": "torch", "dtype": dtype}
    assert ours.runtime_of(BUNDLED_CHECKPOINT) == {"runtime": "ONNX Runtime", "dtype": "float32"}


def test_our_encoder_is_measured_only_if_it_is_given(capsys):
    assert command.parse(["--train-only"]).only == ["bundled", *PEERS]
    assert "encoder" in command.parse(["--train-only", "--encoder", str(command.RECIPE)]).only
    with pytest.raises(SystemExit):
        command.parse(["--train-only", "--only", "encoder"])
    assert "needs --encoder" in capsys.readouterr().err


def test_a_peer_is_trained_again_only_if_it_changed_or_was_stopped(peer, tmp_path):
    folder = running.trained(peer, DATA)
    assert running.trained(replace(peer, notes=("Reworded.",)), DATA) == folder
    assert (tmp_path / "log").read_text().count("trained") == 1
    (folder / "training.json").unlink()
    running.trained(peer, DATA)
    running.trained(replace(peer, settings=peer.settings | {"epochs": 2}), DATA)
    running.trained(peer, replace(DATA, train={"own": DATA.train["own"][:1]}))
    assert (tmp_path / "log").read_text().count("trained") == 4


def test_a_failed_peer_gets_a_reason_and_no_figure(peer, tmp_path, monkeypatch):
    monkeypatch.setattr(measuring, "RESULTS", tmp_path)
    monkeypatch.setattr(command, "read_data", lambda *_: DATA)
    monkeypatch.setitem(PEERS, "minilm", peer)
    monkeypatch.setitem(PEERS, "pyabsa", replace(peer, settings={"broken": True}))
    (tmp_path / "reviews.txt").write_text("\n".join(TEXTS))
    for name in ("minilm", "pyabsa"):
        command.main(["reviews.txt", "--only", name])
    figures, page = json.loads((tmp_path / "peers.json").read_text()), (tmp_path / "peers.md").read_text()
    assert figures["models"]["pyabsa"] == {"failed": "`train` stopped with OSError: no encoder in …"}
    assert "PyABSA could not be made to run" in page
    assert "| PyABSA" not in page
    assert "| MiniLM-L6 | 33.3 |" in page
    assert "Not measured: MSA-FMF, bundled; MSA-FMF, encoder;" in page
    points = [line.get_xydata().tolist() for line in plot(figures).axes[0].lines]
    assert points == [[[figures["models"]["minilm"]["texts_a_second"], 33.3]]]


def test_the_committed_page_matches_the_committed_results():
    figures = json.loads((measuring.RESULTS / "peers.json").read_text("utf-8"))
    assert render_page(figures) == (measuring.RESULTS / "peers.md").read_text("utf-8")
    for name, peer in PEERS.items():
        assert figures["models"][name].get("settings", peer.settings) == peer.settings
