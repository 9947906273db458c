"""How aspects sit beside a table's own columns."""

import re
from collections.abc import Iterable, Iterator

from .grids import Cells
from .table import Aspect, Row, Table

FIELDS = ("term", "start", "end", "score", "polarity", "polarity_score")
Result = tuple[int, Row, list[Aspect]]  # a row's number, the row, and what was found in it

_PREFIX = "predicted_"


def result_column(name: str, columns: Iterable[str]) -> str | None:
    """The column that holds the result `name`: of `score` and `predicted_score`, the second is the newer."""
    pattern = re.compile(rf"(?:predicted[ _])*{name.replace('_', '[ _]')}", re.IGNORECASE)
    return max(filter(pattern.fullmatch, columns), key=len, default=None)


def new_column(name: str, columns: Iterable[str]) -> str:
    """A column for the result `name` that replaces none of `columns`, and that `result_column` finds."""
    taken = result_column(name, columns)
    return name if taken is None else _PREFIX * (1 + (len(taken) - len(name)) // len(_PREFIX)) + name


def one_row_per_review(table: Table, results: Iterable[Result], column: str) -> Iterator[Row]:
    for number, row, aspects in results:
        if column in row:
            raise ValueError(
                f"{table.where(number)}: results would replace its {column!r}, which the first rows lack. "
                f'Add "{column}": null to the first row'
            )
        row[column] = aspects
        yield row


def one_row_per_aspect(table: Table, results: Iterable[Result]) -> Iterator[tuple[int, Cells]]:
    """The header, then the rows, each after its number in `table`. A review without aspects keeps one row."""
    yield 1, [*table.columns, *(new_column(field, table.columns) for field in FIELDS)]
    for number, row, aspects in results:
        cells = list(map(row.get, table.columns))
        for aspect in aspects or [{}]:
            yield number, [*cells, *map(aspect.get, FIELDS)]
