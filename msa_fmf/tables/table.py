"""What every format's reader gives."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from typing import TYPE_CHECKING, Any

from ..texts_msa_fmf import MAX_TEXT_LENGTH, as_text, find_text_column, names_text_column

if TYPE_CHECKING:
    import pyarrow as pa

Row = dict[str, Any]
Aspect = dict[str, Any]

SAMPLE_ROWS = 200


@dataclass(frozen=True)
class Table:
    """A file's rows, as dictionaries. Each iteration streams them from the start."""

    name: str
    format: str  # "text", "csv", "excel", "jsonl" or "parquet"
    columns: list[str]  # in JSON Lines, those of the first rows
    numbered: Callable[[], Iterator[tuple[int, Row]]]  # each row, after its place in the file
    schema: pa.Schema | None = None  # where the file declares one

    def __iter__(self) -> Iterator[Row]:
        return (row for _, row in self.numbered())

    @cached_property
    def sample(self) -> list[Row]:
        return list(islice(self, SAMPLE_ROWS))

    def where(self, number: int) -> str:
        """Names a row as its owner's editor or spreadsheet does."""
        return f"{self.name}, {'row' if self.format in ('excel', 'parquet') else 'line'} {number}"

    def text_column(self, wanted: str | None = None, among: Sequence[str] | None = None) -> str:
        """The column named `wanted`, in any case, or by default the one that plainly holds the reviews."""
        values = {column: [row.get(column) for row in self.sample] for column in among or self.columns}
        try:
            column = find_text_column(values, wanted)
        except ValueError as error:
            raise ValueError(f"{self.name}: {error}") from None
        guessed = wanted is None and not names_text_column(column)
        if guessed and self.format in ("csv", "excel") and _reads_as_data(self.columns, column):
            raise ValueError(
                f"{self.name}: the first row looks like a review, {column!r:.60}, and not like column names. "
                "Add a row of names above it or, if it is one, name the column with --text-column"
            )
        return column

    def reviews(self, column: str) -> Iterator[tuple[int, Row, str]]:
        """Each row, after its number and before its text. A missing text is ""."""
        for number, row in self.numbered():
            text = row.get(column)
            if type(text) is not str or len(text) > MAX_TEXT_LENGTH:
                if column not in row:
                    self._check_not_misspelled(number, row, column)
                elif self.format == "excel" and text is not None:  # which stores the review "10" as a number
                    text = row[column] = str(text)
                text = as_text(text, f"{self.where(number)}, column {column!r}")
            yield number, row, text

    def _check_not_misspelled(self, number: int, row: Row, column: str) -> None:
        for key in row.keys() - self.sample[0].keys():
            if names_text_column(key) or names_text_column(key, column):
                raise ValueError(f"{self.where(number)}: the row has {key!r} where others have {column!r}")


def _reads_as_data(header: list[str], text_name: str) -> bool:
    """Whether a file lacks its header. A survey's question is a fair name for a column."""
    if text_name.endswith(("?", ":")):
        return False
    return text_name.endswith((".", "!")) or len(text_name.split()) > 4 or any(map(str.isdigit, header))
