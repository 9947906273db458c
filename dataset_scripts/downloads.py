"""Finds a corpus's file on this machine, or downloads it once."""

import hashlib
import os
from dataclasses import dataclass
from http.client import HTTPException
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.request import urlopen

TIMEOUT_SECONDS = 30


def cache_folder() -> Path:
    """Where downloads and other things that can be made again are kept. It may not exist yet."""
    return Path(os.environ.get("MSA_FMF_CACHE") or "~/.cache/msa-fmf").expanduser()


@dataclass(frozen=True)
class CorpusFile:
    name: str  # its path under MSA_FMF_DATA
    url: str
    sha256: str

    def fetch(self) -> Path:
        """The file under MSA_FMF_DATA if that is set, and otherwise a checked copy in the cache."""
        if data := os.environ.get("MSA_FMF_DATA"):
            path = Path(data).expanduser() / self.name
            if not path.is_file():
                raise FileNotFoundError(
                    f"{path} is missing; put it there, or unset MSA_FMF_DATA to download it"
                )
            return path
        path = cache_folder() / "corpora" / self.name
        if not (path.is_file() and self._matches(path.read_bytes())):
            content = self._download()
            path.parent.mkdir(parents=True, exist_ok=True)
            # Moved into place, so that another process never reads half a file.
            with TemporaryDirectory(dir=path.parent) as folder:
                partial = Path(folder, path.name)
                partial.write_bytes(content)
                partial.replace(path)
        return path

    def _download(self) -> bytes:
        try:
            with urlopen(self.url, timeout=TIMEOUT_SECONDS) as response:
                content = response.read()
        except (OSError, HTTPException) as error:
            raise OSError(
                f"could not download {self.url} ({error}); "
                f"to work offline, set MSA_FMF_DATA to a folder that holds {self.name}"
            ) from None
        if not self._matches(content):
            raise OSError(f"{self.url} has changed: its sha256 is no longer {self.sha256}")
        return content

    def _matches(self, content: bytes) -> bool:
        return hashlib.sha256(content).hexdigest() == self.sha256
