"""Labelled files and benchmark corpora, as rows or as a `datasets.Dataset`.

>>> read_labelled("corrected.jsonl")[0]
{'text': 'The fan is loud.', 'aspects': [{'start': 4, 'end': 7, 'polarity': 'negative'}]}
"""

import os
from pathlib import Path
from typing import TYPE_CHECKING

from .conll import read_conll
from .corpora import CORPORA, Corpus, corpus_file
from .downloads import cache_folder
from .json_lines import read_json_lines
from .rows import Row
from .semeval import read_xml

if TYPE_CHECKING:
    import datasets

__all__ = ["CORPORA", "Corpus", "Row", "cache_folder", "load_labelled", "read_labelled"]

JSON_LINES_SUFFIXES = (".jsonl", ".ndjson", ".json")
CONLL_SUFFIXES = (".conll", ".bio", ".iob", ".txt", ".tsv")


def read_labelled(
    source: str | os.PathLike[str], split: str = "train", text_column: str | None = None
) -> list[Row]:
    """The rows of a labelled file, or of a corpus such as `14l` or `14l:test`.

    `split` applies to a corpus named without one, and `text_column` to JSON Lines.
    """
    if file := corpus_file(source, split):
        return read_xml(file.fetch())
    path = Path(source)
    if not path.exists():
        raise FileNotFoundError(f"{path} is neither a file nor a corpus ({', '.join(CORPORA)}).")
    suffix = path.suffix.lower()
    if suffix in JSON_LINES_SUFFIXES:
        return read_json_lines(path, text_column)
    if suffix in CONLL_SUFFIXES:
        return read_conll(path)
    if ".xml" in (suffix.lower() for suffix in path.suffixes):  # SemEval names some files *.xml.gold.
        return read_xml(path)
    raise ValueError(
        f"{path}: the extension names no labelled format. Use .jsonl for JSON Lines, .conll for CoNLL, "
        "or .xml for SemEval, MAMS and OATS."
    )


def load_labelled(
    source: str | os.PathLike[str], split: str = "train", text_column: str | None = None
) -> datasets.Dataset:
    """The rows of `read_labelled`, as a dataset."""
    from datasets import Dataset, Features, List, Value

    aspect = {"start": Value("int64"), "end": Value("int64"), "polarity": Value("string")}
    features = Features({"text": Value("string"), "aspects": List(aspect)})
    rows = read_labelled(source, split, text_column)
    # Not from_generator, which serves cached rows after the file has changed.
    return Dataset.from_dict({name: [row[name] for row in rows] for name in features}, features)
