"""Scores a checkpoint on text as it is and as people type it: `python -m benchmarks.accuracy`."""

import argparse
import random
import re
from collections.abc import Callable
from itertools import batched
from typing import Any

import msa_fmf
from msa_fmf.dataset_scripts import Row
from msa_fmf.evaluation import evaluate_pipeline
from msa_fmf.labelled import read_labelled
from msa_fmf.scoring import span_scores
from msa_fmf.training.noise import typo

from .measuring import save

TYPO_RATE, TYPO_SEEDS = 1 / 20, range(3)


def rewritten(row: Row, pattern: str, change: Callable[[str], str]) -> Row:
    """The row with each match of `pattern` changed, and its spans moved to suit."""
    edits = [(match.end(), change(match[0]), match[0]) for match in re.finditer(pattern, row["text"])]
    replacements = (new for _, new, _ in edits)

    def moved(offset: int) -> int:
        return offset + sum(len(new) - len(old) for end, new, old in edits if end <= offset)

    return {
        "text": re.sub(pattern, lambda _: next(replacements), row["text"]),
        "aspects": [{"start": moved(span["start"]), "end": moved(span["end"])} for span in row["aspects"]],
    }


def joined(rows: tuple[Row, ...]) -> Row:
    text, aspects = "", []
    for row in rows:
        aspects += [{edge: len(text) + span[edge] for edge in ("start", "end")} for span in row["aspects"]]
        text += row["text"] + " "
    return {"text": text, "aspects": aspects}


def with_typos(rows: list[Row], seed: int) -> list[Row]:
    """One word in twenty gets a typo. `typo` leaves short words alone, so the others get more."""
    generator, long_word = random.Random(seed), r"\b[A-Za-z]{3,}\b"
    text = " ".join(row["text"] for row in rows)
    chance = TYPO_RATE * len(text.split()) / len(re.findall(long_word, text))

    def slip(word: str) -> str:
        return typo(word, generator) if generator.random() < chance else word

    return [rewritten(row, long_word, slip) for row in rows]


def as_people_type(rows: list[Row]) -> dict[str, list[Row]]:
    return {
        "lower_case": [rewritten(row, r"\w+", str.lower) for row in rows],
        "upper_case": [rewritten(row, r"\w+", str.upper) for row in rows],
        "no_final_stops": [rewritten(row, r"[.!?]+\s*$", lambda _: "") for row in rows],
        "five_joined": [joined(five) for five in batched(rows, 5, strict=False)],
        "typos": [row for seed in TYPO_SEEDS for row in with_typos(rows, seed)],
    }


def f1(extract: Any, rows: list[Row]) -> float:
    return span_scores(extract([row["text"] for row in rows]), [row["aspects"] for row in rows])["f1"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sources", nargs="*", default=["14l", "14r"], help="labelled files or corpora")
    parser.add_argument("--model", help="by default, the bundled checkpoint")
    parser.add_argument("--name", default="accuracy", help="of the file of results")
    arguments = parser.parse_args()
    extract = msa_fmf.load(arguments.model)
    in_torch = {dtype: msa_fmf.load(arguments.model, dtype=dtype) for dtype in ("float32", "bfloat16")}
    figures = {}
    for source in arguments.sources:
        rows = read_labelled(source, "test")
        changed = {name: f1(extract, typed) for name, typed in as_people_type(rows).items()}
        figures[source] = {
            **evaluate_pipeline(extract, rows),
            "f1_in_torch": {dtype: f1(pipeline, rows) for dtype, pipeline in in_torch.items()},
            "f1_with": changed,
        }
    save(arguments.name, figures)


if __name__ == "__main__":
    main()
