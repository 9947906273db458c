"""More gold sentences: copies in which terms are replaced by other terms of the same labels.

A model then has to learn the places that terms stand in, as well as the terms (Dai and Adel 2020).
"""

import random
from collections.abc import Iterator
from operator import itemgetter

from ..dataset_scripts import Row

_SWAPPED_SHARE = 0.5


def swap_terms(rows: list[Row], copies: int, seed: int) -> Iterator[Row]:
    """That many copies of each row. A copy keeps its row's polarities, and its text as `original`."""
    # Each term is listed once, so that the rare ones are drawn as often as "food".
    terms = list(dict.fromkeys(row["text"][a["start"] : a["end"]] for row in rows for a in row["aspects"]))
    generator = random.Random(seed)
    return (_swapped(row, terms, generator) for row in rows * copies)


def _swapped(row: Row, terms: list[str], generator: random.Random) -> Row:
    original, text, aspects, copied = row["text"], "", [], 0
    longest_first = sorted(row["aspects"], key=itemgetter("end"), reverse=True)
    for aspect in sorted(longest_first, key=itemgetter("start")):
        start, end = aspect["start"], aspect["end"]
        if start < copied:  # it overlaps the last, and tags could not express it either
            continue
        term = generator.choice(terms) if generator.random() < _SWAPPED_SHARE else original[start:end]
        text += original[copied:start]
        aspects.append({**aspect, "start": len(text), "end": len(text) + len(term)})
        text, copied = text + term, end
    return {"text": text + original[copied:], "aspects": aspects, "original": original}
