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
from huggingface_hub.dataclasses import type_validator
from transformers import HfArgumentParser, PreTrainedConfig, TrainingArguments

from .. import BUNDLED_CHECKPOINT
from ..configuration_msa_fmf import MsaFmfConfig


@dataclass(frozen=True)
class TextSource:
    """The `first` texts of a file of unlabelled reviews. Word vectors learn from them all.

    A teacher labels a `sample` of them: at random, or those that the checkpoint `chosen_by` is least sure of.
    It also labels up to `spliced` new texts, each made from two of the file's.
    """

    file: str
    first: int | None = None
    sample: int | None = None
    chosen_by: str | None = None
    spliced: int = 0

    def __post_init__(self) -> None:
        _check_values(vars(self), TextSource)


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
    domain_vector_passes: int | None = None
    vocabulary_size: int = 50_000
    lowercase: bool = True
    half_vectors: bool = False

    masked_lm_epochs: float = 0.0
    masked_lm_batch_size: int = 32

    teacher: str | None = None
    gold_repeats: int = 1
    swapped_copies: int = 0
    noise: float = 0.0
    adversarial: float = 0.0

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
        recipe._check()
        return recipe

    def _check(self) -> None:
        _check_values(vars(self), Recipe)
        _check_values(self.model, MsaFmfConfig)
        _check_values(self.training, TrainingArguments)
        if self.checkpoint and self.encoder:
            raise ValueError(f"give checkpoint={self.checkpoint!r} or encoder={self.encoder!r}, not both")
        if self.teacher and not self.unlabelled:
            raise ValueError("a teacher needs text to label: give --unlabelled FILE")
        if self.masked_lm_epochs and not self.encoder:
            raise ValueError("masked_lm_epochs trains a plain encoder further: give --encoder NAME")
        if not (self.train or self.teacher):
            raise ValueError("there is nothing to learn from: give a recipe, or --train FILE")
        if self.teacher and self.model.get("head") == "crf":
            raise ValueError("head='crf' cannot learn from a teacher, whose labels are distributions")
        if "resume_from_checkpoint" in self.training:
            raise ValueError(
                "leave out resume_from_checkpoint: the same command resumes, and --checkpoint fine-tunes"
            )


def _check_values(values: Mapping[str, Any], owner: Any) -> None:
    """Refuses a value that is not of its field's type in the dataclass `owner`, or is too small."""
    for entry in fields(owner):
        if entry.name not in values or (owner is TrainingArguments and entry.type not in (int, float, bool)):
            continue
        value = values[entry.name]
        try:
            whole = entry.type is float and type(value) is int
            type_validator(entry.name, float(value) if whole else value, entry.type)
        except TypeError:
            wanted = entry.type.__name__ if isinstance(entry.type, type) else entry.type
            raise ValueError(f"{entry.name}={value!r} must be of type {wanted}") from None
        if value is not None and entry.name in _LEAST and value < _LEAST[entry.name]:
            raise ValueError(f"{entry.name}={value!r} must be at least {_LEAST[entry.name]}")


def _names(dataclass_: Any) -> set[str]:
    return {entry.name for entry in fields(dataclass_) if entry.init}


_RECIPE_KEYS = _names(Recipe) - {"model", "training"}
_MODEL_KEYS = _names(MsaFmfConfig) - _names(PreTrainedConfig)
_TRAINING_KEYS = _names(TrainingArguments)
_TEXT_LIST_KEYS = {"limits", "credits", "train", "development", "test", "exclude", "unlabelled"}
_LIST_KEYS = _TEXT_LIST_KEYS | {"classifier_sees", "encoder_layers", "score_calibration"}
_CHECKPOINT_KEYS = {"base", "checkpoint", "teacher", "chosen_by"}
_COUNT_KEYS = (
    "first", "sample", "train_size", "vocabulary_size", "gold_repeats", "per_device_train_batch_size",
    "masked_lm_batch_size", "domain_vector_passes",
)  # fmt: skip
_AMOUNT_KEYS = (
    "holdout", "spliced", "swapped_copies", "noise", "adversarial", "num_train_epochs", "masked_lm_epochs",
)  # fmt: skip
_LEAST = dict.fromkeys(_AMOUNT_KEYS, 0) | dict.fromkeys(_COUNT_KEYS, 1)


class _Loader(yaml.SafeLoader):
    """Reads 4e-5 as the number that it is in YAML 1.2. PyYAML follows 1.1, where it is a string."""


_Loader.add_implicit_resolver("tag:yaml.org,2002:float", re.compile(r"^\d+[eE][-+]?\d+$"), list("0123456789"))


def _text_source(source: Any) -> TextSource:
    try:
        return TextSource(**source) if isinstance(source, dict) else TextSource(os.fspath(source))
    except TypeError:
        raise ValueError(
            f"unlabelled: {source} must have a file, and may have first, sample, chosen_by and spliced"
        ) from None


def is_recipe(name: str) -> bool:
    return name.endswith((".yaml", ".yml"))


def with_recipes(settings: Any, replace: Callable[[str], Any], key: str | None = None) -> Any:
    """`settings`, with each recipe that they name put through `replace`."""
    if isinstance(settings, Mapping):
        return {key: with_recipes(value, replace, key) for key, value in settings.items()}
    if isinstance(settings, list):
        return [with_recipes(value, replace) for value in settings]
    return replace(settings) if key in _CHECKPOINT_KEYS and is_recipe(str(settings)) else settings


def read_settings(path: str | os.PathLike[str], named_by: tuple[Path, ...] = ()) -> dict[str, Any]:
    """A recipe's settings, over those of its `base`. Other recipes are named relative to its folder."""
    path = Path(path)
    if not is_recipe(path.name):
        raise ValueError(f"{path}: a recipe is a .yaml file; labelled data goes after --train")
    if path.resolve() in named_by:
        raise ValueError(f"{path}: this recipe depends on itself")
    try:
        settings = yaml.load(path.read_bytes(), _Loader)
    except yaml.YAMLError as error:
        raise ValueError(f"{path}: not valid YAML: {error}") from None
    if not isinstance(settings, dict):
        raise ValueError(f"{path}: a recipe is a mapping of settings to values")
    settings = with_recipes(settings, lambda name: str(path.parent / name))
    named_by = (*named_by, path.resolve())
    base = read_settings(str(settings.pop("base")), named_by) if "base" in settings else {}
    with_recipes(settings, lambda name: read_settings(name, named_by))  # fails now, and not hours into a run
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
    nothing = argparse.Namespace(**dict.fromkeys(vars(parser.parse_args([])), unset))
    given, unknown = parser.parse_known_args(flags, nothing)
    if unknown:
        raise ValueError(f"unknown arguments: {' '.join(unknown)}. A recipe comes before any flag.")
    return {key: value for key, value in vars(given).items() if value is not unset}


def expand(name: str) -> str:
    """A file's name, with the environment's variables filled in."""
    if (variable := re.search(r"\$\{(\w+)\}", name)) and variable[1] not in os.environ:
        raise ValueError(f"{name}: set the environment variable {variable[1]}")
    return os.path.expandvars(name)


def locate(name: str) -> str:
    """The file, folder or repository that a setting names."""
    return str(BUNDLED_CHECKPOINT) if name == "bundled" else expand(name)
