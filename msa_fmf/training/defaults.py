"""The settings that a recipe may leave out, which depend on where it starts and how much text it has."""

from typing import Any

from ..checkpoints import read_config
from .recipe import Recipe

_ALWAYS: dict[str, Any] = {
    "eval_strategy": "epoch",
    "save_strategy": "epoch",
    "logging_strategy": "epoch",
    "save_total_limit": 1,
    "load_best_model_at_end": True,
    "metric_for_best_model": "mean_f1",
    "per_device_train_batch_size": 16,
    "warmup_steps": 0.1,
    "report_to": "none",
}
_NEW: dict[str, dict[str, Any]] = {
    "bilstm": {"learning_rate": 2e-3, "num_train_epochs": 25},
    "encoder": {"learning_rate": 4e-5, "num_train_epochs": 4, "weight_decay": 0.01, "dropout": 0.1},
}
# Fusion added nothing to an encoder in benchmarks/results/trials.md, so a run has to ask for it.
_PLAIN_CLASSIFIER = {"classifier_sees": ["last_layer"]}
_FUSION_KEYS = {"encoder_layers", "attention_heads", "attention_size"}
_FINE_TUNED: dict[str, dict[str, Any]] = {
    # With a student's light dropout, fifty rows are learned by heart and leave it worse than it was.
    "bilstm": {"learning_rate": 1e-3, "num_train_epochs": 8, "freeze_vectors": True, "dropout": 0.5},
    "encoder": {"learning_rate": 3e-5, "num_train_epochs": 3, "weight_decay": 0.01},
}
_STUDENT = {
    "general_vector_size": 128,
    "domain_vector_size": 64,
    "vocabulary_size": 40_000,
    "ngram_buckets": 15_000,
    "lstm_size": 128,
    "attention_size": 128,
    "attention_heads": 4,
    "dropout": 0.1,
    "freeze_vectors": False,
    "half_vectors": True,
    "noise": 0.03,
    "gold_repeats": 3,
    "learning_rate": 5e-3,
    "warmup_steps": 0.03,
    "per_device_train_batch_size": 128,
    "num_train_epochs": 8,
}
_CHARACTERS_IN_A_SENTENCE = 80
# A few epochs over a few rows are too few steps to learn in.
_SHORT_RUN: dict[str, Any] = {
    "max_steps": 100,
    "load_best_model_at_end": False,  # a handful of development rows would choose at random
    **dict.fromkeys(["eval_strategy", "save_strategy", "logging_strategy"], "steps"),
    **dict.fromkeys(["eval_steps", "save_steps", "logging_steps"], 0.2),
}


def backbone_of(recipe: Recipe) -> str:
    """Here and below, the recipe's `checkpoint`, if any, is a folder or a repository."""
    if recipe.checkpoint:
        return read_config(recipe.checkpoint)["backbone"]
    return "encoder" if recipe.encoder else "bilstm"


def default_settings(recipe: Recipe, texts: list[str]) -> dict[str, Any]:
    """For a run on `texts`."""
    if recipe.checkpoint:
        start = _FINE_TUNED[backbone_of(recipe)]
    elif recipe.encoder:
        start = _NEW["encoder"] | ({} if recipe.model.keys() & _FUSION_KEYS else _PLAIN_CLASSIFIER)
    else:
        start = _STUDENT if recipe.teacher else _NEW["bilstm"]
    settings = _ALWAYS | start
    planned = settings | recipe.training
    sentences = sum(max(1, len(text) // _CHARACTERS_IN_A_SENTENCE) for text in texts)
    steps = planned["num_train_epochs"] * sentences / planned["per_device_train_batch_size"]
    if steps < _SHORT_RUN["max_steps"] and not recipe.training.keys() & {"num_train_epochs", "max_steps"}:
        del settings["num_train_epochs"]
        return settings | _SHORT_RUN
    return settings
