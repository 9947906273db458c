"""Reads results back, as `extract` wrote them or as someone has corrected them."""

import os
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from ..dataset_scripts.rows import located, make_aspect, whole_number
from .delimited import unguard
from .formats import read_table
from .grids import is_filled
from .layouts import FIELDS, result_column
from .table import Aspect, Row, Table

Review = tuple[Row, str, list[Aspect]]


def read_results(path: str | os.PathLike[str], text_column: str | None = None) -> Iterator[Review]:
    """For each review in a file of results: the row's own columns, its text, and its aspects.

    Every aspect has `start`, `end` and `term`, which is `text[start:end]`. It has `score`, `polarity` and
    `polarity_score` where the file gives them.
    """
    table = read_table(path, text_column)
    if table.format == "csv":
        table = _without_guards(table)
    if table.format in ("jsonl", "parquet") and (column := result_column("aspects", table.columns)):
        found = [(row, row.get(column)) for row in table.sample]
        return _one_per_row(table, _text_column(table, text_column, [column], found), column)
    if result_column("term", table.columns):
        columns = {field: column for field in FIELDS if (column := result_column(field, table.columns))}
        found = [(row, [{field: row.get(name) for field, name in columns.items()}]) for row in table.sample]
        return _regrouped(table, _text_column(table, text_column, list(columns.values()), found), columns)
    if not table.sample:
        return iter(())
    raise ValueError(
        f"{table.name}: holds no results, as it has no column 'aspects' or 'term'. Run msa-fmf extract on it"
    )


def _without_guards(table: Table) -> Table:
    columns = list(map(unguard, table.columns))

    def numbered() -> Iterator[tuple[int, Row]]:
        for number, row in table.numbered():
            yield number, dict(zip(columns, map(unguard, row.values()), strict=True))

    return replace(table, columns=columns, numbered=numbered)


def _text_column(table: Table, wanted: str | None, results: list[str], found: list[tuple[Row, Any]]) -> str:
    """Unless one is `wanted`, the column in which the terms are at their offsets."""
    own = [column for column in table.columns if column not in results]
    terms = [
        (row, aspect)
        for row, aspects in found
        if isinstance(aspects, list)
        for aspect in aspects
        if isinstance(aspect, dict) and aspect.get("term")
    ]
    hits = {column: sum(_is_at(row.get(column), aspect) for row, aspect in terms) for column in own}
    best = [column for column in own if hits[column] == max(hits.values()) > 0]
    if wanted is None and len(best) == 1:
        return best[0]
    return table.text_column(wanted, among=own if wanted else best or own)


def _is_at(text: Any, aspect: Aspect) -> bool:
    try:
        start, end = (whole_number(edge, aspect[edge]) for edge in ("start", "end"))
        return bool(text[start:end] == aspect["term"])
    except KeyError, TypeError, ValueError:
        return False


def _one_per_row(table: Table, text_column: str, column: str) -> Iterator[Review]:
    for number, row, text in table.reviews(text_column):
        given = row.pop(column, None)
        with located(table.where(number)):
            if not isinstance(given, list):
                raise ValueError(f"{column!r} must be a list, and is {given!r:.60}")
            aspects = [_checked(aspect, text) for aspect in given]
        yield row, text, aspects


def _regrouped(table: Table, text_column: str, columns: dict[str, str]) -> Iterator[Review]:
    """Neighbouring rows with the same own columns are one review, until a term comes a second time."""
    review: Review | None = None
    seen: set[tuple[int, int] | None] = set()
    for number, row, text in table.reviews(text_column):
        cells = {field: value for field, name in columns.items() if is_filled(value := row.pop(name, None))}
        with located(table.where(number)):
            aspects = [_checked(cells, text)] if "term" in cells else []
        span = (aspects[0]["start"], aspects[0]["end"]) if aspects else None
        # Among a review's rows, one without a term is a term that someone has deleted.
        is_new = span in seen if span else seen == {None} and not cells
        if review is None or is_new or row != review[0]:
            if review is not None:
                yield review
            review, seen = (row, text, []), set()
        review[2].extend(aspects)
        seen.add(span)
    if review is not None:
        yield review


def _checked(given: Any, text: str) -> Aspect:
    if not isinstance(given, dict):
        raise ValueError(f"an aspect must be an object with a start and an end, and is {given!r:.60}")
    labels = make_aspect(text, *map(given.get, ("term", "start", "end", "polarity")))
    aspect = {"term": text[labels["start"] : labels["end"]], **labels}
    for name in ("score", "polarity_score"):
        if given.get(name) is not None:
            aspect[name] = _number(given[name])
    return {name: aspect[name] for name in FIELDS if aspect.get(name) is not None}


def _number(value: Any) -> float:
    try:
        return float(value.replace(",", ".") if isinstance(value, str) else value)  # a decimal comma
    except TypeError, ValueError, OverflowError:
        raise ValueError(f"expected a number, and got {value!r:.60}") from None
