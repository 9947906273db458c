"""Extracts without torch, whose import takes seconds and most of a gigabyte."""

import ctypes
import json
import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import numpy as np
from safetensors import SafetensorError
from safetensors.numpy import load_file
from transformers import TokenizersBackend

from ..batches_msa_fmf import chunks
from ..spans_msa_fmf import Aspect, find_aspects
from .graph import TABLES, fits, fits_settings
from .runner import GraphRunner


class StandaloneExtractor:
    """Gives what the pipeline gives for an iterator of texts."""

    def __init__(self, config: Any, runner: GraphRunner, min_score: float, progress: bool | None) -> None:
        self.model = SimpleNamespace(config=config)
        self._runner, self._min_score, self._progress = runner, min_score, progress

    def __call__(self, texts: Iterable[Any]) -> Iterator[list[Aspect]]:
        words = map(self._runner.splitter.split, chunks(texts, self._progress, self._runner.chunks_at_once))
        for output in self._runner.over(words, None):
            yield from find_aspects(*output, self.model.config, self._min_score)


def open_standalone(
    folder: Path, device: str | None, min_score: float, progress: bool | None
) -> StandaloneExtractor | None:
    """None where the pipeline is needed: for a GPU, another kind of model, or to say what is wrong."""
    if device != "cpu" and (device is not None or _has_cuda_driver()):
        return None
    with suppress(OSError, ValueError, TypeError, AttributeError, SafetensorError):
        config = SimpleNamespace(**json.loads((folder / "config.json").read_bytes()))
        if not (fits_settings(config) and _is_sound(config) and (folder / "tokenizer_config.json").is_file()):
            return None
        weights = {name: _widen(weight) for name, weight in load_file(folder / "model.safetensors").items()}
        rows = [config.vocab_size, config.vocab_size, config.ngram_buckets]
        if fits(config, weights) and [len(weights[name]) for name in TABLES] == rows:
            runner = GraphRunner(config, TokenizersBackend.from_pretrained(folder), weights, _threads)
            return StandaloneExtractor(config, runner, min_score, progress)
    return None


def _is_sound(config: Any) -> bool:
    """Of the settings that the graph leaves free. `MsaFmfConfig` would import torch to check them."""
    is_calibrated = len(config.score_calibration) == 2 and config.polarity_temperature > 0
    return config.model_type == "msa-fmf" and config.window >= 32 and is_calibrated


def _widen(weight: np.ndarray) -> np.ndarray:
    return weight if weight.dtype.kind == "i" else weight.astype(np.float32, copy=False)


def _threads() -> int:
    """As for torch, OMP_NUM_THREADS sets a limit."""
    cores, limit = os.process_cpu_count() or 1, os.environ.get("OMP_NUM_THREADS", "")
    return min(cores, int(limit) or cores) if limit.isdecimal() else cores


def _has_cuda_driver() -> bool:
    try:
        ctypes.CDLL("nvcuda.dll" if os.name == "nt" else "libcuda.so.1")
    except OSError:
        return Path("/dev/kfd").exists()  # AMD's driver, which torch also calls cuda
    return True
