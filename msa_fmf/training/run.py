"""One training run, from its settings to a folder that holds the best checkpoint and its card."""

import os
import shutil
import sys
from collections import Counter
from collections.abc import Callable, Mapping
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import torch
from transformers import TrainingArguments, set_seed

from .. import load
from ..configuration_msa_fmf import POLARITIES
from ..dataset_scripts import Row, cache_folder
from ..modeling_msa_fmf import MsaFmfModel
from ..pipeline_msa_fmf import AspectExtractionPipeline
from ..spans_msa_fmf import tag_words
from ..words_msa_fmf import Words, WordSplitter
from .calibration import calibrate
from .data import Data, pooled, read_data
from .defaults import backbone_of, default_settings
from .examples import Collator, Examples
from .identity import claim, fingerprint_of, is_committed_recipe
from .masked_lm import adapt_encoder
from .recipe import Recipe, is_recipe, locate, read_settings
from .record import corpus_of, describe_run, read_record, write_record
from .start import starting_point
from .swapping import swap_terms
from .teacher import Teacher, with_gold
from .trainer import AspectTrainer, training_arguments

# Further targets for a model of one's own: from the training rows and their words, a class for each word.
type ExtraLabels = Callable[[list[Row], Words], dict[str, np.ndarray]]


def train(
    settings: Mapping[str, Any],
    model_class: type[MsaFmfModel] = MsaFmfModel,
    extra_labels: ExtraLabels | None = None,
) -> dict[str, Any]:
    """Trains into `settings["output_dir"]`, and gives the run's record, its `training.json`.

    Called again with the same settings and data, it resumes a stopped run, and leaves a finished one alone.
    """
    settings = {
        key: os.fspath(value) if isinstance(value, Path) else value for key, value in settings.items()
    }
    if not settings.get("output_dir"):
        raise ValueError("say where the checkpoint goes: give --output_dir DIR")
    folder = Path(settings.pop("output_dir"))
    publishing = {key: settings.pop(key) for key in list(settings) if key.startswith(("hub_", "push_to_hub"))}
    _finish_run(settings, lambda _: folder, model_class, extra_labels)
    if publishing.get("push_to_hub") and os.environ.get("RANK", "0") == "0":
        load(folder).push_to_hub(
            publishing.get("hub_model_id") or folder.resolve().name,
            private=publishing.get("hub_private_repo"),
            token=publishing.get("hub_token"),
            revision=publishing.get("hub_revision"),
        )
    return read_record(folder)


def folder_of(checkpoint: str) -> str:
    """Where a checkpoint is. One that is named by its recipe is trained into the cache if it is not there."""
    if not is_recipe(checkpoint):
        return locate(checkpoint)
    settings = read_settings(checkpoint)
    return str(_finish_run(settings, lambda key: cache_folder() / "runs" / key / settings["name"]))


def _finish_run(
    settings: dict[str, Any],
    folder_for: Callable[[str], Path],
    model_class: type[MsaFmfModel] = MsaFmfModel,
    extra_labels: ExtraLabels | None = None,
) -> Path:
    """The folder of the finished run, which `folder_for` chooses from its fingerprint."""
    built = cache(folder_of)
    chooser = cache(lambda name: Teacher(built(name)))
    data = read_data(
        Recipe.from_settings(settings), lambda name, texts, count: chooser(name).least_sure(texts, count)
    )
    fingerprint = fingerprint_of(settings, data)
    folder = folder_for(fingerprint)
    if read_record(folder).get("fingerprint") == fingerprint:
        return folder
    progress = claim(folder, fingerprint)
    given = settings | {key: built(name) for key in ("checkpoint", "teacher") if (name := settings.get(key))}
    texts = [*(row["text"] for row in pooled(data.train)), *pooled(data.to_label)]
    recipe = Recipe.from_settings(default_settings(Recipe.from_settings(given), texts) | given)
    arguments = training_arguments(recipe.training, progress, backbone_of(recipe))
    teacher = Teacher(recipe.teacher, arguments.device) if recipe.teacher else None
    extract = _fit(recipe, data, teacher, arguments, model_class, extra_labels)
    with arguments.main_process_first(local=False):
        if arguments.process_index == 0:
            extract.save_pretrained(folder)
            how = {
                "from_recipe": is_committed_recipe(settings),
                "seed": arguments.seed,
                "processes": arguments.world_size,
                "device": arguments.device.type,
                "fingerprint": fingerprint,
            }
            write_record(folder, describe_run(recipe, data, extract, folder, teacher) | how)
            shutil.rmtree(progress.parent)
    return folder


