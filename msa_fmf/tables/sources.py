"""A file or a pipe, to be read from its start as often as needed."""

import io
import os
import shutil
import sys
import weakref
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from tempfile import mkdtemp
from typing import Any, BinaryIO, TextIO

from ..dataset_scripts.decoding import open_text

MAX_LINE_LENGTH = 50_000_000
_PIPE_OPENING_BYTES = 1 << 20


class Source:
    """A file. `name` is what messages call it."""

    def __init__(self, path: Path, name: str) -> None:
        self.name, self._path = name, path

    def opening(self) -> bytes:
        with self._path.open("rb") as file:
            return file.read(8)

    def whole(self) -> Path:
        """The path of all its bytes."""
        return self._path

    def lines(self) -> Iterator[str]:
        """Its lines, with their ends."""
        number = 0
        with self._open_text() as file:
            try:
                while line := file.readline(MAX_LINE_LENGTH):
                    number += 1
                    if len(line) == MAX_LINE_LENGTH:
                        raise ValueError(
                            f"{self.name}, line {number}: a line must be shorter than "
                            f"{MAX_LINE_LENGTH:,} characters"
                        )
                    yield line
            except UnicodeDecodeError as error:
                number += 1 + error.object[: error.start].count(b"\n")
                raise ValueError(
                    f"{self.name}, line {number}: the byte {error.object[error.start]:#04x} is not "
                    f"{error.encoding}, the encoding of the lines before it. Save the whole file as UTF-8"
                ) from error

    def _open_text(self) -> TextIO:
        return self._path.open(encoding=self._encoding, newline="")

    @cached_property
    def _encoding(self) -> str:
        try:
            with open_text(self._path) as file:
                return file.encoding
        except ValueError as error:
            raise ValueError(str(error).replace(str(self._path), self.name)) from error


class _Pipe(Source):
    """A pipe gives its bytes once, so they are copied to a private file as they are asked for."""

    def __init__(self, pipe: BinaryIO, name: str) -> None:
        folder = mkdtemp(prefix="msa-fmf-")
        weakref.finalize(self, shutil.rmtree, folder, ignore_errors=True)
        super().__init__(Path(folder, "input"), name)
        self._pipe = pipe
        self._path.touch()
        self.copy_more()

    def copy_more(self) -> int:
        # Ending at a line's end keeps the last character whole.
        block = self._pipe.read(_PIPE_OPENING_BYTES) + self._pipe.readline(MAX_LINE_LENGTH)
        with self._path.open("ab") as copy:
            return copy.write(block)

    def whole(self) -> Path:
        while self.copy_more():
            pass
        return self._path

    def _open_text(self) -> TextIO:
        return io.TextIOWrapper(_GrowingFile(self._path, self), self._encoding, newline="")


class _GrowingFile(io.BufferedReader):
    def __init__(self, path: Path, pipe: _Pipe) -> None:
        super().__init__(io.FileIO(path))
        self._pipe = pipe

    def read1(self, size: Any = -1, /) -> bytes:
        if not self.peek(1):
            self._pipe.copy_more()
        return super().read1(size)


def open_source(path: str | os.PathLike[str]) -> Source:
    """The file at `path`, or standard input for "-"."""
    name = os.fspath(path)
    if name == "-":
        return _Pipe(sys.stdin.buffer, "standard input")
    if Path(name).is_file():
        return Source(Path(name), name)
    if not Path(name).exists():
        raise FileNotFoundError(f"{name}: no such file")
    if Path(name).is_dir():
        raise IsADirectoryError(f"{name}: a folder, where a file is expected")
    pipe = Path(name).open("rb")  # noqa: SIM115
    source = _Pipe(pipe, name)
    weakref.finalize(source, pipe.close)
    return source
