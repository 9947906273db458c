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


def open_checkpoint(
    checkpoint: str | os.PathLike[str], revision: str | None = None, **config: Any
) -> tuple[MsaFmfModel, TokenizersBackend]:
    """The model and tokenizer in a folder or Hub repository. `config` overrides values of its config."""
    name = os.fspath(checkpoint)
    if (Path(name).exists() or Path(name).is_absolute()) and not Path(name, "config.json").is_file():
        raise FileNotFoundError(f"{name}: not a checkpoint, which is a folder with a config.json")
    kind = MsaFmfConfig.get_config_dict(name, revision=revision)[0].get("model_type")
    if kind != MsaFmfConfig.model_type:
        raise ValueError(f"{name}: not an MSA-FMF checkpoint; its model_type is {kind!r}")
    try:
        with _no_progress_bars():
            model, report = MsaFmfModel.from_pretrained(
                name, revision=revision, use_safetensors=True, output_loading_info=True, **config
            )
    except SafetensorError as error:
        raise ValueError(f"{name}: its weights are damaged ({error})") from error
    if report["missing_keys"]:
        raise ValueError(f"{name}: its weights lack {sorted(report['missing_keys'])}")
    return model, TokenizersBackend.from_pretrained(name, revision=revision)


@contextmanager
def _no_progress_bars() -> Iterator[None]:
    shown = logging.is_progress_bar_enabled()
    logging.disable_progress_bar()
    try:
        yield
    finally:
        if shown:
            logging.enable_progress_bar()
