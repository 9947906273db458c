"""SpanMarker, which classifies every run of a few words."""

import re
from pathlib import Path
from typing import Any

import torch
from datasets import Dataset
from span_marker import SpanMarkerModel, Trainer
from transformers import TrainingArguments, set_seed

from . import Extract, Row, Span
from .tags import TAGS, locate, tags_of

# It trains on split words, so it is given the same splitting when it predicts.
WORD = re.compile(r"\w+|[^\w\s]")


def train(rows: list[Row], development: list[Row], settings: dict[str, Any], folder: Path) -> None:
    set_seed(0)
    model = SpanMarkerModel.from_pretrained(settings["encoder"], labels=list(TAGS), **settings["model"])
    arguments = TrainingArguments(
        str(folder / "progress"),
        save_strategy="no",
        report_to="none",
        use_cpu=True,
        bf16=settings["bf16"],
        **settings["training"],
    )
    words = [WORD.findall(row["text"]) for row in rows]
    tags = [
        [TAGS.index(tag) for tag in tags_of(locate(row["text"], split), row["aspects"])]
        for row, split in zip(rows, words, strict=True)
    ]
    trainer = Trainer(model, arguments, train_dataset=Dataset.from_dict({"tokens": words, "ner_tags": tags}))
    trainer.data_collator = lambda samples: _without_padding(model.data_collator(samples))
    trainer.train()
    trainer.save_model(str(folder / "model"))


def _without_padding(batch: dict[str, torch.Tensor]) -> dict[str, torch.Tensor]:
    """Drops the columns that are masked in every sample, which saves time and leaves the loss as it is."""
    size = int((batch["start_marker_indices"] + 2 * batch["num_marker_pairs"]).max())
    return batch | {
        "input_ids": batch["input_ids"][:, :size],
        "position_ids": batch["position_ids"][:, :size],
        "attention_mask": batch["attention_mask"][:, :size, :size],
        "labels": batch["labels"][:, : size // 2].contiguous(),
    }


def load(folder: Path, dtype: str) -> Extract:
    model = SpanMarkerModel.from_pretrained(folder).to(getattr(torch, dtype))

    def extract(texts: list[str], batch_size: int) -> list[list[Span]]:
        words = [WORD.findall(text) for text in texts]
        found = model.predict(words, batch_size=batch_size)
        return [
            [(spans[term["word_start_index"]][0], spans[term["word_end_index"] - 1][1]) for term in terms]
            for spans, terms in zip(map(locate, texts, words), found, strict=True)
        ]

    return extract
