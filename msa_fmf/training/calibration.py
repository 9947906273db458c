"""Fits a checkpoint's scores to how often they prove right on development text."""

from collections.abc import Callable
from typing import Any

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax

from ..configuration_msa_fmf import POLARITIES, TAGS
from ..dataset_scripts import Row
from ..pipeline_msa_fmf import AspectExtractionPipeline
from ..spans_msa_fmf import find_terms, log_odds, mean_over_terms

# Pulls the fit toward the raw scores, which decides it where there are few terms.
_PRIOR_STRENGTH = 2.0


def calibrate(extract: AspectExtractionPipeline, rows: list[Row]) -> None:
    """Sets `score_calibration` and `polarity_temperature` in the model's config."""
    config = extract.model.config
    words = extract.preprocess([row["text"] for row in rows])
    logits = extract.runner(words)
    first, end, raw_scores = find_terms(words, logits[:, : len(TAGS)])
    gold = {
        (text, aspect["start"], aspect["end"]): aspect.get("polarity")
        for text, row in enumerate(rows)
        for aspect in row["aspects"]
    }
    owners = words.text_bounds.searchsorted(first, "right") - 1
    spans = list(
        zip(owners.tolist(), words.starts[first].tolist(), words.ends[end - 1].tolist(), strict=True)
    )

    signs, odds = np.array([1 if span in gold else -1 for span in spans]), log_odds(raw_scores)
    config.score_calibration = _fit(
        lambda line: np.logaddexp(0, -signs * (line[0] * odds + line[1])).sum(), [1, 0]
    )
    judged = [index for index, span in enumerate(spans) if gold.get(span) in POLARITIES]
    if config.polarity and judged:
        polarity_logits = mean_over_terms(logits[:, len(TAGS) :], first, end)[judged].astype(float)
        right = np.arange(len(judged)), [POLARITIES.index(gold[spans[index]]) for index in judged]
        [sharpness] = _fit(lambda scale: -log_softmax(polarity_logits * scale[0], axis=1)[right].sum(), [1])
        config.polarity_temperature = round(1 / sharpness, 4)


def _fit(loss: Callable[[np.ndarray], Any], unchanged: list[float]) -> list[float]:
    """The first parameter is a slope. It stays positive, so that scores keep their order."""
    bounds = [(0.05, None), (None, None)][: len(unchanged)]
    result = minimize(
        lambda at: loss(at) + _PRIOR_STRENGTH * np.square(at - unchanged).sum(), unchanged, bounds=bounds
    )
    return result.x.round(4).tolist()
