"""Opens a checkpoint with the installed classes."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from safetensors import SafetensorError
from transformers import TokenizersBackend
from transformers.utils import logging

from .configuration_msa_fmf import MsaFmfConfig
from .modeling_msa_fmf import MsaFmfModel

_ESSENTIAL_FILES = ("config.json", "tokenizer.json", "tokenizer_config.json")


def read_config(name: str, revision: str | None = None) -> dict[str, Any]:
    """The config values in a folder or Hub repository, which must hold one of our checkpoints."""
    is_path = Path(name).exists() or Path(name).is_absolute() or name.startswith(".")
    if is_path and (absent := [file for file in _ESSENTIAL_FILES if not Path(name, file).is_file()]):
        raise FileNotFoundError(f"{name}: not a checkpoint, which is a folder with {', '.join(absent)}")
    values = MsaFmfConfig.get_config_dict(name, revision=revision)[0]
    if (kind := values.get("model_type")) != MsaFmfConfig.model_type:
        raise ValueError(f"{name}: not an MSA-FMF checkpoint; its model_type is {kind!r}")
    return values


def open_checkpoint(
    checkpoint: str | os.PathLike[str], revision: str | None = None, **config: Any
) -> tuple[MsaFmfModel, TokenizersBackend]:
    """The model and tokenizer in a folder or Hub repository. `config` overrides values of its config."""
    name = os.fspath(checkpoint)
    read_config(name, revision)
    model = _open_model(name, revision=revision, **config)
    try:
        return model, TokenizersBackend.from_pretrained(name, revision=revision or "main")
    except ValueError as error:
        raise ValueError(f"{name}: its tokenizer is damaged ({error})") from error


def _open_model(name: str, **options: Any) -> MsaFmfModel:
    try:
        with _no_progress_bars():
            model, report = MsaFmfModel.from_pretrained(
                name,
                use_safetensors=True,
                attn_implementation=None,  # a config could name a kernel to download and run
                use_kernels=False,  # and on a GPU, transformers would fetch others unasked
                ignore_mismatched_sizes=True,  # and refuse them below, by name
                output_loading_info=True,
                **options,
            )
    except SafetensorError as error:
        raise ValueError(f"{name}: its weights are damaged ({error})") from error
    if unfit := sorted([*report["missing_keys"], *(key for key, *_ in report["mismatched_keys"])]):
        raise ValueError(f"{name}: its weights do not fit its config, starting with {unfit[0]}")
    return model


@contextmanager
def _no_progress_bars() -> Iterator[None]:
    shown = logging.is_progress_bar_enabled()
    logging.disable_progress_bar()
    try:
        yield
    finally:
        if shown:
            logging.enable_progress_bar()
