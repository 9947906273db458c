"""Reads a recipe's text, and keeps what is trained on apart from what is scored on."""

import hashlib
import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import chain, islice
from pathlib import Path
from typing import Any

from ..labelled import read_labelled
from ..tables import read_texts
from .recipe import Recipe, TextSource, expand

type Row = dict[str, Any]

_MOST_UNSEEN_TEXTS = 1000
_NOT_ALPHANUMERIC = re.compile(r"[\W_]+")


@dataclass
class Data:
    """Each mapping is from a source's name to its part of the text."""

    train: dict[str, list[Row]] = field(default_factory=dict)
    development: dict[str, list[Row]] = field(default_factory=dict)
    test: dict[str, list[Row]] = field(default_factory=dict)
    unlabelled: dict[str, list[str]] = field(default_factory=dict)
    unseen: dict[str, list[str]] = field(
        default_factory=dict
    )  # held back, to compare a student with its teacher
    counts: Counter[str] = field(default_factory=Counter)


def pooled[T](parts: dict[str, list[T]]) -> list[T]:
    return list(chain.from_iterable(parts.values()))


def read_data(recipe: Recipe) -> Data:
    data = Data(
        development={name: _labelled(recipe, name, "validation") for name in recipe.development},
        test={name: _labelled(recipe, name, "test") for name in recipe.test},
    )
    excluded = [row for name in recipe.exclude for row in _labelled(recipe, name, "test")]
    scored = _keys([*excluded, *pooled(data.test), *pooled(data.development)])
    for name in recipe.train:
        rows = _labelled(recipe, name, "train")
        readable = [row for row in rows if row["text"].strip()]
        data.counts["empty rows skipped"] += len(rows) - len(readable)
        data.train[name] = sorted(readable, key=lambda row: _key(row["text"]))
        if not recipe.development:
            distinct = {key: row for row in data.train[name] if (key := _key(row["text"])) not in scored}
            size = min(recipe.holdout, -(-min(len(distinct), recipe.train_size or len(distinct)) // 10))
            data.development[name] = list(distinct.values())[:size]
    scored |= _keys(pooled(data.development))
    for name, rows in data.train.items():
        kept = [row for row in rows if _key(row["text"]) not in scored]
        data.counts["rows kept out of training, for development or tests"] += len(rows) - len(kept)
        data.train[name] = kept[
            : recipe.train_size and recipe.train_size - len(data.development.get(name, []))
        ]
    _read_unlabelled(recipe, data, scored)
    if recipe.train and not any(row["aspects"] for row in pooled(data.train)):
        raise ValueError(
            f"{', '.join(recipe.train)}: no aspects are left to learn from, after development and tests"
        )
    return data


def _read_unlabelled(recipe: Recipe, data: Data, scored: set[bytes]) -> None:
    taken = scored | _keys(pooled(data.train))
    for source in recipe.unlabelled:
        texts = {key: text for text in _texts(recipe, source) if (key := _key(text)) not in taken}
        if not texts:
            raise ValueError(f"{source.file}: it has no text that the other files lack")
        keys = sorted(texts)
        unseen = min(_MOST_UNSEEN_TEXTS, -(-len(keys) // 20)) if recipe.teacher else 0
        keys = keys[: source.sample and unseen + source.sample]
        taken.update(keys)
        name = Path(source.file).name
        data.unseen.setdefault(name, []).extend(texts[key] for key in keys[:unseen])
        data.unlabelled.setdefault(name, []).extend(texts[key] for key in keys[unseen:])


def _labelled(recipe: Recipe, name: str, split: str) -> list[Row]:
    return read_labelled(expand(name), split, recipe.text_column)


def _texts(recipe: Recipe, source: TextSource) -> Iterable[str]:
    return filter(str.strip, islice(read_texts(expand(source.file), recipe.text_column), source.first))


def _keys(rows: Iterable[Row]) -> set[bytes]:
    return {_key(row["text"]) for row in rows}


def _key(text: str) -> bytes:
    """The same for copies of a text that differ in case, spacing or punctuation.

    Sorting by it is a shuffle that no seed changes, so a teacher and its student hold back the same rows.
    """
    return hashlib.blake2b(_NOT_ALPHANUMERIC.sub("", text.casefold()).encode(), digest_size=8).digest()
