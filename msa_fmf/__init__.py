"""Finds what reviewers talk about, and how they feel about it.

>>> import msa_fmf
>>> extract = msa_fmf.load()
>>> [(aspect["term"], aspect["polarity"]) for aspect in extract("Lovely pasta, dreadful waiter.")]
[('pasta', 'positive'), ('waiter', 'negative')]
"""

import os
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .pipeline_msa_fmf import AspectExtractionPipeline

__all__ = ["load"]

BUNDLED_CHECKPOINT = Path(__file__).with_name("checkpoint")


def load(
    checkpoint: str | os.PathLike[str] | None = None, *, revision: str | None = None, **options: Any
) -> AspectExtractionPipeline:
    """The pipeline on a Hub repository or a folder, or by default on the bundled checkpoint.

    It runs the installed classes, and never a checkpoint's own code. `options` go to the pipeline: `device`,
    `dtype`, `min_score`, `batch_size` and `progress`.
    """
    # Imported here, because torch takes seconds and `msa-fmf --help` should not wait for it.
    from .checkpoints import open_checkpoint
    from .fast.pipeline import FastPipeline

    return FastPipeline(*open_checkpoint(checkpoint or BUNDLED_CHECKPOINT, revision), **options)
