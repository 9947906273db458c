"""Scores a pipeline on labelled rows, from raw text."""

from collections.abc import Iterable, Mapping
from itertools import pairwise
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any

from .configuration_msa_fmf import POLARITIES, TAGS
from .metrics import ExactSpanF1, Seqeval
from .scoring import Aspects, calibration_error, precision_of_halves, span_scores
from .spans_msa_fmf import tag_words
from .words_msa_fmf import Words

if TYPE_CHECKING:
    from .pipeline_msa_fmf import AspectExtractionPipeline


def evaluate_pipeline(extract: AspectExtractionPipeline, rows: Iterable[Mapping[str, Any]]) -> dict[str, Any]:
    """Every measure, from 0 to 1, and under `counts` what they were measured on.

    The measures of polarity are there when the model gives it and some gold terms have it.
    """
    rows = list(rows)
    if not rows:
        raise ValueError("there are no labelled texts to evaluate on")
    texts, gold = [row["text"] for row in rows], [row["aspects"] for row in rows]
    predicted = extract(texts)
    words = extract.preprocess(texts)
    gold_tags, inexpressible = _tags(words, gold)
    with TemporaryDirectory() as folder:  # a metric makes its cache folder even when it works in memory
        spans, seqeval = (kind(keep_in_memory=True, cache_dir=folder) for kind in (ExactSpanF1, Seqeval))
        results = spans.compute(predictions=predicted, references=gold)
        results["seqeval_f1"] = seqeval.compute(predictions=_tags(words, predicted)[0], references=gold_tags)[
            "f1"
        ]
    results |= _score_measures(predicted, gold)
    if extract.model.config.polarity:
        results |= _polarity_measures(extract, texts, predicted, gold)
    counts = {"texts": len(texts), "gold terms": sum(map(len, gold)), "terms found": sum(map(len, predicted))}
    return results | {"counts": counts | inexpressible}


def _tags(words: Words, aspects: Aspects) -> tuple[list[list[str]], dict[str, int]]:
    tags, _, counts = tag_words(words, aspects)
    names = [TAGS[tag] for tag in tags.tolist()]
    return [names[first:end] for first, end in pairwise(words.text_bounds.tolist())], counts


def _score_measures(predicted: Aspects, gold: Aspects) -> dict[str, float]:
    scores, right = [], []
    for found, labelled in zip(predicted, gold, strict=True):
        spans = set(map(_span, labelled))
        scores += [aspect["score"] for aspect in found]
        right += [_span(aspect) in spans for aspect in found]
    higher, lower = precision_of_halves(scores, right)
    return {
        "score_ece": calibration_error(scores, right),
        "higher_half_precision": higher,
        "lower_half_precision": lower,
    }


def _polarity_measures(
    extract: AspectExtractionPipeline, texts: list[str], predicted: Aspects, gold: Aspects
) -> dict[str, float]:
    """Three classes: a `conflict` term is left out of the gold, so finding one counts against `polarity_f1`.

    A term whose polarity nobody labelled counts neither way.
    """
    judged = [[aspect for aspect in aspects if aspect.get("polarity") in POLARITIES] for aspects in gold]
    if not any(judged):
        return {}
    unknown = [{_span(aspect) for aspect in aspects if aspect.get("polarity") is None} for aspects in gold]
    checkable = [
        [aspect for aspect in found if _span(aspect) not in spans]
        for found, spans in zip(predicted, unknown, strict=True)
    ]
    answers = [aspect for aspects in extract(texts, spans=judged) for aspect in aspects]
    labels = [aspect["polarity"] for aspects in judged for aspect in aspects]
    right = [answer["polarity"] == label for answer, label in zip(answers, labels, strict=True)]
    return {
        "polarity_f1": span_scores(checkable, judged, keys=("start", "end", "polarity"))["f1"],
        "polarity_accuracy": sum(right) / len(right),
        "polarity_ece": calibration_error([answer["polarity_score"] for answer in answers], right),
    }


def _span(aspect: Mapping[str, Any]) -> tuple[int, int]:
    return aspect["start"], aspect["end"]
