"""A checkpoint of ours, with default settings: it chooses its own precision and batches."""

from pathlib import Path

import msa_fmf

from . import Extract, Span


def load(folder: Path, dtype: str) -> Extract:
    pipeline = msa_fmf.load(folder, progress=False)

    def extract(texts: list[str], batch_size: int) -> list[list[Span]]:
        return [[(aspect["start"], aspect["end"]) for aspect in aspects] for aspects in pipeline(texts)]

    return extract
