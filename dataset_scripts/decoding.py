"""The one place where a file's bytes become text."""

import os
from pathlib import Path
from typing import BinaryIO, TextIO

from charset_normalizer import from_bytes

ENCODINGS = ["utf_8", "utf_16", "cp1252"]
SAMPLE_BYTES = 1 << 16


def open_text(path: str | os.PathLike[str]) -> TextIO:
    """Opens UTF-8, UTF-16 or Windows-1252 text, less any byte-order mark, with line ends as they are."""
    with Path(path).open("rb") as file:
        match = from_bytes(_sample(file), cp_isolation=ENCODINGS, threshold=float("inf")).best()
    if match is None:
        raise ValueError(f"{path} is not text in UTF-8, UTF-16 or Windows-1252. Save it as UTF-8.")
    encoding = "utf_8_sig" if match.encoding == "utf_8" else match.encoding
    return Path(path).open(encoding=encoding, newline="")


def _sample(file: BinaryIO) -> bytes:
    """The first whole lines that go beyond ASCII, as only those tell the encodings apart."""
    while (lines := file.read(SAMPLE_BYTES) + file.readline()) and lines.isascii():
        pass
    return lines + file.read(len(lines) % 2) if b"\0" in lines else lines
