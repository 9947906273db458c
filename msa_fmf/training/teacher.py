"""Model-labelled text: a teacher's distribution over the classes of each word."""

import hashlib
from collections.abc import Collection
from functools import partial
from itertools import batched, chain
from pathlib import Path

import numpy as np
import torch
from safetensors.numpy import load_file, save_file
from scipy.special import entr
from tqdm.auto import tqdm

from .. import load
from ..configuration_msa_fmf import TAGS
from ..dataset_scripts import Row
from ..spans_msa_fmf import OUTSIDE, softmax
from .cache import cached, digest

# A kill loses at most one shard's work. A GPU's large batches need more texts, to be of like length.
_SHARD_TEXTS, _GPU_SHARD_TEXTS = 1000, 25_000
# Doubt is measured for each word labelled. This many are added to each text, or fragments would win.
_WORDS_OF_OVERHEAD = 8


class Teacher:
    """A checkpoint whose logits for any text are kept in the cache."""

    def __init__(self, checkpoint: str, device: torch.device | None = None) -> None:
        self.extract = load(checkpoint, device=device, progress=False)
        self.config = self.extract.model.config
        weights = hashlib.sha256()
        for weight in self.extract.model.parameters():
            weights.update(weight.detach().float().cpu().numpy())
        self._folder = f"labels/{weights.hexdigest()[:16]}"

    def label(self, texts: list[str]) -> list[Row]:
        """Rows whose aspects are those that the teacher finds."""
        found = self.extract.postprocess((self.extract.preprocess(texts), self._read([texts])[0]))
        return [{"text": text, "aspects": aspects} for text, aspects in zip(texts, found, strict=True)]

    def soft_targets(self, sources: Collection[list[str]]) -> dict[str, np.ndarray]:
        """The targets of every word. Its polarity counts as much as it is likely to be in a term."""
        logits, _ = self._read(sources)
        targets = {"labels": softmax(logits[:, : len(TAGS)])}
        if self.config.polarity:
            targets["polarities"] = softmax(logits[:, len(TAGS) :]) * (
                1 - targets["labels"][:, OUTSIDE, None]
            )
        return targets

    def least_sure(self, texts: list[str], count: int) -> list[str]:
        """The `count` texts whose tags have the most entropy for their length, in their own order."""
        logits, lengths = self._read([texts])
        owners = np.repeat(np.arange(len(texts)), lengths)
        doubt = np.bincount(owners, entr(softmax(logits[:, : len(TAGS)])).sum(1), len(texts))
        ranked = np.argsort(-doubt / (lengths + _WORDS_OF_OVERHEAD), kind="stable")
        return [texts[index] for index in sorted(ranked[:count])]

    def _read(self, sources: Collection[list[str]]) -> tuple[np.ndarray, np.ndarray]:
        """The logits of every word, and the number of words in each text."""
        shards, size = [], _SHARD_TEXTS if self.extract.device.type == "cpu" else _GPU_SHARD_TEXTS
        with tqdm(total=sum(map(len, sources)), desc="Labelling", unit=" texts", delay=1) as bar:
            for texts in chain.from_iterable(batched(source, size, strict=False) for source in sources):
                path = cached(
                    f"{self._folder}/{digest(texts)}.safetensors", partial(self._write_shard, texts)
                )
                shards.append(load_file(path))
                bar.update(len(texts))
        logits = np.concatenate([shard["logits"] for shard in shards], dtype=np.float32)
        return logits, np.concatenate([shard["lengths"] for shard in shards])

    def _write_shard(self, texts: tuple[str, ...], path: Path) -> None:
        words = self.extract.preprocess(texts)
        logits = self.extract.runner(words).astype(np.float16)
        save_file({"logits": logits, "lengths": np.diff(words.text_bounds)}, path)


def with_gold(gold: dict[str, np.ndarray], soft: dict[str, np.ndarray]) -> dict[str, np.ndarray]:
    """The gold classes as distributions, followed by the soft targets. An ignored class is all zeros."""
    return {
        name: np.concatenate([gold[name][:, None] == np.arange(shares.shape[1]), shares], dtype=np.float32)
        for name, shares in soft.items()
    }
