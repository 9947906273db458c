"""What makes two runs the same one, and so whether a folder may be resumed or written to."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from .cache import digest, stamps_of
from .data import Data
from .recipe import is_recipe, locate, read_settings, with_recipes

_PROGRESS = "progress"
_FILE_KEYS = ("checkpoint", "teacher", "encoder", "general_vectors", "domain_vectors")


def fingerprint_of(settings: Mapping[str, Any], data: Data) -> str:
    """It changes with the settings, the text, and the local weights and vectors that the run starts from."""
    paths = [Path(locate(name)) for key in _FILE_KEYS if (name := settings.get(key)) and not is_recipe(name)]
    stamps = [stamp for path in paths for stamp in stamps_of(path)]
    return digest(_spelled_out(settings), stamps, data.train, data.development, data.test, data.unlabelled)


def is_committed_recipe(settings: Mapping[str, Any]) -> bool:
    """Whether `recipes/NAME.yaml`, with no flags, gives these settings."""
    path = Path("recipes", f"{settings.get('name')}.yaml")
    return path.is_file() and _spelled_out(read_settings(path)) == _spelled_out(settings)


def claim(folder: Path, fingerprint: str) -> Path:
    """The place in `folder` for the run's progress. A folder with anyone else's files is refused."""
    progress = folder / _PROGRESS / fingerprint
    if not progress.is_dir() and (folder.is_file() or any(path.is_file() for path in folder.rglob("*"))):
        raise FileExistsError(
            f"{folder}: what is there is not from these settings and data. Choose another --output_dir."
        )
    progress.mkdir(parents=True, exist_ok=True)
    return progress


def _spelled_out(settings: Mapping[str, Any]) -> dict[str, Any]:
    """The settings, with those of each recipe that they name in place of its path."""
    return with_recipes(settings, lambda name: _spelled_out(read_settings(name)))
