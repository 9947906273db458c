"""The one place where a file's bytes become text."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO, TextIO

from charset_normalizer import from_bytes

# In order of preference: almost any bytes are valid Windows-1252, and few are UTF-8 by accident.
ENCODINGS = ["utf_8", "utf_16", "cp1252"]
SAMPLE_BYTES = 1 << 16


def open_text(path: str | os.PathLike[str]) -> TextIO:
    """Opens UTF-8, UTF-16 or Windows-1252 text, less any byte-order mark, with its line ends as they are."""
    with Path(path).open("rb") as file:
        # No threshold: by the library's measure, a short review with a few symbols is too messy to be text.
        matches = from_bytes(
            _sample(file), cp_isolation=ENCODINGS, threshold=float("inf"), preemptive_behaviour=False
        )
    if not matches:
        raise ValueError(f"{path}: not text in UTF-8, UTF-16 or Windows-1252; save it as UTF-8")
    encoding = min((match.encoding for match in matches), key=ENCODINGS.index)
    return Path(path).open(encoding="utf_8_sig" if encoding == "utf_8" else encoding, newline="")


def numbered_lines(path: str | os.PathLike[str]) -> Iterator[tuple[int, str]]:
    number = 0
    with open_text(path) as file:
        try:
            for number, line in enumerate(file, 1):
                yield number, line
        except UnicodeDecodeError as error:
            number += 1 + error.object.count(b"\n", 0, error.start)
            raise ValueError(f"{path}, line {number}: the encoding changes; save the file as UTF-8") from None


def _sample(file: BinaryIO) -> bytes:
    """The first block of lines that goes beyond ASCII, as only that tells the encodings apart."""
    while (lines := file.read(SAMPLE_BYTES) + file.readline()) and lines.isascii():
        pass
    # In UTF-16, a line may end on the first byte of two.
    return lines + file.read(len(lines) % 2) if b"\0" in lines else lines
