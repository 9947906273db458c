"""Keeps what is slow to build and can be built again: word vectors, a teacher's labels, whole runs."""

import hashlib
import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

from ..dataset_scripts import cache_folder
from ..tables import whole_file


def digest(*inputs: Any) -> str:
    return hashlib.sha256(json.dumps(inputs, sort_keys=True, default=str).encode()).hexdigest()[:16]


def stamp(file: Path) -> tuple[Path, int, float]:
    """Stands for the contents of a file that is too large to read for each run."""
    return file.resolve(), file.stat().st_size, file.stat().st_mtime


def stamps_of(path: Path) -> list[tuple[Path, int, float]]:
    """For a file, or for the weights in a folder. A Hub repository has none."""
    return [stamp(file) for file in sorted([path, *path.glob("*.safetensors")]) if file.is_file()]


def cached(name: str, build: Callable[[Path], object]) -> Path:
    """The cache's file of this name. If there is none, `build` is given a path to write it to."""
    path = cache_folder() / name
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        with whole_file(path) as temporary:
            build(temporary)
    return path
