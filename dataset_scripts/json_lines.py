"""Labelled JSON Lines, which look like the output of `msa-fmf extract`."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from .decoding import numbered_lines
from .rows import Aspect, Row, any_case, located, make_aspect, make_row

TEXT_KEYS = ("text", "review", "comment")


def read_json_lines(path: Path, text_column: str | None = None) -> list[Row]:
    rows = []
    for number, line in numbered_lines(path):
        if line.strip():
            with located(f"{path}, line {number}"):
                rows.append(row_of_record(_parse(line), text_column))
    return rows


def row_of_record(record: Mapping[str, Any], text_column: str | None = None) -> Row:
    """The text and the list of aspects in `record`. Its other keys are ignored."""
    fields = any_case(record)
    text = _text(fields, text_column, list(record))
    if "aspects" not in fields:
        raise ValueError(
            f"there is no 'aspects' among {list(record)}; a text without any takes an empty list"
        )
    aspects = [] if fields["aspects"] is None else fields["aspects"]
    if not isinstance(aspects, list):
        raise ValueError(f"'aspects' must be a list, and is {aspects!r:.60}")
    return make_row(text, (_aspect(text, aspect) for aspect in aspects))


def _parse(line: str) -> dict[str, Any]:
    try:
        record = json.loads(line)
    except json.JSONDecodeError as error:
        raise ValueError(
            f"not valid JSON at column {error.pos + 1} ({error.msg}); each line must be one whole object"
        ) from None
    if not isinstance(record, dict):
        raise ValueError(f"each line must be one JSON object, and this is {line.strip():.60}")
    return record


def _text(fields: dict[str, Any], text_column: str | None, keys: list[str]) -> str:
    names = (text_column, text_column.lower()) if text_column else TEXT_KEYS
    name = next((name for name in names if name in fields), None)
    if name is None:
        raise ValueError(f"there is no {names[0]!r} among {keys}; name the text's column")
    if not isinstance(fields[name], str | None):
        raise ValueError(f"{name!r} must be a text, and is {fields[name]!r:.60}")
    return fields[name] or ""


def _aspect(text: str, aspect: Any) -> Aspect:
    if isinstance(aspect, str):
        return make_aspect(text, term=aspect)
    if not isinstance(aspect, dict):
        raise ValueError(f"an aspect must be an object or a term, and is {aspect!r:.60}")
    return make_aspect(text, *map(any_case(aspect).get, ("term", "start", "end", "polarity")))
