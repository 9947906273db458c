"""The measures, as plain functions of predicted and gold aspects."""

from collections.abc import Mapping, Sequence
from typing import Any

type Aspects = Sequence[Sequence[Mapping[str, Any]]]  # one list for each text


def span_scores(
    predicted: Aspects, gold: Aspects, keys: Sequence[str] = ("start", "end")
) -> dict[str, float]:
    """Micro precision, recall and F1 over each text's set of aspects, which match if all their `keys` do."""
    if len(predicted) != len(gold):
        raise ValueError(f"There are predictions for {len(predicted)} texts and labels for {len(gold)}.")
    found, wanted = (
        {(text, *(aspect[key] for key in keys)) for text, aspects in enumerate(side) for aspect in aspects}
        for side in (predicted, gold)
    )
    right = len(found & wanted)
    return {
        "precision": right / max(len(found), 1),
        "recall": right / max(len(wanted), 1),
        "f1": 2 * right / max(len(found) + len(wanted), 1),
    }


def calibration_error(scores: Sequence[float], right: Sequence[bool], bins: int = 10) -> float:
    """How far the scores are from the share that is right, on average over bins of equal width (ECE)."""
    gaps = [0.0] * bins
    for score, is_right in zip(scores, right, strict=True):
        gaps[min(int(score * bins), bins - 1)] += score - is_right
    return sum(map(abs, gaps)) / max(len(scores), 1)


def precision_of_halves(scores: Sequence[float], right: Sequence[bool]) -> tuple[float, float]:
    """The share that is right among the higher-scoring half of some answers, and among the lower."""
    # By score alone: sorting the pairs would put the right answer first in a tie.
    ranked = [is_right for _, is_right in sorted(zip(scores, right, strict=True), key=lambda pair: -pair[0])]
    middle = (len(ranked) + 1) // 2
    higher, lower = (sum(half) / max(len(half), 1) for half in (ranked[:middle], ranked[middle:]))
    return higher, lower
