"""Character spans to the words' tags, and the words' logits back to spans and aspects."""

from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import Any

import numpy as np

from .words_msa_fmf import Words, ranges

Aspect = dict[str, Any]

TAGS = ("O", "B-ASP", "I-ASP")
POLARITIES = ("positive", "negative", "neutral")
OUTSIDE, BEGIN, INSIDE = range(3)
IGNORED = -100


def words_touched(words: Words, text: int, start: int, end: int) -> tuple[int, int]:
    """The range of words that have a character in `start:end` of text number `text`."""
    first, last = words.text_bounds[text : text + 2]
    return (
        int(first + words.ends[first:last].searchsorted(start, "right")),
        int(first + words.starts[first:last].searchsorted(end)),
    )


def tag_words(
    words: Words, aspects: Sequence[Sequence[Mapping[str, Any]]]
) -> tuple[np.ndarray, np.ndarray, Counter[str]]:
    """Each word's tag and polarity, and counts of the spans that tags cannot express.

    A span takes every word that it touches. Of spans that then overlap, the one that starts first is kept,
    and of those the longest.
    """
    tags = np.full(len(words), OUTSIDE)
    polarities = np.full(len(words), IGNORED)
    counts: Counter[str] = Counter()
    for text, labelled in enumerate(aspects):
        for aspect in sorted(labelled, key=lambda aspect: (aspect["start"], -aspect["end"])):
            first, end = words_touched(words, text, aspect["start"], aspect["end"])
            if first >= end or tags[first] != OUTSIDE:
                counts["spans dropped for overlapping another or holding no word"] += 1
                continue
            if (words.starts[first], words.ends[end - 1]) != (aspect["start"], aspect["end"]):
                counts["spans moved to whole words"] += 1
            tags[first:end] = INSIDE
            tags[first] = BEGIN
            if aspect.get("polarity") in POLARITIES:
                polarities[first:end] = POLARITIES.index(aspect["polarity"])
    return tags, polarities, counts


def softmax(logits: np.ndarray) -> np.ndarray:
    # Classes first: numpy reduces a short last axis slowly.
    columns = np.ascontiguousarray(logits.T)
    weights = np.exp(columns - columns.max(0))
    return (weights / weights.sum(0)).T


def find_aspects(words: Words, logits: np.ndarray, config: Any, min_score: float = 0) -> list[list[Aspect]]:
    """Each text's aspects, with scores that are calibrated as `config` says."""
    tag_logits = logits[:, : len(TAGS)]
    if len(words.texts) == 1 and (tag_logits.argmax(1) == OUTSIDE).all():  # common, and much quicker
        return [[]]
    first, end, raw_scores = find_terms(words, tag_logits)
    slope, intercept = config.score_calibration
    scores = (1 / (1 + np.exp(-slope * log_odds(raw_scores) - intercept))).round(4)
    first, end, scores = (values[scores >= min_score] for values in (first, end, scores))
    owners = words.text_bounds.searchsorted(first, "right") - 1
    columns = (owners, words.starts[first], words.ends[end - 1], scores)
    aspects = [
        {"term": words.texts[owner][start:stop], "start": start, "end": stop, "score": score}
        for owner, start, stop, score in zip(*(column.tolist() for column in columns), strict=True)
    ]
    if config.polarity:
        add_polarity(aspects, logits, first, end, config.polarity_temperature)
    return [aspects[start:stop] for start, stop in pairwise(first.searchsorted(words.text_bounds).tolist())]


def add_polarity(
    aspects: list[Aspect], logits: np.ndarray, first: np.ndarray, end: np.ndarray, temperature: float
) -> None:
    shares = softmax(mean_over_terms(logits[:, len(TAGS) :], first, end) / temperature)
    for aspect, best, score in zip(
        aspects, shares.argmax(1).tolist(), shares.max(1).round(4).tolist(), strict=True
    ):
        aspect["polarity"], aspect["polarity_score"] = POLARITIES[best], score


def find_terms(words: Words, tag_logits: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The first word, the end and the raw score of each term.

    B opens a term, and so does an I with none to continue. A term stays inside its sentence and holds a
    letter or digit. Its score is that of its least sure decision, the one to stop after it included.
    """
    tags = tag_logits.argmax(1)
    in_term = tags != OUTSIDE
    may_continue = np.concatenate([~words.opens_sentence, [False]])
    continues = np.concatenate([tags == INSIDE, [False]]) & may_continue
    continues[1:] &= in_term
    first = (in_term & ~continues[:-1]).nonzero()[0]
    end = (in_term & ~continues[1:]).nonzero()[0] + 1

    members, offsets = _members(first, end)
    sure = np.minimum.reduceat(softmax(tag_logits[members]).max(1), offsets)
    goes_on = softmax(tag_logits.take(end, axis=0, mode="clip"))[:, INSIDE] * may_continue[end]
    readable = np.logical_or.reduceat(words.alphanumeric[members], offsets)
    return first[readable], end[readable], np.minimum(sure, 1 - goes_on)[readable]


def mean_over_terms(logits: np.ndarray, first: np.ndarray, end: np.ndarray) -> np.ndarray:
    members, offsets = _members(first, end)
    return np.add.reduceat(logits[members], offsets) / (end - first)[:, None]


def _members(first: np.ndarray, end: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    lengths = end - first
    return ranges(first, lengths), lengths.cumsum() - lengths


def log_odds(scores: np.ndarray) -> np.ndarray:
    scores = scores.astype(float).clip(1e-6, 1 - 1e-6)
    return np.log(scores / (1 - scores))
