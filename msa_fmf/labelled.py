"""Labelled data from wherever users keep it, such as results of `extract` that they have corrected."""

import os
from pathlib import Path
from typing import Any

from . import dataset_scripts
from .dataset_scripts.json_lines import row_of_record
from .dataset_scripts.rows import Aspect, Row, is_blank, located, make_aspect, make_row
from .tables import Table, read_table
from .tables.delimited import unguard
from .tables.layouts import result_column

_TABLE_SUFFIXES = (
    *dataset_scripts.JSON_LINES_SUFFIXES,
    *(".csv", ".tsv", ".xlsx", ".xlsm", ".xlsb", ".xls", ".ods", ".parquet"),
)


def read_labelled(
    source: str | os.PathLike[str], split: str = "train", text_column: str | None = None
) -> list[Row]:
    """The rows of a table of labels, or of anything that `dataset_scripts.read_labelled` reads."""
    if Path(source).suffix.lower() not in _TABLE_SUFFIXES:
        return dataset_scripts.read_labelled(source, split, text_column)
    table = read_table(source, text_column)
    if not table.sample:
        raise ValueError(f"{table.name}: it holds no labelled texts")
    if table.format in ("jsonl", "parquet") and result_column("aspects", table.columns):
        return _one_row_per_review(table, text_column)
    if term_column := result_column("term", table.columns):
        return _one_row_per_aspect(table, text_column, term_column)
    wanted = "'aspects'" if table.format in ("jsonl", "parquet") else "'term'"
    raise ValueError(f"{table.name}: it holds no labels, as there is no {wanted} among {table.columns}")


def _one_row_per_review(table: Table, text_column: str | None) -> list[Row]:
    column = table.text_column(text_column)
    rows = []
    for number, record in table.numbered():
        with located(table.where(number)):
            rows.append(row_of_record(record, column))
    return rows


def _one_row_per_aspect(table: Table, text_column: str | None, term_column: str) -> list[Row]:
    """Rows with the same text are one review, wherever sorting has moved them. A blank term is none."""
    columns = [term_column, *(result_column(name, table.columns) for name in ("start", "end", "polarity"))]
    column = table.text_column(text_column, among=[name for name in table.columns if name not in columns])
    reviews: dict[str, list[Aspect]] = {}
    for number, record, text in table.reviews(column):
        cells: list[Any] = [text, *(record.get(name) if name else None for name in columns)]
        text, term, *rest = (unguard(cell) if cell and table.format == "csv" else cell for cell in cells)
        aspects = reviews.setdefault(text, [])
        if not is_blank(term):
            with located(table.where(number)):
                if is_blank(text):
                    raise ValueError(
                        f"the term {term!r:.60} has no text; repeat the review on each of its rows"
                    )
                aspects.append(make_aspect(text, term, *rest))
    return [make_row(text, aspects) for text, aspects in reviews.items()]
