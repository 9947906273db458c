"""Training examples, their order, and their batches."""

import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import batched
from typing import Any

import numpy as np
import torch
from torch.utils.data import Dataset, Sampler

from ..spans_msa_fmf import IGNORED
from ..words_msa_fmf import FIRST_PIECE, WordSplitter
from .noise import add_noise

# Of this many batches at a time, each gets sentences of like length.
_BATCHES_SORTED_TOGETHER = 50


class Examples(Dataset[np.ndarray]):
    """An example is a window of words, given as their indices into each of the `targets`."""

    def __init__(self, splitter: WordSplitter, texts: Sequence[str], targets: dict[str, np.ndarray]) -> None:
        self.targets, self._texts = targets, texts
        windows, places, texts_done, words_done = [], [], 0, 0
        for chunk in batched(texts, 10_000, strict=False):
            words = splitter.split(chunk)
            windows.append(splitter.windows(words)[:, [0, 3]] + words_done)
            owners = np.repeat(np.arange(len(chunk)), np.diff(words.text_bounds)) + texts_done
            places.append(np.stack([owners, words.starts, words.ends], axis=1).astype(np.int32))
            texts_done, words_done = texts_done + len(chunk), words_done + len(words)
        self.windows, self._places = np.concatenate(windows), np.concatenate(places)

    def spellings(self, row: np.ndarray) -> list[str]:
        return [self._texts[text][start:end] for text, start, end in self._places[row].tolist()]

    def __len__(self) -> int:
        return len(self.windows)

    def __getitem__(self, index: int) -> np.ndarray:
        return np.arange(*self.windows[index])


class LikeLengths(Sampler[int]):
    """Shuffled batches with little padding. The seed and epoch decide the order, so a run resumes."""

    def __init__(self, examples: Examples, batch_size: int, seed: int) -> None:
        self._lengths = np.diff(examples.windows)[:, 0]
        self._batch_size, self._seed, self._epoch = batch_size, seed, 0

    def set_epoch(self, epoch: int) -> None:
        self._epoch = epoch

    def __len__(self) -> int:
        return len(self._lengths)

    def __iter__(self) -> Iterator[int]:
        generator = np.random.default_rng([self._seed, self._epoch])
        order, rest = np.split(generator.permutation(len(self)), [len(self) - len(self) % self._batch_size])
        groups = np.arange(len(order)) // (self._batch_size * _BATCHES_SORTED_TOGETHER)
        batches = order[np.lexsort((self._lengths[order], groups))].reshape(-1, self._batch_size)
        return iter([*generator.permutation(batches).ravel().tolist(), *rest.tolist()])


@dataclass(frozen=True)
class Collator:
    """Makes the model's inputs, with each word's targets on its first piece."""

    examples: Examples
    splitter: WordSplitter
    piece_roles: np.ndarray
    noise: float = 0.0

    def __call__(self, rows: list[np.ndarray]) -> dict[str, Any]:
        sentences = [self.examples.spellings(row) for row in rows]
        if self.noise:
            generator = random.Random(hash(tuple(int(row[0]) for row in rows)))
            sentences, rows = add_noise(sentences, rows, self.noise, generator)
        words = self.splitter.split([" ".join(sentence) for sentence in sentences])
        input_ids, mask = self.splitter.inputs(words, words.text_bounds[:-1], words.text_bounds[1:])
        batch = {"input_ids": input_ids, "attention_mask": mask}
        opens, indices = self.piece_roles[input_ids] * mask == FIRST_PIECE, np.concatenate(rows)
        for name, targets in self.examples.targets.items():
            soft = targets.ndim > 1
            shape = (*input_ids.shape, *targets.shape[1:])
            batch[name] = np.zeros(shape, np.float32) if soft else np.full(shape, IGNORED)
            batch[name][opens] = targets[indices]
        return {name: torch.from_numpy(values) for name, values in batch.items()}
