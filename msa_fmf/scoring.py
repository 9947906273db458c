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
