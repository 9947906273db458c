"""Builds a peer's own Python environment in the cache, with uv."""

import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from msa_fmf.dataset_scripts import cache_folder
from msa_fmf.training.cache import digest

from .adapters import SPACY_MODEL


@dataclass(frozen=True)
class Environment:
    python: str
    requirements: tuple[str, ...]
    spacy_model: bool = False

    @property
    def folder(self) -> Path:
        return cache_folder().resolve() / "peers" / "environments" / digest(self)

    @property
    def site_packages(self) -> Path:
        return self.folder / "lib" / f"python{self.python}" / "site-packages"


def python_of(environment: Environment | None) -> Path:
    """The environment's interpreter, or without one our own."""
    if environment is None:
        return Path(sys.executable)
    folder = environment.folder
    python, finished = folder / "bin" / "python", folder / "finished"
    if not finished.exists():
        if not shutil.which("uv"):
            sys.exit("The peers' environments are built with uv, which is not on the PATH.")
        _run("uv", "venv", "--clear", "--seed", "--no-project", "--python", environment.python, folder)
        _run("uv", "pip", "install", "--python", python, *environment.requirements)
        if environment.spacy_model:
            _install_spacy_model(python, environment.site_packages)
        finished.touch()
    return python


def spacy_model_of(environment: Environment | None) -> Path | None:
    return environment.site_packages / SPACY_MODEL if environment and environment.spacy_model else None


def _install_spacy_model(python: Path, site_packages: Path) -> None:
    """spaCy's own download needs GitHub, so conda-forge's copy comes first."""
    if not shutil.which("micromamba"):
        _run(python, "-m", "spacy", "download", SPACY_MODEL)
        return
    with TemporaryDirectory() as folder:
        prefix, package = Path(folder) / "prefix", f"spacy-model-{SPACY_MODEL}=3.8"
        _run("micromamba", "create", "--yes", "--no-deps", "-p", prefix, "-c", "conda-forge", package)
        for part in prefix.rglob(f"{SPACY_MODEL}-*.dist-info"):
            for name in (part.name, SPACY_MODEL):
                shutil.copytree(part.with_name(name), site_packages / name)


def _run(*command: object) -> None:
    subprocess.run(list(map(str, command)), check=True)
