"""Picks the reader or writer for a file. Excel's and Parquet's libraries load only when they are needed."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path

from .atomic import check_writable, whole_file
from .delimited import looks_delimited, read_delimited, write_delimited
from .json_lines import looks_like_json, read_json_lines, with_fixed_columns, write_json_lines
from .layouts import Result, new_column, one_row_per_aspect, one_row_per_review
from .plain_text import read_plain_text
from .sources import Source, open_source
from .table import Table

OUTPUT_SUFFIXES = (".jsonl", ".parquet", ".csv", ".tsv", ".xlsx")

_FORMAT_OF_SUFFIX = {
    **dict.fromkeys((".csv", ".tsv"), "csv"),
    **dict.fromkeys((".jsonl", ".ndjson", ".json"), "jsonl"),
    **dict.fromkeys((".xlsx", ".xlsm", ".xlsb", ".ods"), "excel"),  # .xls is often text in disguise
    ".parquet": "parquet",
}
_FORMAT_OF_OPENING = {
    b"PAR1\x15": "parquet",
    b"PK\x03\x04": "excel",
    b"\xd0\xcf\x11\xe0": "excel",
    b"\x1f\x8b": "compressed file",
    b"%PDF-": "PDF",
    b"<?xml": "XML file",
}


def read_table(
    path: str | os.PathLike[str], text_column: str | None = None, sheet: str | None = None
) -> Table:
    """Opens CSV, TSV, a spreadsheet, Parquet, JSON Lines or plain text. "-" is standard input.

    `text_column`, where the caller knows it, helps to find the header and the sheet.
    """
    source = open_source(path)
    format = _format_of(source, text_column)
    if sheet is not None and format != "excel":
        raise ValueError(f"{source.name}: not a spreadsheet, so it has no sheet {sheet!r}")
    match format:
        case "text":
            return read_plain_text(source)
        case "csv":
            return read_delimited(source, text_column)
        case "jsonl":
            return read_json_lines(source, text_column)
        case "excel":
            from .excel import read_excel

            return read_excel(source, text_column, sheet)
        case "parquet":
            from .parquet import read_parquet

            return read_parquet(source)
    raise ValueError(
        f"{source.name}: cannot read this {format}. Give CSV, TSV, Excel, Parquet, JSON Lines or plain text"
    )


def _format_of(source: Source, text_column: str | None) -> str:
    opening = source.opening()
    for signature, format in _FORMAT_OF_OPENING.items():
        if opening.startswith(signature):
            return format
    if by_suffix := _FORMAT_OF_SUFFIX.get(Path(source.name).suffix.lower()):
        return by_suffix
    if looks_like_json(source):
        return "jsonl"
    return "csv" if looks_delimited(source, text_column) else "text"


def read_texts(path: str | os.PathLike[str], text_column: str | None = None) -> Iterator[str]:
    """The reviews in a file, in order. A missing one is ""."""
    table = read_table(path, text_column)
    return (text for _, _, text in table.reviews(table.text_column(text_column)))


def prepare_output(table: Table, path: str | os.PathLike[str]) -> Table:
    """Checks that results can be written to `path`, and gives the table as that format can hold it."""
    suffix = Path(path).suffix.lower()
    if suffix not in OUTPUT_SUFFIXES:
        raise ValueError(f"{path}: the output's name must end in one of {', '.join(OUTPUT_SUFFIXES)}")
    check_writable(path)
    return with_fixed_columns(table) if table.format == "jsonl" and suffix != ".jsonl" else table


def write_results(table: Table, results: Iterable[Result], path: str | os.PathLike[str]) -> None:
    """Writes the results for a table from `prepare_output`, in the format that `path` names."""
    column = new_column("aspects", table.columns)
    with whole_file(path) as partial:
        match Path(path).suffix.lower():
            case ".jsonl":
                with partial.open("wb") as file:
                    write_json_lines(file, one_row_per_review(table, results, column))
            case ".parquet":
                from .parquet import write_parquet

                write_parquet(partial, one_row_per_review(table, results, column), table, column)
            case ".xlsx":
                from .excel import write_excel

                write_excel(partial, one_row_per_aspect(table, results), table)
            case suffix:
                write_delimited(
                    partial, one_row_per_aspect(table, results), "\t" if suffix == ".tsv" else ","
                )
