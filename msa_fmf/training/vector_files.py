"""Word vectors in the standard files of GloVe, word2vec and fastText, as text or binary."""

import mmap
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import fasttext
import numpy as np

# A word, and a function that gives its vector: most words of a large file are never parsed.
type Entry = tuple[str, Callable[[], np.ndarray]]

_FASTTEXT_MAGIC = (793712314).to_bytes(4, "little")


def read_entries(path: Path) -> Iterator[Entry]:
    """The file's words in its own order, which is by frequency in the published ones."""
    if path.suffix != ".bin":
        return _text_entries(path)
    with path.open("rb") as file:
        is_fasttext = file.read(4) == _FASTTEXT_MAGIC
    return _fasttext_entries(path) if is_fasttext else _binary_entries(path)


def _fasttext_entries(path: Path) -> Iterator[Entry]:
    model = fasttext.load_model(str(path))
    for word in model.get_words(on_unicode_error="replace"):
        yield word, partial(model.get_word_vector, word)


def _binary_entries(path: Path) -> Iterator[Entry]:
    with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as content:
        header = content.readline().split()
        if not _is_header(header):
            raise ValueError(f"{path}: neither a word2vec nor a fastText binary file")
        count, size = map(int, header)
        for index in range(count):
            word = content.read(max(0, content.find(b" ") + 1 - content.tell()))
            vector = content.read(4 * size)
            if not word or len(vector) < 4 * size:
                raise ValueError(f"{path}: it is cut short at word {index + 1:,} of {count:,}")
            yield word.strip().decode(errors="replace"), partial(np.frombuffer, vector, "<f4")


def _text_entries(path: Path) -> Iterator[Entry]:
    size = 0
    with path.open("rb") as file:
        for number, line in enumerate(file, start=1):
            if not line.strip() or (number == 1 and _is_header(line.split())):
                continue
            size = size or len(line.split()) - 1
            word, _, values = line.rstrip().partition(b" ")
            if values.count(b" ") < size:  # GloVe 840B has a few "words" with spaces in them
                yield word.decode(errors="replace"), partial(_parse, values, size, f"{path}, line {number}")


def _parse(values: bytes, size: int, where: str) -> np.ndarray:
    try:
        return np.array(values.split(), dtype=np.float32).reshape(size)
    except ValueError:
        raise ValueError(f"{where}: expected a word and {size} numbers") from None


def _is_header(fields: list[bytes]) -> bool:
    return len(fields) == 2 and all(map(bytes.isdigit, fields))
