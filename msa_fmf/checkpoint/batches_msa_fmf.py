"""Texts to chunks, and their words to batches of like length. It serves any runtime, and needs no torch."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sized
from contextlib import AbstractContextManager, suppress
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from tqdm.auto import tqdm

from .spans_msa_fmf import POLARITIES, TAGS
from .texts_msa_fmf import as_text
from .words_msa_fmf import Words, WordSplitter

Map = Callable[..., Iterable[Any]]
Answers = tuple[np.ndarray, np.ndarray]  # the indices of some words, and their logits

# Enough text at a time to fill batches of equal length, and little enough to keep memory flat.
_CHUNK_CHARACTERS = 600_000
_CHUNK_TEXTS = 8192

# Time steps in a batch: on a CPU, as many as stay in its cache.
_BATCH_STEPS = {
    ("bilstm", "cpu"): 2048,
    ("encoder", "cpu"): 1024,
    ("bilstm", "gpu"): 65536,
    ("encoder", "gpu"): 16384,
}


def chunks(values: Iterable[Any], progress: bool | None) -> Iterator[list[str]]:
    """Runs of texts. By default, a long job shows a progress bar on a terminal."""
    total = len(values) if isinstance(values, Sized) else None
    hidden = None if progress is None else not progress
    chunk: list[str] = []
    characters = 0
    with tqdm(total=total, unit=" texts", delay=1, leave=False, disable=hidden) as bar:
        for index, value in enumerate(values):
            chunk.append(text := as_text(value, f"input {index}"))
            characters += len(text)
            if characters >= _CHUNK_CHARACTERS or len(chunk) == _CHUNK_TEXTS:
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

    def __init__(self, config: Any, tokenizer: Any, piece_roles: np.ndarray, on_cpu: bool) -> None:
        self.splitter = WordSplitter(tokenizer, piece_roles, config.window)
        self._classes = len(TAGS) + len(POLARITIES) * config.polarity
        self._steps_are_words = config.backbone == "bilstm"
        self._batch_steps = _BATCH_STEPS[config.backbone, "cpu" if on_cpu else "gpu"]

    @abstractmethod
    def _word_logits(self, input_ids: np.ndarray, attention_mask: np.ndarray) -> np.ndarray:
        """(batch, words, classes)"""

    @abstractmethod
    def _streams(self, batches: int) -> AbstractContextManager[Map]:
        """A `map` that gives each core batches of its own, which beats sharing each small kernel."""

    def __call__(self, words: Words, batch_size: int | None = None) -> np.ndarray:
        batches = list(self._batches(words, batch_size))
        with self._streams(len(batches)) as map_:
            return self._join(words, map_(partial(self._answer, words), batches))

    def over(self, chunks: Iterable[Words], batch_size: int | None) -> Iterator[tuple[Words, np.ndarray]]:
        """Each chunk with its logits."""
        return ((words, self(words, batch_size)) for words in chunks)

    def _batches(self, words: Words, batch_size: int | None) -> Iterator[np.ndarray]:
        windows = self.splitter.windows(words)
        first, end = windows[:, 0], windows[:, 3]
        steps = end - first if self._steps_are_words else words.piece_bounds[end] - words.piece_bounds[first]
        order = np.argsort(-steps, kind="stable")
        done = 0
        while done < len(order):
            size = batch_size or max(1, self._batch_steps // int(steps[order[done]]))
            yield windows[order[done : done + size]]
            done += size

    def _answer(self, words: Words, windows: np.ndarray) -> Answers:
        read_from, answer_from, answer_to, read_to = windows.T
        logits = self._word_logits(*self.splitter.inputs(words, read_from, read_to))
        read = read_from[:, None] + np.arange(logits.shape[1])
        answered = (answer_from[:, None] <= read) & (read < answer_to[:, None])
        return read[answered], logits[answered]

    def _join(self, words: Words, answers: Iterable[Answers]) -> np.ndarray:
        logits = np.empty((len(words), self._classes), dtype=np.float32)
        for indices, found in answers:
            logits[indices] = found
        return logits
