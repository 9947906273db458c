"""Scores a model on a labelled file or a benchmark corpus."""

import argparse
import json
from typing import Any

MEASURES = {
    "precision": "Precision",
    "recall": "Recall",
    "f1": "F1, exact spans",
    "seqeval_f1": "F1, seqeval",
    "polarity_f1": "F1, term and polarity both right",
    "polarity_accuracy": "Accuracy of polarity on the gold terms",
    "higher_half_precision": "Precision of the higher-scoring half",
    "lower_half_precision": "Precision of the lower-scoring half",
    "score_ece": "Calibration error of score",
    "polarity_ece": "Calibration error of polarity_score",
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "source",
        metavar="FILE|CORPUS",
        help="a labelled file, or a corpus such as 14l or 14l:train (default: its test or validation split)",
    )
    parser.add_argument("--model", help="a checkpoint's folder or Hub repository (default: the bundled one)")
    parser.add_argument("--text-column", help="the column that holds the text, where a file leaves doubt")
    parser.add_argument("--device", help="such as cpu or cuda (default: a GPU if there is one)")
    parser.add_argument("--min-score", type=float, default=0.0, help="leave out the terms that score less")
    parser.add_argument(
        "--json", action="store_true", help="print one JSON object, with measures from 0 to 1"
    )


def run(arguments: argparse.Namespace) -> None:
    from .. import load
    from ..labelled import read_labelled

    # Read first, so that a fault in the file shows without the wait for torch.
    rows = read_labelled(arguments.source, _held_out_split(arguments.source), arguments.text_column)
    extract = load(arguments.model, device=arguments.device, min_score=arguments.min_score)

    from ..evaluation import evaluate_pipeline

    results = evaluate_pipeline(extract, rows)
    print(json.dumps(results) if arguments.json else _table(results))


def _held_out_split(source: str) -> str:
    from ..dataset_scripts import CORPORA

    corpus = CORPORA.get(source.lower())
    if corpus is None or "test" in corpus.files:
        return "test"
    return "validation" if "validation" in corpus.files else "train"  # OATS is not split


def _table(results: dict[str, Any]) -> str:
    cells = {title: f"{results[name]:.1%}" for name, title in MEASURES.items() if name in results}
    cells |= {name.capitalize(): f"{count:,}" for name, count in results["counts"].items()}
    width = max(map(len, cells))
    return "\n".join(f"{title:<{width}}  {value:>7}" for title, value in cells.items())
