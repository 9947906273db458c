"""The opinion words that CMLA and THA+STN learn beside the aspects, as Wang et al. labelled them."""

import re
from pathlib import Path

import numpy as np

from msa_fmf.dataset_scripts import Row
from msa_fmf.dataset_scripts.decoding import numbered_lines
from msa_fmf.spans_msa_fmf import tag_words
from msa_fmf.words_msa_fmf import Words

# A line is `NIL` or `good +1, not any longer -1`. A few lack a comma, or have `+!`.
_BETWEEN_TERMS = re.compile(r"[+-][1!]|,|^NIL\s*$")


class OpinionWords:
    """An `extra_labels` for `train`, from a file with one line for each of `sentences`, in order."""

    def __init__(self, path: Path, sentences: list[Row]) -> None:
        lines = [line for _, line in numbered_lines(path)]
        if len(lines) != len(sentences):
            raise ValueError(f"{path}: it has {len(lines)} lines, for {len(sentences)} sentences")
        self._lines = {row["text"]: line for row, line in zip(sentences, lines, strict=True)}

    def __call__(self, rows: list[Row], words: Words) -> dict[str, np.ndarray]:
        spans = [_find(self._lines[row.get("original", row["text"])], row["text"]) for row in rows]
        return {"opinions": tag_words(words, spans)[0]}


def _find(line: str, text: str) -> list[dict[str, int]]:
    """The file has no offsets, so a term is tagged wherever it stands as whole words, if anywhere."""
    terms = [term.split() for term in _BETWEEN_TERMS.split(line) if term.strip()]
    patterns = [rf"(?:(?<!\w)|(?=n't)){r'\s*'.join(map(re.escape, term))}(?!\w)" for term in terms]
    matches = [match for pattern in patterns for match in re.finditer(pattern, text, re.IGNORECASE)]
    return [{"start": match.start(), "end": match.end()} for match in matches]
