"""The measures, against values worked out on paper, and `msa-fmf evaluate`."""

import json
from dataclasses import replace
from types import SimpleNamespace

import pytest
import tiny

from msa_fmf.cli import main
from msa_fmf.dataset_scripts import CORPORA
from msa_fmf.dataset_scripts.downloads import CorpusFile
from msa_fmf.evaluation import evaluate_pipeline
from msa_fmf.metrics import ExactSpanF1
from msa_fmf.scoring import calibration_error, precision_of_halves, span_scores
from msa_fmf.training.tokenizers import piece_roles
from msa_fmf.words_msa_fmf import WordSplitter


def gold(start, end, polarity=None):
    return {"start": start, "end": end, "polarity": polarity}


def found(start, end, polarity="positive", score=0.9):
    return {**gold(start, end, polarity), "term": "", "score": score, "polarity_score": 0.8}


class FixedPipeline:
    """Finds what it is told to, and calls every given span positive."""

    def __init__(self, predicted, polarity=True):
        tokenizer = tiny.bilstm_tokenizer()
        self.preprocess = WordSplitter(tokenizer, piece_roles(tokenizer), 64).split
        self.model = SimpleNamespace(config=SimpleNamespace(polarity=polarity))
        self.predicted = predicted

    def __call__(self, texts, spans=None):
        if spans is None:
            return self.predicted
        return [[found(span["start"], span["end"]) for span in given] for given in spans]


def test_spans_are_sets_within_their_own_text():
    predicted = [[gold(0, 3), gold(0, 3), gold(4, 9)], [gold(5, 8)]]
    labelled = [[gold(0, 3), gold(4, 8), gold(5, 8)], [gold(0, 3)]]
    assert span_scores(predicted, labelled) == {"precision": 1 / 3, "recall": 1 / 4, "f1": 2 / 7}


def test_the_metric_takes_whole_aspects_text_by_text(tmp_path):
    metric = ExactSpanF1(cache_dir=str(tmp_path))
    metric.add(prediction=[found(0, 3)], reference=[gold(0, 3)])
    metric.add(prediction=[], reference=[gold(0, 3)])
    assert metric.compute() == {"precision": 1, "recall": 1 / 2, "f1": 2 / 3}


def test_no_spans_score_zero():
    assert span_scores([[]], [[]]) == {"precision": 0, "recall": 0, "f1": 0}


def test_lists_of_different_lengths_are_refused():
    with pytest.raises(ValueError, match="predictions for 1 texts and labels for 2"):
        span_scores([[]], [[], []])


def test_calibration_error_cancels_within_a_bin_only():
    # The top bin is 1.92 - 1 too sure, and the third is 1 - 0.25 too shy.
    assert calibration_error([1.0, 0.92, 0.25], [True, False, True]) == pytest.approx((0.92 + 0.75) / 3)


def test_a_tie_does_not_favour_the_higher_half():
    assert precision_of_halves([0.1, 0.9, 0.8, 0.2], [False, True, True, True]) == (1, 0.5)
    assert precision_of_halves([0.5] * 4, [False, True, False, True]) == (0.5, 0.5)


def test_spans_that_tags_cannot_express_are_counted_and_count_against_us():
    rows = [
        {"text": "Loud fans.", "aspects": [gold(5, 8)]},
        {"text": "", "aspects": []},
        {"text": "Good battery life.", "aspects": [gold(5, 17), gold(13, 17)]},
    ]
    results = evaluate_pipeline(FixedPipeline([[found(5, 9)], [], [found(5, 17)]]), rows)
    assert (results["precision"], results["recall"], results["f1"]) == (1 / 2, 1 / 3, 2 / 5)
    assert results["seqeval_f1"] == 1
    assert results["score_ece"] == pytest.approx(0.4)
    assert list(results["counts"].values()) == [3, 3, 2, 1, 1]
    assert "polarity_f1" not in results


def test_seqeval_keeps_adjacent_terms_apart():
    rows = [{"text": "keys screen fan", "aspects": [gold(0, 4), gold(5, 11), gold(12, 15)]}]
    results = evaluate_pipeline(FixedPipeline([[found(0, 11), found(12, 15)]]), rows)
    assert results["seqeval_f1"] == pytest.approx(2 / 5)


def test_polarity_leaves_out_conflict_and_ignores_the_unlabelled():
    labels = [gold(0, 1, "positive"), gold(2, 3, "negative"), gold(4, 5, "conflict"), gold(6, 7)]
    rows = [{"text": "a b c d", "aspects": labels}]
    predicted = [[found(aspect["start"], aspect["end"]) for aspect in labels]]
    results = evaluate_pipeline(FixedPipeline(predicted), rows)
    assert (results["f1"], results["polarity_f1"], results["polarity_accuracy"]) == (1, 2 / 5, 1 / 2)
    assert results["polarity_ece"] == pytest.approx(0.3)
    assert "polarity_f1" not in evaluate_pipeline(FixedPipeline(predicted, polarity=False), rows)


@pytest.fixture
def evaluate(tiny_bilstm, capsys):
    def evaluate(source, *flags):
        capsys.readouterr()
        status = main(["evaluate", str(source), "--model", str(tiny_bilstm), "--device", "cpu", *flags])
        return status, *capsys.readouterr()

    return evaluate


def test_the_command_scores_a_file(evaluate, tmp_path):
    path = tmp_path / "labels.jsonl"
    missed = {"text": "?", "aspects": [gold(0, 1, "neutral")]}
    path.write_text("\n".join(map(json.dumps, [*tiny.ROWS[:3], missed])))
    status, output, errors = evaluate(path, "--json")
    results = json.loads(output)
    assert (status, errors, results["precision"], results["recall"]) == (0, "", 1, 0.75)
    assert ["Recall", "75.0%"] in [line.split() for line in evaluate(path)[1].splitlines()]


def test_min_score_reaches_the_pipeline(evaluate, tmp_path):
    path = tmp_path / "labels.jsonl"
    path.write_text(json.dumps(tiny.ROWS[0]))
    status, _, errors = evaluate(path, "--min-score", "2")
    assert status == 1
    assert "min_score must be from 0 to 1" in errors


@pytest.mark.parametrize(
    ("splits", "source", "texts"), [(3, "toy", 3), (2, "toy", 2), (1, "toy", 1), (3, "toy:train", 1)]
)
def test_a_corpus_is_scored_on_its_held_out_split(evaluate, tmp_path, monkeypatch, splits, source, texts):
    files = {}
    for size, split in enumerate(["train", "validation", "test"][:splits], 1):
        (tmp_path / split).write_text(f"<all>{'<sentence><text>Hi</text></sentence>' * size}</all>")
        files[split] = CorpusFile(split, url="", sha256="")
    monkeypatch.setenv("MSA_FMF_DATA", str(tmp_path))
    monkeypatch.setitem(CORPORA, "toy", replace(CORPORA["14l"], files=files))
    assert json.loads(evaluate(source, "--json")[1])["counts"]["texts"] == texts
