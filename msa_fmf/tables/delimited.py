"""CSV and TSV."""

import csv
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import Any, NamedTuple

from ..texts_msa_fmf import MAX_TEXT_LENGTH
from .grids import Cells, find_header, grid_table, has_text_name
from .json_lines import value_as_text
from .sources import Source
from .table import SAMPLE_ROWS, Table

_DIALECTS: list[dict[str, Any]] = [
    *({"delimiter": delimiter} for delimiter in ",;\t|"),
    {"delimiter": "\t", "quoting": csv.QUOTE_NONE},  # databases write quotes as any other character
]
_SEPARATOR_HINT = re.compile(r"sep=.\s*")
_LABEL = re.compile(r"(\w+( \w+){0,2})?")

# A spreadsheet runs a cell that begins like a formula, unless an apostrophe comes first. A text that has
# such apostrophes already gets one more, so that taking one away always restores it. Numbers are harmless.
_FORMULA = re.compile(r"(?![+-]\d+([.,]\d+)?([eE][+-]?\d+)?\Z)'*(?:[\t\r]|\s*[=+\-@＝＋－＠])")


def guard(text: str) -> str:
    return f"'{text}" if _FORMULA.match(text) else text


def unguard(text: str) -> str:
    return text[1:] if text.startswith("'") and _FORMULA.match(text, 1) else text


class _Reading(NamedTuple):
    """How a file's first rows come out in one dialect."""

    dialect: dict[str, Any]
    header: Cells
    named: bool  # the header names a text column
    rows: int  # from the header on
    regular: int  # those as wide as the header

    @property
    def merit(self) -> tuple[bool, bool, int]:
        return self.named, len(self.header) > 1 and 2 * self.regular > self.rows, self.regular


def read_delimited(source: Source, wanted: str | None) -> Table:
    reading = _best_reading(source, wanted)
    padded = len(reading.header) > 1 and all(cell.startswith(" ") for cell in reading.header[1:])
    dialect = {**reading.dialect, "skipinitialspace": padded}
    return grid_table(source.name, "csv", partial(_rows, source, dialect), wanted)


def looks_delimited(source: Source, wanted: str | None) -> bool:
    """Tells a table from lines of prose, where the file's name does not."""
    reading = _best_reading(source, wanted)
    if len(reading.header) < 2 or reading.rows < 2:
        return False
    labelled = reading.rows > 2 and all(map(_LABEL.fullmatch, reading.header))
    return (reading.named and reading.merit[1]) or (labelled and reading.regular == reading.rows)


def _best_reading(source: Source, wanted: str | None) -> _Reading:
    return max((_try(source, dialect, wanted) for dialect in _DIALECTS), key=lambda reading: reading.merit)


def _try(source: Source, dialect: dict[str, Any], wanted: str | None) -> _Reading:
    rows: list[Cells] = []
    with suppress(ValueError):  # If this dialect is the best, reading the table reports the row.
        rows.extend(cells for _, cells in islice(_rows(source, dialect), SAMPLE_ROWS))
    if not rows:
        return _Reading(dialect, [], False, 0, 0)
    rows = rows[find_header(rows, wanted) :]
    regular = sum(len(cells) == len(rows[0]) for cells in rows)
    return _Reading(dialect, rows[0], has_text_name(rows[0], wanted), len(rows), regular)


def _rows(source: Source, dialect: dict[str, Any]) -> Iterator[tuple[int, Cells]]:
    csv.field_size_limit(max(csv.field_size_limit(), MAX_TEXT_LENGTH + 1))
    lines = source.lines()
    first = next(lines, "")
    reader = csv.reader(
        chain(["" if _SEPARATOR_HINT.fullmatch(first) else first], lines), strict=True, **dialect
    )
    number, width = 1, 0
    try:
        for cells in reader:
            # A lone "" is how a table of one column holds an empty text.
            if any(map(str.strip, cells)) or (cells == [""] and width == 1):
                width = max(width, len(cells))
                yield number, cells
            number = reader.line_num + 1
    except csv.Error as error:
        cause = (
            f"a value passes the limit of {MAX_TEXT_LENGTH:,} characters, or its quote is never closed"
            if "field limit" in str(error)
            else "a quote is never closed, or one inside a quoted value is not doubled"
        )
        raise ValueError(f"{source.name}, line {number}: {cause}") from error


def write_delimited(path: Path, rows: Iterable[tuple[int, Cells]], delimiter: str) -> None:
    # Without the byte-order mark, Excel garbles accents.
    with path.open("w", encoding="utf-8-sig", newline="") as file:
        csv.writer(file, delimiter=delimiter).writerows(map(_as_field, cells) for _, cells in rows)


def _as_field(value: Any) -> Any:
    if value is None or isinstance(value, int | float):
        return value
    return guard(value if type(value) is str else value_as_text(value))
