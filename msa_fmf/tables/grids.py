"""Finds the table in a grid of cells, as CSV files and spreadsheets both hold."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice, zip_longest
from statistics import median_high
from typing import Any

from ..texts_msa_fmf import names_text_column
from .table import SAMPLE_ROWS, Row, Table

Cells = Sequence[Any]
Grid = Callable[[], Iterator[tuple[int, Cells]]]  # the rows that are not blank, each after its number

_MOST_ROWS_ABOVE_ONE_COLUMN = 4


def is_filled(cell: Any) -> bool:
    return cell is not None and not (isinstance(cell, str) and not cell.strip())


def has_text_name(cells: Cells, wanted: str | None) -> bool:
    return any(isinstance(cell, str) and names_text_column(cell[:200], wanted) for cell in cells)


def find_header(rows: Sequence[Cells], wanted: str | None) -> int:
    """Which of a grid's first rows names the columns. Titles above it are narrower than the table."""
    filled = [[place for place, cell in enumerate(cells) if is_filled(cell)] for cells in rows]
    wide = [index for index, places in enumerate(filled) if len(places) > 1]
    if 2 * len(wide) < len(rows) and not any(has_text_name(rows[index], wanted) for index in wide):
        top = rows[: _MOST_ROWS_ABOVE_ONE_COLUMN + 1]
        named = [index for index, cells in enumerate(top) if has_text_name(cells, wanted)]
        return next(iter(named + [index for index in wide if index < len(top)]), 0)
    usual_width = median_high(len(filled[index]) for index in wide)
    first_full = next(index for index in wide if len(filled[index]) >= usual_width)
    candidates = [index for index in wide if index <= first_full]
    if named := [index for index in candidates if has_text_name(rows[index], wanted)]:
        return max(named, key=lambda index: min(len(filled[index]), usual_width - 1))  # an index has no name
    if first_full and has_text_name(rows[first_full - 1], wanted) and filled[first_full - 1] != [0]:
        return first_full - 1  # ",review", as pandas writes one column beside its index
    return next(index for index in candidates if filled[index][-1] >= filled[first_full][-1])


def grid_table(name: str, format: str, grid: Grid, wanted: str | None) -> Table:
    first_rows = [cells for _, cells in islice(grid(), SAMPLE_ROWS)]
    if not first_rows:
        return Table(name, format, [wanted or "text"], lambda: iter(()))
    top = find_header(first_rows, wanted)
    header = first_rows[top]
    # A column with neither a name nor values is a margin, or comes of a separator that ends each line.
    used = [any(map(is_filled, column)) for column in zip_longest(*first_rows[top:])][: len(header)]
    places = [place for place, is_used in enumerate(used) if is_used]
    columns = _unique(
        str(header[place]).strip() if is_filled(header[place]) else f"column_{place + 1}" for place in places
    )
    has_gaps = places[-1] >= len(places)

    def numbered() -> Iterator[tuple[int, Row]]:
        for number, cells in islice(grid(), top + 1, None):
            if has_gaps or len(cells) != len(places):
                cells = _cells_at(places, cells, table.where(number))
            yield number, dict(zip(columns, cells))  # noqa: B905

    table = Table(name, format, columns, numbered)
    return table


def _cells_at(places: list[int], cells: Cells, where: str) -> Cells:
    if len(cells) <= places[-1]:
        raise ValueError(
            f"{where}: the row ends after {len(cells)} of its {places[-1] + 1} values. "
            "A text with a line break needs quotes around it"
        )
    for place, cell in enumerate(cells):
        if is_filled(cell) and place not in places:
            raise ValueError(
                f"{where}: {cell!r:.60} is in column {place + 1}, which has no name. "
                "Name the column, or put quotes around a text that holds the separator"
            )
    return [cells[place] for place in places]


def _unique(names: Iterable[str]) -> list[str]:
    """A repeated name becomes `name_2`, so that no column hides another."""
    given = list(names)
    taken = set(given)
    unique: dict[str, None] = {}
    for name in given:
        renamed, count = name, 1
        while renamed in unique or (count > 1 and renamed in taken):
            count += 1
            renamed = f"{name}_{count}"
        unique[renamed] = None
    return list(unique)
