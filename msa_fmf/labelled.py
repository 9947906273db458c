"""Labelled data from wherever users keep it."""

import os

from . import dataset_scripts
from .dataset_scripts import Row


def read_labelled(
    source: str | os.PathLike[str], split: str = "train", text_column: str | None = None
) -> list[Row]:
    """The rows of a corpus or a labelled file."""
    return dataset_scripts.read_labelled(source, split, text_column)
