"""JSON Lines."""

import json
import logging
import re
from base64 import b64encode
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import partial
from itertools import islice
from typing import Any, BinaryIO

import orjson

from .sources import Source
from .table import SAMPLE_ROWS, Row, Table

# Not orjson, which would round a long integer and refuse half an emoji. JSON has no NaN, so that is missing.
_decode = json.JSONDecoder(parse_constant=lambda _: None).decode


def read_json_lines(source: Source, wanted: str | None) -> Table:
    numbered = partial(_array_items if _first_line(source).startswith("[") else _lines, source)
    columns = dict.fromkeys(key for _, row in islice(numbered(), SAMPLE_ROWS) for key in row)
    return Table(source.name, "jsonl", list(columns) or [wanted or "text"], numbered)


def looks_like_json(source: Source) -> bool:
    return bool(re.match(r'\[?\s*\{\s*"|\[$', _first_line(source)))


def _first_line(source: Source) -> str:
    return next(filter(None, map(str.strip, source.lines())), "")


def _lines(source: Source) -> Iterator[tuple[int, Row]]:
    for number, line in enumerate(source.lines(), start=1):
        if not line.isspace():
            yield number, _as_row(_parse(line.rstrip(), source, number), source, number)


def _array_items(source: Source) -> Iterator[tuple[int, Row]]:
    """A file of one array, which is read whole."""
    for number, item in enumerate(_parse("".join(source.lines()), source, 1), start=1):
        yield number, _as_row(item, source, number)


def _parse(text: str, source: Source, number: int) -> Any:
    try:
        return _decode(text)
    except json.JSONDecodeError as error:
        raise ValueError(
            f"{source.name}, line {number + error.lineno - 1}: not JSON Lines, which has one object on "
            f"each line ({error.msg}: column {error.colno})"
        ) from error
    except (ValueError, RecursionError) as error:
        raise ValueError(f"{source.name}, line {number}: a value is too long or too deeply nested") from error


def _as_row(value: Any, source: Source, number: int) -> Row:
    if not isinstance(value, dict):
        raise ValueError(
            f'{source.name}, line {number}: expected an object such as {{"text": "…"}}, and got {value!r:.60}'
        )
    return value


def with_fixed_columns(table: Table) -> Table:
    """The table as other formats can hold it: every key is a column, and half an emoji becomes "\ufffd"."""
    columns = dict.fromkeys(table.columns)
    broken = set()
    for number, row in table.numbered():
        if not row.keys() <= columns.keys():
            columns.update(dict.fromkeys(row))
        try:
            orjson.dumps(row)
        except orjson.JSONEncodeError:
            if _mend(row) != row:
                broken.add(number)
    if broken:
        logging.getLogger(__name__).warning(
            "%s: half of an emoji's code is written as \ufffd, as only JSON can hold it (rows like this: %d)",
            table.where(min(broken)),
            len(broken),
        )

    def numbered() -> Iterator[tuple[int, Row]]:
        return ((number, _mend(row) if number in broken else row) for number, row in table.numbered())

    return replace(table, columns=_mend(list(columns)), numbered=numbered)


def _mend(value: Any) -> Any:
    return json.loads(re.sub("[\ud800-\udfff]", "\ufffd", json.dumps(value, ensure_ascii=False)))


def write_json_lines(file: BinaryIO, rows: Iterable[Row]) -> None:
    for row in rows:
        try:
            line = orjson.dumps(row, _stand_in, orjson.OPT_APPEND_NEWLINE)
        except orjson.JSONEncodeError:  # an integer beyond 64 bits, or half an emoji
            line = json.dumps(row, default=_stand_in, separators=(",", ":")).encode() + b"\n"
        file.write(line)


def value_as_text(value: Any) -> str:
    """What stands for a value in a format that lacks its type."""
    if isinstance(value, dict | list | tuple):
        return json.dumps(value, default=_stand_in, ensure_ascii=False)
    return _stand_in(value)


def _stand_in(value: Any) -> str:
    if isinstance(value, bytes):
        return b64encode(value).decode()
    return value.isoformat() if hasattr(value, "isoformat") else str(value)
