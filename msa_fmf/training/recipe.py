"""A run's settings: a YAML recipe, with flags overriding it.

The keys are flat. Each is a field of `Recipe`, of `MsaFmfConfig` or of `TrainingArguments`.
"""

import argparse
import difflib
import os
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any

import yaml
from transformers import HfArgumentParser, PreTrainedConfig, TrainingArguments

from ..configuration_msa_fmf import MsaFmfConfig


@dataclass(frozen=True)
class TextSource:
    """The `first` texts of a file of unlabelled reviews. Word vectors learn from them all.

    A teacher labels a `sample` of them: at random, or those that the checkpoint `chosen_by` is least sure of.
    """

    file: str
    first: int | None = None
    sample: int | None = None
    chosen_by: str | None = None


@dataclass(frozen=True)
class Recipe:
    """What to learn from and where to start. docs/training.md explains each field."""

    name: str | None = None
    description: str = ""
    limits: list[str] = field(default_factory=list)
    credits: list[str] = field(default_factory=list)

    train: list[str] = field(default_factory=list)
    train_size: int | None = None
    development: list[str] = field(default_factory=list)
    holdout: int = 150
    test: list[str] = field(default_factory=list)
    exclude: list[str] = field(default_factory=list)
    unlabelled: list[TextSource] = field(default_factory=list)
    text_column: str | None = None

    checkpoint: str | None = None
    encoder: str | None = None
    general_vectors: str | None = None
    domain_vectors: str | None = None
    vocabulary_size: int = 50_000
    lowercase: bool = True
    half_vectors: bool = False

    teacher: str | None = None
    gold_repeats: int = 1
    noise: float = 0.0

    model: dict[str, Any] = field(default_factory=dict)  # values for `MsaFmfConfig`
    training: dict[str, Any] = field(default_factory=dict)  # values for `TrainingArguments`

    @classmethod
    def from_settings(cls, settings: Mapping[str, Any]) -> Recipe:
        for key in settings.keys() - _RECIPE_KEYS - _MODEL_KEYS - _TRAINING_KEYS:
            close = difflib.get_close_matches(key, [*_RECIPE_KEYS, *_MODEL_KEYS, *_TRAINING_KEYS], n=1)
            raise ValueError(f"unknown setting {key!r}" + (f"; did you mean {close[0]!r}?" if close else ""))
        own = {key: value for key, value in settings.items() if key in _RECIPE_KEYS}
        for key in own.keys() & _LIST_KEYS:
            own[key] = own[key] if isinstance(own[key], list) else [] if own[key] is None else [own[key]]
        own["unlabelled"] = [_text_source(source) for source in own.get("unlabelled", [])]
        recipe = cls(
            **own,
            model={key: value for key, value in settings.items() if key in _MODEL_KEYS},
            training={key: value for key, value in settings.items() if key in _TRAINING_KEYS},
        )
        if recipe.checkpoint and recipe.encoder:
            raise ValueError(f"give checkpoint={recipe.checkpoint!r} or encoder={recipe.encoder!r}, not both")
        if recipe.teacher and not recipe.unlabelled:
            raise ValueError("a teacher needs text to label: give --unlabelled FILE")
        if not (recipe.train or recipe.teacher):
            raise ValueError("there is nothing to learn from: give a recipe, or --train FILE")
        return recipe


def _names(dataclass_: Any) -> set[str]:
    return {entry.name for entry in fields(dataclass_) if entry.init}


_RECIPE_KEYS = _names(Recipe) - {"model", "training"}
_MODEL_KEYS = _names(MsaFmfConfig) - _names(PreTrainedConfig)
_TRAINING_KEYS = _names(TrainingArguments)
_TEXT_LIST_KEYS = {"limits", "credits", "train", "development", "test", "exclude", "unlabelled"}
_LIST_KEYS = _TEXT_LIST_KEYS | {"classifier_sees", "encoder_layers", "score_calibration"}


class _Loader(yaml.SafeLoader):
    """Reads 4e-5 as the number that it is in YAML 1.2. PyYAML follows 1.1, where it is a string."""


_Loader.add_implicit_resolver("tag:yaml.org,2002:float", re.compile(r"^\d+[eE][-+]?\d+$"), list("0123456789"))


def _text_source(source: Any) -> TextSource:
    try:
        return TextSource(**source) if isinstance(source, dict) else TextSource(source)
    except TypeError:
        raise ValueError(
            f"unlabelled: {source} must have a file, and may have first, sample and chosen_by"
        ) from None


def is_recipe(name: str) -> bool:
    return name.endswith((".yaml", ".yml"))


def with_recipes(settings: Any, replace: Callable[[str], Any]) -> Any:
    """`settings`, with each recipe that they name put through `replace`."""
    if isinstance(settings, Mapping):
        return {key: with_recipes(value, replace) for key, value in settings.items()}
    if isinstance(settings, list):
        return [with_recipes(value, replace) for value in settings]
    return replace(settings) if isinstance(settings, str) and is_recipe(settings) else settings


def read_settings(path: str | os.PathLike[str]) -> dict[str, Any]:
    """A recipe's settings, over those of its `base`. Other recipes are named relative to its folder."""
    path = Path(path)
    try:
        settings = yaml.load(path.read_bytes(), _Loader)
    except yaml.YAMLError as error:
        raise ValueError(f"{path}: not valid YAML: {error}") from None
    if not isinstance(settings, dict):
        raise ValueError(f"{path}: a recipe is a mapping of settings to values")
    settings = with_recipes(settings, lambda name: str(path.parent / name))
    base = read_settings(settings.pop("base")) if "base" in settings else {}
    return {**base, "name": path.stem, **settings}


def parse_flags(flags: Sequence[str]) -> dict[str, Any]:
    """The settings that `flags` give, and no defaults."""
    dataclass_: Any = TrainingArguments
    parser = HfArgumentParser(dataclass_, prog="msa-fmf train", usage=argparse.SUPPRESS, allow_abbrev=False)
    text_keys = _TEXT_LIST_KEYS | {"language"}
    text_keys |= {entry.name for entry in fields(Recipe) if entry.type in (str, str | None)}
    for key in sorted(_RECIPE_KEYS | _MODEL_KEYS):
        parser.add_argument(
            *dict.fromkeys([f"--{key}", f"--{key.replace('_', '-')}"]),
            type=str if key in text_keys else lambda value: yaml.load(value, _Loader),
            nargs="*" if key in _LIST_KEYS else None,
        )
    unset = object()
    given = parser.parse_args(flags, argparse.Namespace(**dict.fromkeys(vars(parser.parse_args([])), unset)))
    return {key: value for key, value in vars(given).items() if value is not unset}


def expand(name: str) -> str:
    """A file's name, with the environment's variables filled in."""
    if (variable := re.search(r"\$\{(\w+)\}", name)) and variable[1] not in os.environ:
        raise ValueError(f"{name}: set the environment variable {variable[1]}")
    return os.path.expandvars(name)
