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
CONLL_SUFFIXES = (".conll", ".bio", ".iob", ".txt")


def read_labelled(
    source: str | os.PathLike[str], split: str = "train", text_column: str | None = None
) -> list[Row]:
    """The rows of a labelled file, or of a corpus such as `14l` or `14l:test`.

    `split` applies to a corpus named without one, and `text_column` to JSON Lines.
    """
    if file := corpus_file(source, split):
        return read_xml(file.fetch())
    path = Path(source)
    if not path.is_file():
        raise FileNotFoundError(f"{path}: neither a file nor a corpus; the corpora are {', '.join(CORPORA)}")
    suffix = Path(path.name.lower().removesuffix(".gold")).suffix  # SemEval names some files *.xml.gold
    if suffix in JSON_LINES_SUFFIXES:
        rows = read_json_lines(path, text_column)
    elif suffix in CONLL_SUFFIXES:
        rows = read_conll(path)
    elif suffix == ".xml":
        rows = read_xml(path)
    else:
        raise ValueError(
            f"{path}: its extension names no labelled format; use .jsonl for JSON Lines, .conll for CoNLL, "
            "or .xml for SemEval, MAMS and OATS"
        )
    if not rows:
        raise ValueError(f"{path}: it holds no labelled texts")
    return rows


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
