"""More text for a teacher to label: one sentence's start and another's end, joined at a word they share."""

from collections.abc import Iterator
from itertools import chain

import numpy as np


def splice(texts: list[str], draws: int) -> Iterator[str]:
    """From "the fan is loud" and "my pasta is cold" it may make "the fan is cold"."""
    sentences = [text.split() for text in texts]
    numbers: dict[str, int] = {}
    words = np.array([numbers.setdefault(word, len(numbers)) for word in chain.from_iterable(sentences)])
    lengths = np.array([len(sentence) for sentence in sentences])
    owners = np.repeat(np.arange(len(texts)), lengths)
    positions = np.arange(len(words)) - (lengths.cumsum() - lengths)[owners]

    # In this order each word's occurrences stand together, so another is a random step from the first.
    order, counts = np.argsort(words, kind="stable"), np.bincount(words)
    generator = np.random.default_rng(0)
    left = generator.integers(len(words), size=draws)
    right = order[(counts.cumsum() - counts)[words[left]] + generator.integers(counts[words[left]])]
    columns = (owners[left], positions[left], owners[right], positions[right])
    for first, cut, second, join in zip(*(column.tolist() for column in columns), strict=True):
        if first != second:
            yield " ".join(sentences[first][:cut] + sentences[second][join:])
