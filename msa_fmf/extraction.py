"""Runs an extractor over a file of reviews, in flat memory."""

import logging
import os
import stat
import sys
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from typing import IO, Any

from .languages import LanguageCheck
from .tables import Table, prepare_output, read_table, write_results
from .tables.json_lines import write_json_lines
from .tables.layouts import Result, new_column, one_row_per_review
from .tables.table import SAMPLE_ROWS, Aspect, Row
from .terminal import highlight
from .texts_msa_fmf import as_text

Extractor = Callable[[Iterator[str]], Iterable[list[Aspect]]]
FilePath = str | os.PathLike[str]


@dataclass
class Summary:
    reviews: int = 0
    aspects: int = 0
    notice: str | None = None  # set when most reviews are not in the model's language


def extract_file(
    extract: Extractor, source: FilePath, output: FilePath | None, text_column: str | None = None
) -> Summary:
    """Writes the aspects of the reviews in `source` to `output`, or for None to standard output."""
    return Extraction.of_file(source, output, text_column).run(extract)


class Extraction:
    """A table and a place for its results, both checked before any time is spent on loading a model."""

    def __init__(self, table: Table, output: FilePath | None, text_column: str | None = None) -> None:
        self._column = table.text_column(text_column)
        self._table = table if output is None else prepare_output(table, output)
        self._output = output
        deque(islice(self._table.reviews(self._column), SAMPLE_ROWS), maxlen=0)

    @classmethod
    def of_file(
        cls,
        source: FilePath,
        output: FilePath | None,
        text_column: str | None = None,
        sheet: str | None = None,
    ) -> Extraction:
        read = _identity(sys.stdin if os.fspath(source) == "-" else source)
        if read is not None and read == _identity(sys.stdout if output is None else output):
            raise ValueError(f"{output or 'standard output'} is the input file. Write the results to another")
        return cls(read_table(source, text_column, sheet), output, text_column)

    @classmethod
    def of_text(cls, text: str, output: FilePath | None) -> Extraction:
        return cls(Table("--text", "jsonl", ["text"], lambda: iter([(1, {"text": text})])), output)

    def run(self, extract: Extractor) -> Summary:
        summary = Summary()
        results = self._results(extract, summary)
        if self._output is not None:
            write_results(self._table, results, self._output)
        elif sys.stdout.isatty():
            self._show(results)
        else:
            column = new_column("aspects", self._table.columns)
            write_json_lines(sys.stdout.buffer, one_row_per_review(self._table, results, column))
        if summary.notice:
            logging.getLogger(__name__).warning("%s: %s", self._table.name, summary.notice)
        return summary

    def _results(self, extract: Extractor, summary: Summary) -> Iterator[Result]:
        waiting: deque[tuple[int, Row]] = deque()  # the rows whose texts the extractor has read ahead
        languages = LanguageCheck()

        def texts() -> Iterator[str]:
            for number, row, text in self._table.reviews(self._column):
                waiting.append((number, row))
                languages.add(text)
                yield text

        for aspects in extract(texts()):
            summary.reviews += 1
            summary.aspects += len(aspects)
            yield *waiting.popleft(), aspects
        config = getattr(getattr(extract, "model", None), "config", None)
        summary.notice = languages.notice(getattr(config, "language", None))

    def _show(self, results: Iterable[Result]) -> None:
        colour = not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"
        for _, row, aspects in results:
            line = highlight(as_text(row.get(self._column), self._table.name), aspects, colour)
            print(line.encode(sys.stdout.encoding, "replace").decode(sys.stdout.encoding))


def _identity(file: FilePath | IO[Any]) -> tuple[int, int] | None:
    """What all the names of one regular file share, links and redirections included."""
    try:
        status = os.stat(file if isinstance(file, str | os.PathLike) else file.fileno())  # noqa: PTH116
    except OSError:
        return None
    return (status.st_dev, status.st_ino) if stat.S_ISREG(status.st_mode) else None
