"""A model card, generated from a run's record."""

import re
from pathlib import Path
from typing import Any

from huggingface_hub import EvalResult, ModelCardData
from jinja2 import StrictUndefined, Template

_MEASURES = {
    "precision": "Precision",
    "recall": "Recall",
    "f1": "Exact-span F1",
    "polarity_f1": "F1 with polarity",
    "polarity_accuracy": "Polarity accuracy on given terms",
}


def render_card(record: dict[str, Any]) -> str:
    scores = record["scores"]
    measures = {key: title for key, title in _MEASURES.items() if any(key in score for score in scores)}
    results = [
        EvalResult(
            task_type="token-classification",
            task_name="Aspect term extraction",
            dataset_type=re.sub(r"[ ,]+", "-", score["data"].lower()),
            dataset_name=score["data"],
            dataset_split=score["split"],
            metric_type=key,
            metric_name=title,
            metric_value=round(score[key], 4),
        )
        for score in scores
        for key, title in measures.items()
        if key in score
    ]
    metadata = ModelCardData(
        model_name=record["name"],
        language=record["language"],
        license="other",
        library_name="transformers",
        pipeline_tag="token-classification",
        tags=["msa-fmf", "aspect-extraction"],
        eval_results=results or None,
    )
    source = Path(__file__).with_name("card.md.jinja").read_text(encoding="utf-8")
    template = Template(source, trim_blocks=True, lstrip_blocks=True, undefined=StrictUndefined)
    return template.render(record, metadata=metadata.to_yaml(), measures=measures, percent=_percent) + "\n"


def _percent(share: float | None) -> str:
    return "" if share is None else f"{100 * share:.1f}"
