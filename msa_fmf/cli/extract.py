"""Finds the aspect terms in a file of reviews, and how each reviewer feels about them."""

import argparse
import os
import sys
from pathlib import Path
from typing import Any

from .. import BUNDLED_CHECKPOINT
from .. import load as load_pipeline


def add_arguments(parser: argparse.ArgumentParser) -> None:
    reviews = parser.add_mutually_exclusive_group(required=True)
    reviews.add_argument(
        "file",
        nargs="?",
        metavar="FILE",
        help="CSV, TSV, Excel, Parquet, JSON Lines, or text with a review on each line; - is standard input",
    )
    reviews.add_argument("--text", help="one review, in place of a file")
    parser.add_argument("--model", help="a checkpoint's folder or Hub repository (default: the bundled one)")
    parser.add_argument("--text-column", metavar="C", help="the column of reviews, where it is not plain")
    parser.add_argument("--sheet", help="the sheet of reviews, where a workbook has several")
    parser.add_argument("--device", help="such as cpu, cuda or cuda:1 (default: a CUDA GPU if there is one)")
    parser.add_argument(
        "--min-score",
        type=_score,
        default=0,
        metavar="S",
        help="leave out terms that score less, from 0 to 1",
    )
    parser.add_argument(
        "--output",
        metavar="OUT",
        help="a .jsonl, .parquet, .csv, .tsv or .xlsx file (default: JSON Lines when piped, and "
        "highlighted reviews on a terminal)",
    )


def _score(text: str) -> float:
    try:
        if 0 <= float(text) <= 1:
            return float(text)
    except ValueError:
        pass
    raise argparse.ArgumentTypeError(f"must be a number from 0 to 1, and is {text}")


def load(checkpoint: str | None, **options: Any) -> Any:
    from ..fast.standalone import open_standalone

    if standalone := open_standalone(Path(checkpoint or BUNDLED_CHECKPOINT), **options):
        return standalone
    # torch would keep a kernel for every shape of batch, which takes over 100 MB and gains no speed.
    os.environ.setdefault("ONEDNN_PRIMITIVE_CACHE_CAPACITY", "64")
    return load_pipeline(checkpoint, **options)


def run(arguments: argparse.Namespace) -> None:
    from ..extraction import Extraction

    if arguments.text is None:
        job = Extraction.of_file(arguments.file, arguments.output, arguments.text_column, arguments.sheet)
    else:
        job = Extraction.of_text(arguments.text, arguments.output)
    shows_reviews = arguments.output is None and sys.stdout.isatty()
    extract = load(
        arguments.model,
        device=arguments.device,
        min_score=arguments.min_score,
        progress=False if shows_reviews else None,
    )
    summary = job.run(extract)
    if arguments.output is not None:
        print(
            f"Wrote {arguments.output} (reviews: {summary.reviews:,}, aspects: {summary.aspects:,})",
            file=sys.stderr,
        )
