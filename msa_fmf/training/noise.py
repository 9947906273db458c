"""Makes clean sentences look as people type them. Every word keeps or inherits a word's targets."""

import random
import string
from itertools import batched, chain

import numpy as np

_DROPPED_STOPS = 0.2
_RUN_ON_BATCHES = 0.3
# What stands between two run-on sentences. As clauses, they teach that each has its own polarity.
_JOINTS = ("", ".", ",", ",", "but", ", but", "and")


def add_noise(
    sentences: list[list[str]], rows: list[np.ndarray], typo_rate: float, generator: random.Random
) -> tuple[list[list[str]], list[np.ndarray]]:
    """Noisy `sentences`, and the `rows` of word indices that go with them."""
    run_on = generator.random() < _RUN_ON_BATCHES
    noisy, kept = [], []
    for index, (words, row) in enumerate(zip(sentences, rows, strict=True)):
        if len(words) > 1 and words[-1] in ".!":
            ending = [] if generator.random() < _DROPPED_STOPS else words[-1:]
            if run_on and index % 2 == 0:
                ending = generator.choice(_JOINTS).split()
            words, row = words[:-1] + ending, np.append(row[:-1], row[-1:].repeat(len(ending)))
        noisy.append([typo(word, generator) if generator.random() < typo_rate else word for word in words])
        kept.append(row)
    if not run_on:
        return noisy, kept
    # The whole batch is paired, so that its lengths stay alike.
    return (
        [list(chain(*pair)) for pair in batched(noisy, 2, strict=False)],
        [np.concatenate(pair) for pair in batched(kept, 2, strict=False)],
    )


def typo(word: str, generator: random.Random) -> str:
    """`word` with a letter dropped, doubled, replaced, added or swapped with the next."""
    if len(word) < 3 or not (word.isascii() and word.isalpha()):
        return word
    at = generator.randrange(len(word))
    before, letter, after = word[:at], word[at], word[at + 1 :]
    other = generator.choice(string.ascii_lowercase)
    slips = [after, 2 * letter + after, other + after, letter + other + after, after[:1] + letter + after[1:]]
    return before + generator.choice(slips)
