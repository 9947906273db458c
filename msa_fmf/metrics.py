"""Exact-span F1 and seqeval as `evaluate` metrics. Unlike those of `evaluate.load`, they need no network."""

import warnings
from collections.abc import Sequence
from typing import Any

import evaluate
from datasets import Features, List, Value
from seqeval.metrics.sequence_labeling import precision_recall_fscore_support

from .scoring import Aspects, span_scores


class ExactSpanF1(evaluate.Metric):
    """Micro precision, recall and F1 over each text's set of character spans: SemEval's measure.

    >>> ExactSpanF1().compute(predictions=[[{"start": 4, "end": 7}]], references=[[{"start": 4, "end": 7}]])
    {'precision': 1.0, 'recall': 1.0, 'f1': 1.0}
    """

    def _info(self) -> evaluate.MetricInfo:
        return _describe(self, List({"start": Value("int64"), "end": Value("int64")}))

    def add(self, *, prediction: Any, reference: Any) -> None:
        """Adds one text's aspects."""
        self.add_batch(predictions=[prediction], references=[reference])

    def add_batch(self, *, predictions: Aspects, references: Aspects) -> None:
        """Adds several texts' aspects. Keys other than `start` and `end` are ignored."""
        super().add_batch(predictions=_offsets(predictions), references=_offsets(references))

    def _compute(self, *, predictions: Aspects, references: Aspects) -> dict[str, float]:
        return span_scores(predictions, references)


class Seqeval(evaluate.Metric):
    """Micro precision, recall and F1 over the terms in each text's list of BIO tags, by seqeval."""

    def _info(self) -> evaluate.MetricInfo:
        return _describe(self, List(Value("string")))

    def _compute(
        self, *, predictions: Sequence[Sequence[str]], references: Sequence[Sequence[str]]
    ) -> dict[str, float]:
        # NumPy warns of a change to how seqeval's counts are stored, which does not alter them.
        with warnings.catch_warnings(action="ignore", category=FutureWarning):
            precision, recall, f1, _ = precision_recall_fscore_support(
                references, predictions, average="micro", zero_division=0
            )
        return {"precision": float(precision), "recall": float(recall), "f1": float(f1)}


def _offsets(texts: Aspects) -> Aspects:
    return [[{"start": aspect["start"], "end": aspect["end"]} for aspect in aspects] for aspects in texts]


def _describe(metric: evaluate.Metric, feature: Any) -> evaluate.MetricInfo:
    features = Features({"predictions": feature, "references": feature})
    return evaluate.MetricInfo(description=metric.__doc__, citation="", features=features)
