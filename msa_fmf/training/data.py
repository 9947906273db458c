"""Reads a recipe's text, and keeps what is trained on apart from what is scored on."""

import hashlib
import re
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from itertools import chain, islice
from pathlib import Path

from ..dataset_scripts import Row
from ..labelled import read_labelled
from ..tables import read_texts
from .recipe import Recipe, TextSource, expand
from .splicing import splice

# Given a checkpoint, candidate texts and a number, the texts that are most worth labelling.
type Chooser = Callable[[str, list[str], int], list[str]]

# Of each unlabelled file: one text in so many, and at most so many.
_CHECKS, _UNSEEN = (50, 200), (20, 800)
# With many more candidates than this for each place, the oddest texts would take them all.
_CANDIDATES = 4
_SPLICED = "spliced texts"
_NOT_ALPHANUMERIC = re.compile(r"[\W_]+")


@dataclass
class Data:
    """Each mapping is from a source's name to its part of the text."""

    train: dict[str, list[Row]] = field(default_factory=dict)
    development: dict[str, list[Row]] = field(default_factory=dict)
    test: dict[str, list[Row]] = field(default_factory=dict)
    unlabelled: dict[str, list[str]] = field(default_factory=dict)
    to_label: dict[str, list[str]] = field(default_factory=dict)
    # Unlabelled text that is held back: to choose a student's checkpoint, and to compare it with its teacher.
    checks: dict[str, list[str]] = field(default_factory=dict)
    unseen: dict[str, list[str]] = field(default_factory=dict)
    counts: Counter[str] = field(default_factory=Counter)


def pooled[T](parts: dict[str, list[T]]) -> list[T]:
    return list(chain.from_iterable(parts.values()))


def read_data(recipe: Recipe, choose: Chooser) -> Data:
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
        data.train[name] = sorted(readable, key=lambda row: text_key(row["text"]))
        if not recipe.development:
            distinct = {key: row for row in data.train[name] if (key := text_key(row["text"])) not in scored}
            size = min(recipe.holdout, -(-min(len(distinct), recipe.train_size or len(distinct)) // 10))
            data.development[name] = list(distinct.values())[:size]
    scored |= _keys(pooled(data.development))
    for name, rows in data.train.items():
        kept = [row for row in rows if text_key(row["text"]) not in scored]
        data.counts["rows kept out of training, for development or tests"] += len(rows) - len(kept)
        data.train[name] = kept[
            : recipe.train_size and recipe.train_size - len(data.development.get(name, []))
        ]
    _read_unlabelled(recipe, data, scored | _keys(pooled(data.train)), choose)
    if recipe.train and not any(row["aspects"] for row in pooled(data.train)):
        raise ValueError(
            f"{', '.join(recipe.train)}: no aspects are left to learn from, after development and tests"
        )
    return data


def _read_unlabelled(recipe: Recipe, data: Data, barred: set[bytes], choose: Chooser) -> None:
    """A file may be listed several times, for several samples."""
    sampled: set[str] = set()
    spliced: list[Iterable[str]] = []
    for source in recipe.unlabelled:
        name = Path(source.file).name
        by_key = {key: text for text in _texts(recipe, source) if (key := text_key(text)) not in barred}
        keys = sorted(by_key)
        for held_back, (every, most) in ((data.checks, _CHECKS), (data.unseen, _UNSEEN)):
            if name not in held_back:
                held, keys = keys[: (size := min(most, -(-len(keys) // every)))], keys[size:]
                held_back[name] = [by_key[key] for key in held]
                barred.update(held)
        if not keys:
            raise ValueError(f"{source.file}: it has too little text, apart from the labelled and test texts")
        texts = [by_key[key] for key in keys]
        data.unlabelled[name] = list(dict.fromkeys([*data.unlabelled.get(name, []), *texts]))
        if recipe.teacher:
            texts = [text for text in texts if text not in sampled]
            if source.chosen_by and source.sample:
                texts = choose(source.chosen_by, texts[: _CANDIDATES * source.sample], source.sample)
            data.to_label.setdefault(name, []).extend(texts[: source.sample])
            sampled.update(texts[: source.sample])
            if source.spliced:
                spliced.append(splice([by_key[key] for key in keys], source.spliced))
    if spliced:  # only now is every held-back text known
        barred |= set(map(text_key, sampled))
        new = {key: text for text in chain(*spliced) if (key := text_key(text)) not in barred}
        data.to_label[_SPLICED] = list(new.values())
        data.counts["further texts spliced from two of those above, and model-labelled"] = len(new)


def _labelled(recipe: Recipe, name: str, split: str) -> list[Row]:
    return read_labelled(expand(name), split, recipe.text_column)


def _texts(recipe: Recipe, source: TextSource) -> Iterable[str]:
    return filter(str.strip, islice(read_texts(expand(source.file), recipe.text_column), source.first))


def _keys(rows: Iterable[Row]) -> set[bytes]:
    return {text_key(row["text"]) for row in rows}


def text_key(text: str) -> bytes:
    """The same for copies of a text that differ in case, spacing or punctuation.

    Sorting by it is a shuffle that no seed changes, so a teacher and its student hold back the same rows.
    """
    return hashlib.blake2b(_NOT_ALPHANUMERIC.sub("", text.casefold()).encode(), digest_size=8).digest()
