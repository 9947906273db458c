"""Turns the results of `extract` into one HTML page: what reviewers praise, and what they complain about."""

import os
from itertools import chain, islice
from pathlib import Path

from ..tables import read_results, whole_file
from ..texts_msa_fmf import names_text_column
from .counting import Summary, summarise
from .dates import DateColumn
from .page import render

__all__ = ["write_report"]

_ROWS_THAT_NAME_COLUMNS = 200


def write_report(
    results: str | os.PathLike[str],
    output: str | os.PathLike[str],
    *,
    by: str | None = None,
    date: str | None = None,
    date_order: str | None = None,
    title: str | None = None,
    text_column: str | None = None,
) -> Summary:
    """Writes the page, and returns the counts that it shows.

    Args:
        results: A file that `extract` wrote, in any of its formats, or "-" for standard input.
        output: The page, whose name ends in `.html`.
        by: A column whose values are compared, such as the product.
        date: A column of dates, for the trend.
        date_order: "dmy", "mdy" or "ymd", for dates that could be read in several ways.
        title: The page's heading.
        text_column: The column that holds the reviews, where the file leaves doubt.
    """
    if Path(output).suffix.lower() not in (".html", ".htm"):
        raise ValueError(f"{output}: the report's name must end in .html")
    if Path(output).exists() and Path(results).exists() and Path(output).samefile(results):
        raise ValueError(f"{output}: the report would overwrite its input")
    with whole_file(output) as partial:
        reviews = read_results(results, text_column)
        first = list(islice(reviews, _ROWS_THAT_NAME_COLUMNS))
        source = "standard input" if results == "-" else os.fspath(results)
        if columns := list(dict.fromkeys(column for row, _, _ in first for column in row)):
            by, date = (_column(wanted, columns, source) for wanted in (by, date))
        dates = None if date is None else DateColumn(date, source, date_order)
        summary = summarise(chain(first, reviews), by, dates)
        # JSON can hold half of a surrogate pair, and UTF-8 cannot.
        partial.write_bytes(render(summary, title or "What reviewers say").encode(errors="replace"))
    return summary


def _column(wanted: str | None, columns: list[str], source: str) -> str | None:
    """The column named `wanted`, in any case."""
    if wanted is None or wanted in columns:
        return wanted
    found = [column for column in columns if names_text_column(column, wanted)]
    if len(found) != 1:
        raise ValueError(
            f"{source}: {'several columns are' if found else 'no column is'} named {wanted!r}. "
            f"The columns are {', '.join(f'{column!r:.60}' for column in columns)}"
        )
    return found[0]
