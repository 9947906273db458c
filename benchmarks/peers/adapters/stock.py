"""A fine-tuned encoder in the stock token-classification pipeline of transformers."""

from pathlib import Path
from typing import Any

import transformers

from . import Extract, Row, Span
from .tags import TAGS, tags_of, trimmed

IGNORED = -100


def train(rows: list[Row], development: list[Row], settings: dict[str, Any], folder: Path) -> None:
    transformers.set_seed(0)
    tokenizer = transformers.AutoTokenizer.from_pretrained(
        settings["encoder"], **settings.get("tokenizer", {})
    )
    model = transformers.AutoModelForTokenClassification.from_pretrained(
        settings["encoder"], id2label=dict(enumerate(TAGS)), label2id={tag: i for i, tag in enumerate(TAGS)}
    )
    arguments = transformers.TrainingArguments(
        str(folder / "progress"),
        eval_strategy="epoch",
        save_strategy="epoch",
        save_only_model=True,
        save_total_limit=1,
        load_best_model_at_end=True,
        metric_for_best_model="f1",
        report_to="none",
        use_cpu=True,
        bf16=settings["bf16"],
        **settings["training"],
    )
    trainer = transformers.Trainer(
        model,
        arguments,
        data_collator=transformers.DataCollatorForTokenClassification(tokenizer),
        train_dataset=[_example(tokenizer, row) for row in rows],
        eval_dataset=[_example(tokenizer, row) for row in development],
        processing_class=tokenizer,
        compute_metrics=_f1,
    )
    trainer.train()
    trainer.save_model(str(folder / "model"))


def _example(tokenizer: Any, row: Row) -> dict[str, list[int]]:
    """Every piece is tagged, because the pipeline cannot tell RoBERTa's punctuation from a word's tail."""
    encoded = tokenizer(row["text"], return_offsets_mapping=True, return_special_tokens_mask=True)
    tags, special = tags_of(encoded.pop("offset_mapping"), row["aspects"]), encoded.pop("special_tokens_mask")
    labels = [IGNORED if skip else TAGS.index(tag) for tag, skip in zip(tags, special, strict=True)]
    return {**encoded, "labels": labels}


def _f1(evaluated: Any) -> dict[str, float]:
    from seqeval.metrics import f1_score  # here, to stay out of the measured memory

    kept = evaluated.label_ids != IGNORED
    sides = evaluated.label_ids, evaluated.predictions.argmax(-1)
    gold, found = ([TAGS[tag] for tag in side[kept]] for side in sides)
    return {"f1": f1_score([gold], [found])}


def load(folder: Path, dtype: str) -> Extract:
    pipeline: Any = transformers.pipeline("token-classification", str(folder), dtype=dtype, device="cpu")
    knows_words = bool(pipeline.tokenizer.backend_tokenizer.model.continuing_subword_prefix)
    strategy = "first" if knows_words else "simple"

    def extract(texts: list[str], batch_size: int) -> list[list[Span]]:
        by_length = sorted(texts, key=lambda text: len(pipeline.tokenizer.encode(text)))
        results = pipeline(by_length, batch_size=batch_size, aggregation_strategy=strategy)
        found = dict(zip(by_length, results, strict=True))
        return [[trimmed(text, term["start"], term["end"]) for term in found[text]] for text in texts]

    return extract
