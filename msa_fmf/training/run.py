"""One training run, from its settings to a folder that holds the best checkpoint and its card."""

import shutil
import sys
from collections.abc import Callable, Mapping
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import torch
from transformers import TrainingArguments, set_seed

from .. import BUNDLED_CHECKPOINT, load
from ..configuration_msa_fmf import POLARITIES
from ..dataset_scripts import cache_folder
from ..modeling_msa_fmf import MsaFmfModel
from ..pipeline_msa_fmf import AspectExtractionPipeline
from ..spans_msa_fmf import tag_words
from ..words_msa_fmf import Words
from .cache import digest
from .calibration import calibrate
from .data import Data, Row, pooled, read_data
from .defaults import default_settings
from .examples import Collator, Examples
from .recipe import Recipe, expand, is_recipe, read_settings, with_recipes
from .record import corpus_of, describe_run, read_record, write_record
from .start import starting_point
from .teacher import Teacher, with_gold
from .trainer import AspectTrainer, training_arguments

# Further targets for a model of one's own: from the training rows and their words, a class for each word.
type ExtraLabels = Callable[[list[Row], Words], dict[str, np.ndarray]]

_PROGRESS = "progress"


def train(
    settings: Mapping[str, Any],
    model_class: type[MsaFmfModel] = MsaFmfModel,
    extra_labels: ExtraLabels | None = None,
) -> dict[str, Any]:
    """Trains into `settings["output_dir"]`, and gives the run's record, its `training.json`.

    Called again with the same settings and data, it resumes a stopped run, and leaves a finished one alone.
    """
    settings = dict(settings)
    if not settings.get("output_dir"):
        raise ValueError("say where the checkpoint goes: give --output_dir DIR")
    folder = Path(settings.pop("output_dir"))
    publishing = {key: settings.pop(key) for key in list(settings) if key.startswith(("hub_", "push_to_hub"))}
    asked = Recipe.from_settings(settings)
    folder_of = cache(_folder_of)
    data = read_data(asked, lambda name, texts, count: Teacher(folder_of(name)).least_sure(texts, count))
    fingerprint = digest(_identity(settings), data.train, data.development, data.unlabelled)
    record = read_record(folder)
    if not record or record["fingerprint"] != fingerprint:
        _claim(folder, fingerprint)
        built = {key: folder_of(name) for key in ("checkpoint", "teacher") if (name := settings.get(key))}
        texts = len(pooled(data.train)) + len(pooled(data.to_label))
        defaults = default_settings(Recipe.from_settings(settings | built), texts)
        recipe = Recipe.from_settings(defaults | settings | built)
        arguments = training_arguments(recipe.training, folder / _PROGRESS / fingerprint)
        teacher = Teacher(recipe.teacher, arguments.device) if recipe.teacher else None
        extract = _fit(recipe, data, teacher, arguments, model_class, extra_labels)
        with arguments.main_process_first(local=False):
            if arguments.process_index == 0:
                extract.save_pretrained(folder)
                record = describe_run(recipe, data, extract, folder, teacher)
                write_record(
                    folder,
                    {
                        **record,
                        "seed": arguments.seed,
                        "processes": arguments.world_size,
                        "fingerprint": fingerprint,
                    },
                )
                shutil.rmtree(folder / _PROGRESS)
        if arguments.process_index:
            return read_record(folder)
    if publishing.get("push_to_hub"):
        load(folder).push_to_hub(
            publishing.get("hub_model_id") or folder.resolve().name,
            private=publishing.get("hub_private_repo"),
            token=publishing.get("hub_token"),
            revision=publishing.get("hub_revision"),
        )
    return read_record(folder)


def _identity(settings: Mapping[str, Any]) -> dict[str, Any]:
    """The settings, with those of each recipe that they name in place of its path."""
    return with_recipes(settings, lambda name: _identity(read_settings(name)))


def _claim(folder: Path, fingerprint: str) -> None:
    progress = folder / _PROGRESS / fingerprint
    in_use = any(entry.name != _PROGRESS for entry in folder.glob("*"))
    if (in_use or any(folder.glob(f"{_PROGRESS}/*/checkpoint-*"))) and not progress.is_dir():
        raise FileExistsError(
            f"{folder}: it holds files that are not from these settings and data. "
            "Choose another --output_dir, or delete that one."
        )
    progress.mkdir(parents=True, exist_ok=True)


def _folder_of(checkpoint: str) -> str:
    """Where a checkpoint is. One that is named by its recipe is trained into the cache if it is not there."""
    if not is_recipe(checkpoint):
        return str(BUNDLED_CHECKPOINT) if checkpoint == "bundled" else expand(checkpoint)
    settings = read_settings(checkpoint)
    folder = cache_folder() / "runs" / digest(_identity(settings)) / settings["name"]
    train({**settings, "output_dir": folder})
    return str(folder)


def _fit(
    recipe: Recipe,
    data: Data,
    teacher: Teacher | None,
    arguments: TrainingArguments,
    model_class: type[MsaFmfModel],
    extra_labels: ExtraLabels | None,
) -> AspectExtractionPipeline:
    rows = pooled(data.train) * recipe.gold_repeats
    texts = [row["text"] for row in rows]
    set_seed(arguments.seed)
    with arguments.main_process_first():  # the others then find its work in the cache
        vocabulary_texts = [*dict.fromkeys(texts), *pooled(data.unlabelled)]
        model, tokenizer = starting_point(
            recipe, vocabulary_texts, _found_in(recipe, rows, teacher), model_class
        )
        soft_targets = teacher.soft_targets(data.to_label.values()) if teacher else None
    splitter = AspectExtractionPipeline(model, tokenizer, device="cpu").runner.splitter
    words = splitter.split(texts)
    tags, polarities, counts = tag_words(words, [row["aspects"] for row in rows])
    data.counts.update({name: count // recipe.gold_repeats for name, count in counts.items()})
    for name, count in (+data.counts).items():
        print(f"{count:,} {name}", file=sys.stderr)
    targets = {
        "labels": tags,
        "polarities": polarities,
        **(extra_labels(rows, words) if extra_labels else {}),
    }
    if soft_targets:
        texts, targets = texts + pooled(data.to_label), with_gold(targets, soft_targets)
    examples = Examples(splitter, texts, targets)

    gold = pooled(data.development)
    model_labelled = teacher.label(pooled(data.unseen)) if teacher else []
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


def _found_in(recipe: Recipe, rows: list[Row], teacher: Teacher | None) -> dict[str, Any]:
    """The config values that follow from the data."""
    if teacher:
        return {"polarity": teacher.config.polarity, "language": teacher.config.language}
    languages = {corpus.language if (corpus := corpus_of(name)) else None for name in recipe.train}
    return {
        "polarity": any(aspect.get("polarity") in POLARITIES for row in rows for aspect in row["aspects"]),
        "language": languages.pop() if len(languages) == 1 else None,
    }
