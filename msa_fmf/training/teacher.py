"""A teacher's labels for unlabelled text. They are model-labelled: a distribution over the classes of each word."""

import hashlib
from functools import partial
from itertools import batched
from pathlib import Path

import numpy as np
import torch
from safetensors.numpy import load_file, save_file
from tqdm.auto import tqdm

from .. import load
from ..configuration_msa_fmf import TAGS
from ..spans_msa_fmf import OUTSIDE, softmax
from .cache import cached, digest
from .data import Row

# A kill loses at most one shard's work.
_SHARD_TEXTS = 2500


class Teacher:
    def __init__(self, checkpoint: str, device: torch.device) -> None:
        self.checkpoint = checkpoint
        self.extract = load(checkpoint, device=device, progress=False)
        self.config = self.extract.model.config
        weights = hashlib.sha256()
        for weight in self.extract.model.parameters():
            weights.update(weight.detach().float().cpu().numpy())
        self._folder = f"labels/{weights.hexdigest()[:16]}"

    def label(self, texts: list[str]) -> list[Row]:
        """Rows whose aspects are those that the teacher finds."""
        return [
            {"text": text, "aspects": found} for text, found in zip(texts, self.extract(texts), strict=True)
        ]

    def soft_targets(self, sources: dict[str, list[str]]) -> dict[str, np.ndarray]:
        """The targets of every word. Its polarity counts as much as it is likely to be in a term."""
        parts = []
        with tqdm(total=sum(map(len, sources.values())), desc="Labelling", unit=" texts") as bar:
            for texts in sources.values():
                for shard in batched(texts, _SHARD_TEXTS, strict=False):
                    path = cached(
                        f"{self._folder}/{digest(shard)}.safetensors", partial(self._write_logits, shard)
                    )
                    parts.append(load_file(path)["logits"])
                    bar.update(len(shard))
        logits = np.concatenate(parts, dtype=np.float32)
        targets = {"labels": softmax(logits[:, : len(TAGS)])}
        if self.config.polarity:
            targets["polarities"] = softmax(logits[:, len(TAGS) :]) * (
                1 - targets["labels"][:, OUTSIDE, None]
            )
        return targets

    def _write_logits(self, texts: tuple[str, ...], path: Path) -> None:
        save_file({"logits": self.extract.runner(self.extract.preprocess(texts)).astype(np.float16)}, path)


def with_gold(gold: dict[str, np.ndarray], soft: dict[str, np.ndarray]) -> dict[str, np.ndarray]:
    """The gold classes as distributions, followed by the soft targets. An ignored class is all zeros."""
    return {
        name: np.concatenate([gold[name][:, None] == np.arange(shares.shape[1]), shares], dtype=np.float32)
        for name, shares in soft.items()
    }