def _fit(
    recipe: Recipe,
    data: Data,
    teacher: Teacher | None,
    arguments: TrainingArguments,
    model_class: type[MsaFmfModel],
    extra_labels: ExtraLabels | None,
) -> AspectExtractionPipeline:
    labelled = pooled(data.train)
    set_seed(arguments.seed)
    found = _found_in(recipe, labelled, teacher)
    if recipe.model.get("polarity") and not (found["polarity"] or recipe.checkpoint):
        raise ValueError("polarity=True, and neither the labels nor a teacher have a polarity to learn")
    with arguments.main_process_first():  # the others then find its work in the cache
        vocabulary_texts = [*dict.fromkeys(row["text"] for row in labelled), *pooled(data.unlabelled)]
        model, tokenizer = starting_point(recipe, vocabulary_texts, found, model_class)
        soft_targets = teacher.soft_targets(data.to_label.values()) if teacher else None
    if recipe.masked_lm_epochs:
        adapt_encoder(model, tokenizer, recipe, vocabulary_texts)
    splitter = WordSplitter(tokenizer, model.piece_roles.numpy(), model.config.window)
    data.counts.update(_tagged(labelled, splitter)[-1])
    if not model.config.polarity and "polarity" not in recipe.model:
        unused = "polarity labels left unused, as the model has no polarity head"
        data.counts[unused] = _count_polarities(labelled)
    for name, count in (+data.counts).items():
        print(f"{count:,} {name}", file=sys.stderr)
    rows = labelled * recipe.gold_repeats
    for source in data.train.values():
        rows += swap_terms(source, recipe.swapped_copies, arguments.seed)
    texts = [row["text"] for row in rows]
    words, tags, polarities, _ = _tagged(rows, splitter)
    targets = {
        "labels": tags,
        "polarities": polarities,
        **(extra_labels(rows, words) if extra_labels else {}),
    }
    if soft_targets:
        texts, targets = texts + pooled(data.to_label), with_gold(targets, soft_targets)
    examples = Examples(splitter, texts, targets)

    gold = pooled(data.development)
    model_labelled = teacher.label(pooled(data.checks)) if teacher else []
    if not gold + model_labelled:
        raise ValueError(
            "there is no text to choose the best checkpoint on: give --development FILE or --holdout N"
        )
    trainer = AspectTrainer(
        model,
        arguments,
        data_collator=Collator(examples, splitter, piece_roles=model.piece_roles.numpy(), noise=recipe.noise),
        train_dataset=examples,
        eval_dataset=gold + model_labelled,
        processing_class=tokenizer,
        adversarial=recipe.adversarial,
    )
    trainer.train(resume_from_checkpoint=trainer.last_whole_checkpoint())
    trainer.accelerator.unwrap_model(trainer.model_wrapped, keep_fp32_wrapper=False)
    if recipe.half_vectors:
        with torch.no_grad():
            for table in model.backbone.vectors.parameters():
                table.copy_(table.half())
    extract = trainer.pipeline()
    calibrate(extract, gold or model_labelled)
    return extract


def _tagged(rows: list[Row], splitter: WordSplitter) -> tuple[Words, np.ndarray, np.ndarray, Counter[str]]:
    words = splitter.split([row["text"] for row in rows])
    return words, *tag_words(words, [row["aspects"] for row in rows])


def _found_in(recipe: Recipe, rows: list[Row], teacher: Teacher | None) -> dict[str, Any]:
    """The config values that follow from the data."""
    if teacher:
        return {"polarity": teacher.config.polarity, "language": teacher.config.language}
    languages = {corpus.language if (corpus := corpus_of(name)) else None for name in recipe.train}
    return {
        "polarity": _count_polarities(rows) > 0,
        "language": languages.pop() if len(languages) == 1 else None,
    }


def _count_polarities(rows: list[Row]) -> int:
    return sum(aspect.get("polarity") in POLARITIES for row in rows for aspect in row["aspects"])
