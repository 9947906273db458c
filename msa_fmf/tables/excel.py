"""Spreadsheets: Excel's formats and OpenDocument in, .xlsx out."""

import re
from collections.abc import Iterable, Iterator
from datetime import date, datetime
from functools import partial
from math import isfinite
from pathlib import Path
from typing import Any

from python_calamine import (
    CalamineError,
    CalamineSheet,
    CalamineWorkbook,
    CellError,
    SheetTypeEnum,
    SheetVisibleEnum,
)
from xlsxwriter import Workbook
from xlsxwriter.exceptions import FileCreateError
from xlsxwriter.worksheet import Worksheet

from .grids import Cells, grid_table, has_text_name, is_filled
from .json_lines import value_as_text
from .sources import Source
from .table import Table

MAX_ROWS, MAX_COLUMNS, MAX_CELL_LENGTH = 1_048_576, 16_384, 32_767
_EXACT_INTEGERS = 10**15
_FIRST_SAFE_YEAR = 1901
_NEEDS_ESCAPE = re.compile("[\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4})")


def read_excel(source: Source, wanted: str | None, sheet: str | None) -> Table:
    try:
        with source.whole().open("rb") as file, CalamineWorkbook.from_filelike(file) as workbook:
            sheets = {
                name: workbook.get_sheet_by_name(name, load_merged_cells=False)
                for name in _sheet_names(workbook, sheet, source.name)
            }
    except CalamineError as error:
        raise ValueError(f"{source.name}: cannot be read as a spreadsheet ({error})") from error
    tables = {
        name: grid_table(source.name, "excel", partial(_rows, cells), wanted)
        for name, cells in sheets.items()
    }
    filled = [name for name in tables if sheets[name].height]
    found = (
        [name for name in filled if has_text_name(tables[name].columns, wanted)]
        or [name for name in filled if len(tables[name].columns) > 1]
        or filled
        or list(tables)[:1]
    )
    if len(found) != 1:
        raise ValueError(
            f"{source.name}: cannot tell which of the sheets {found} holds the reviews. "
            "Save one on its own, or name it with extract's --sheet"
        )
    return tables[found[0]]


def _sheet_names(workbook: CalamineWorkbook, wanted: str | None, file: str) -> list[str]:
    sheets = [sheet for sheet in workbook.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
    if wanted is None:
        return [sheet.name for sheet in sheets if sheet.visible == SheetVisibleEnum.Visible]
    if found := [sheet.name for sheet in sheets if sheet.name.casefold() == wanted.casefold()]:
        return found
    raise ValueError(f"{file}: no sheet is named {wanted!r}. The sheets are {workbook.sheet_names}")


def _rows(sheet: CalamineSheet) -> Iterator[tuple[int, Cells]]:
    if sheet.height:
        for number, cells in enumerate(sheet.iter_rows(preserve_errors=True, empty_as_none=True), start=1):
            if any(map(is_filled, cells)):
                yield number, [cell if type(cell) is str else _value(cell) for cell in cells]


def _value(cell: Any) -> Any:
    if isinstance(cell, float) and cell.is_integer() and abs(cell) <= 2**53:
        return int(cell)
    return cell.value if isinstance(cell, CellError) else cell


def write_excel(path: Path, rows: Iterable[tuple[int, Cells]], table: Table) -> None:
    """Writes the header and the rows. Each follows the number of its row in `table`, for errors to name."""
    workbook = Workbook(path, {"constant_memory": True, "tmpdir": path.parent, "use_zip64": True})
    sheet = _Sheet(workbook)
    try:
        for row, (number, cells) in enumerate(rows):
            try:
                sheet.write_row(row, cells)
            except ValueError as error:
                raise ValueError(
                    f"{table.where(number)}: {error}. Write .csv, .parquet or .jsonl instead"
                ) from None
        workbook.close()
    except FileCreateError as error:
        raise error.args[0] from None
    finally:
        sheet.close()


class _ExactWorksheet(Worksheet):
    @staticmethod
    def _escape_control_characters(data: Any) -> Any:
        """Excel reads _x0041_ as "A". XlsxWriter escapes such texts, but misses those that overlap."""
        if not isinstance(data, str):
            return data
        return _NEEDS_ESCAPE.sub(lambda match: f"_x{ord(match[0]):04X}_", data)


class _Sheet:
    """Writes each value by its type, so that no text becomes a formula, a link or a number."""

    def __init__(self, workbook: Workbook) -> None:
        self._sheet = workbook.add_worksheet("Aspects", _ExactWorksheet)
        self._sheet.freeze_panes(1, 0)
        self._sheet.set_column(0, MAX_COLUMNS - 1, 18)  # wide enough for a date not to show as ####
        self._date = workbook.add_format({"num_format": "yyyy-mm-dd"})
        self._moment = workbook.add_format({"num_format": "yyyy-mm-dd hh:mm:ss"})

    def close(self) -> None:
        self._sheet.fh.close()

    def write_row(self, row: int, cells: Cells) -> None:
        if row >= MAX_ROWS or len(cells) > MAX_COLUMNS:
            raise ValueError(f"the results pass Excel's {MAX_ROWS:,} rows or {MAX_COLUMNS:,} columns")
        for column, value in enumerate(cells):
            if isinstance(value, str):
                self._write_text(row, column, value)
            elif isinstance(value, bool):
                self._sheet.write_boolean(row, column, value)
            elif _fits_as_number(value):
                self._sheet.write_number(row, column, value)
            elif _fits_as_date(value):
                style = self._moment if isinstance(value, datetime) else self._date
                self._sheet.write_datetime(row, column, value, style)
            elif value is not None:
                self._write_text(row, column, value_as_text(value))

    def _write_text(self, row: int, column: int, text: str) -> None:
        if (length := len(text.encode("utf-16-le")) // 2) > MAX_CELL_LENGTH:
            raise ValueError(
                f"a text has {length:,} characters, and a cell of Excel holds {MAX_CELL_LENGTH:,}"
            )
        self._sheet.write_string(row, column, text)


def _fits_as_number(value: Any) -> bool:
    if isinstance(value, int):
        return abs(value) < _EXACT_INTEGERS
    return isinstance(value, float) and isfinite(value)


def _fits_as_date(value: Any) -> bool:
    return isinstance(value, date) and value.year >= _FIRST_SAFE_YEAR and not getattr(value, "tzinfo", None)
