"""SetFit's ABSA: spaCy proposes runs of nouns, and a sentence encoder keeps some of them."""

from pathlib import Path
from typing import Any

import torch
from datasets import Dataset
from setfit import AbsaModel, AbsaTrainer, AspectExtractor, AspectModel, TrainingArguments

from . import SPACY_MODEL, Extract, Row, Span
from .tags import ordinal


def train(rows: list[Row], development: list[Row], settings: dict[str, Any], folder: Path) -> None:
    model = AbsaModel.from_pretrained(settings["encoder"], spacy_model=SPACY_MODEL)
    examples = [
        {
            "text": row["text"],
            "span": row["text"][aspect["start"] : aspect["end"]],
            "label": aspect["polarity"],
            "ordinal": ordinal(row["text"], aspect),
        }
        for row in rows
        for aspect in row["aspects"]
    ]
    arguments = TrainingArguments(
        str(folder / "progress"), save_strategy="no", report_to="none", **settings["training"]
    )
    trainer = AbsaTrainer(model, arguments, train_dataset=Dataset.from_list(examples))
    # Its own `use_amp` means fp16, for GPUs. Cached casts would outlive each update of the weights.
    with torch.autocast("cpu", enabled=settings["bf16"], cache_enabled=False):
        trainer.train_aspect()
    model.aspect_model.save_pretrained(folder / "model")


def load(folder: Path, dtype: str) -> Extract:
    """The first two stages of `AbsaModel.predict`, which itself gives no offsets and takes no batch size."""
    propose, model = AspectExtractor(SPACY_MODEL), AspectModel.from_pretrained(str(folder))
    model.model_body.to(getattr(torch, dtype))

    def extract(texts: list[str], batch_size: int) -> list[list[Span]]:
        documents, candidates = propose(texts)
        inputs = list(model.prepend_aspects(documents, candidates))
        verdicts = iter(model.predict(inputs, batch_size=batch_size, as_numpy=True))
        return [
            [(document[run].start_char, document[run].end_char) for run in runs if next(verdicts) == "aspect"]
            for document, runs in zip(documents, candidates, strict=True)
        ]

    return extract
