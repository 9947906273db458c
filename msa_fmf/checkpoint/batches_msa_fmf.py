"""Texts to chunks, and their words to batches of like length. It serves any runtime, and needs no torch."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sized
from contextlib import AbstractContextManager, suppress
from pathlib import Path
from typing import Any

import numpy as np
from tqdm.auto import tqdm

from .spans_msa_fmf import POLARITIES, TAGS
from .texts_msa_fmf import as_text
from .words_msa_fmf import Words, WordSplitter

Map = Callable[..., Iterable[Any]]

# Enough text at a time to fill batches of equal length, and little enough to keep memory flat.
_CHUNK_CHARACTERS = 600_000
_CHUNK_TEXTS = 8192


def chunks(values: Iterable[Any], progress: bool | None, at_once: int) -> Iterator[list[str]]:
    """Runs of texts, for a reader that holds `at_once` of them.

    By default, a long job shows a progress bar on a terminal.
    """
    total = len(values) if isinstance(values, Sized) else None
    hidden = None if progress is None else not progress
    chunk: list[str] = []
    characters = 0
    with tqdm(total=total, unit=" texts", delay=1, leave=False, disable=hidden) as bar:
        for index, value in enumerate(values):
            chunk.append(text := as_text(value, f"input {index}"))
            characters += len(text)
            if characters * at_once >= _CHUNK_CHARACTERS or len(chunk) * at_once >= _CHUNK_TEXTS:
                yield chunk
                bar.update(len(chunk))
                chunk, characters = [], 0
        if chunk:
            yield chunk


def usable_cores(threads: int, cgroup: Path = Path("/sys/fs/cgroup")) -> int:
    """`threads`, held to a container's CPU quota."""
    for files in (["cpu.max"], ["cpu/cpu.cfs_quota_us", "cpu/cpu.cfs_period_us"]):
        with suppress(OSError, ValueError):  # no such file, or the quota is "max"
            quota, period = map(int, " ".join((cgroup / name).read_text() for name in files).split())
            if quota > 0:
                return min(threads, math.ceil(quota / period))
    return threads


class Runner(ABC):
    """Gives the logits of every word in some `Words`. A subclass supplies the network and its threads."""

    chunks_at_once = 1  # how many `over` holds

    def __init__(self, config: Any, tokenizer: Any, piece_roles: np.ndarray, batch_steps: int) -> None:
        """`batch_steps` is the time steps in a batch: words for a BiLSTM, and pieces for an encoder."""
        self.splitter = WordSplitter(tokenizer, piece_roles, config.window)
        self._classes = len(TAGS) + len(POLARITIES) * config.polarity
        self._steps_are_words = config.backbone == "bilstm"
        self._batch_steps = batch_steps

    @abstractmethod
    def _word_logits(self, input_ids: np.ndarray, attention_mask: np.ndarray) -> np.ndarray:
        """(batch, words, classes)"""

    @abstractmethod
    def _streams(self, batches: int) -> AbstractContextManager[Map]:
        """A `map` that gives each core batches of its own, which beats sharing each small kernel."""

    def __call__(self, words: Words, batch_size: int | None = None) -> np.ndarray:
        batches = self._batches(words, batch_size)
        with self._streams(len(batches)) as map_:
            return self._join(words, batches, self._start(words, batches, map_))

    def over(self, chunks: Iterable[Words], batch_size: int | None) -> Iterator[tuple[Words, np.ndarray]]:
        """Each chunk with its logits."""
        return ((words, self(words, batch_size)) for words in chunks)

    def _batches(self, words: Words, batch_size: int | None) -> list[np.ndarray]:
        """The windows of each batch."""
        windows = self.splitter.windows(words)
        if len(windows) == 1:
            return [windows]
        first, end = windows[:, 0], windows[:, 3]
        steps = end - first if self._steps_are_words else words.piece_bounds[end] - words.piece_bounds[first]
        order = np.argsort(-steps, kind="stable")
        batches, done = [], 0
        while done < len(order):
            size = batch_size or max(1, self._batch_steps // int(steps[order[done]]))
            batches.append(windows[order[done : done + size]])
            done += size
        return batches

    def _start(self, words: Words, batches: list[np.ndarray], map_: Map) -> Iterable[np.ndarray]:
        inputs = (self.splitter.inputs(words, windows[:, 0], windows[:, 3]) for windows in batches)
        return map_(lambda batch: self._word_logits(*batch), inputs)

    def _join(self, words: Words, batches: list[np.ndarray], outputs: Iterable[np.ndarray]) -> np.ndarray:
        logits = np.empty((len(words), self._classes), dtype=np.float32)
        for windows, output in zip(batches, outputs, strict=True):
            read = windows[:, :1] + np.arange(output.shape[1])
            answered = (windows[:, 1:2] <= read) & (read < windows[:, 2:3])
            logits[read[answered]] = output[answered]
        return logits
