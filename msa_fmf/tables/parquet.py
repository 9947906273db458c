"""Parquet."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import batched
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from .json_lines import value_as_text
from .sources import Source
from .table import Row, Table

ASPECTS_TYPE = pa.list_(
    pa.struct(
        {
            "term": pa.string(),
            "start": pa.int64(),
            "end": pa.int64(),
            "score": pa.float64(),
            "polarity": pa.string(),
            "polarity_score": pa.float64(),
        }
    )
)
_BATCH_ROWS = 1024
_GROUP_BYTES = 1 << 24


def read_parquet(source: Source) -> Table:
    with _opened(source) as file:
        schema = file.schema_arrow
    if len(set(schema.names)) < len(schema.names):
        raise ValueError(f"{source.name}: two of its columns have the same name: {schema.names}")

    def numbered() -> Iterator[tuple[int, Row]]:
        with _opened(source) as file:
            batches = file.iter_batches(_BATCH_ROWS, use_threads=False)
            yield from enumerate((row for batch in batches for row in batch.to_pylist()), start=1)

    return Table(source.name, "parquet", schema.names, numbered, schema)


@contextmanager
def _opened(source: Source) -> Iterator[pq.ParquetFile]:
    try:
        # The buffer keeps a large row group from being read at once.
        with pq.ParquetFile(source.whole(), buffer_size=1 << 20, pre_buffer=False) as file:
            yield file
    except (pa.ArrowException, OSError, ValueError, OverflowError) as error:
        raise ValueError(f"{source.name}: cannot be read as Parquet ({error})") from error


def write_parquet(path: Path, rows: Iterable[Row], table: Table, aspects_column: str) -> None:
    schema = (table.schema or _infer_schema(table)).append(pa.field(aspects_column, ASPECTS_TYPE))
    with pq.ParquetWriter(path, schema) as writer:
        group: list[pa.RecordBatch] = []
        size = 0
        for batch in batched(rows, _BATCH_ROWS, strict=False):
            arrays = [_array([row.get(field.name) for row in batch], field.type) for field in schema]
            group.append(pa.record_batch(arrays, schema=schema))
            size += group[-1].nbytes
            if size > _GROUP_BYTES:
                writer.write_table(pa.Table.from_batches(group))
                group, size = [], 0
        if group:
            writer.write_table(pa.Table.from_batches(group))


def _array(values: list[Any], kind: pa.DataType) -> pa.Array:
    if kind == pa.string():
        values = [value if value is None or type(value) is str else value_as_text(value) for value in values]
    return pa.array(values, kind)


def _infer_schema(table: Table) -> pa.Schema:
    """Types that fit every row, which takes a pass over the file. A column of mixed kinds becomes text."""
    if table.format in ("text", "csv"):
        return pa.schema(dict.fromkeys(table.columns, pa.string()))
    kinds = dict.fromkeys(table.columns, pa.null())
    for batch in batched(table, _BATCH_ROWS, strict=False):
        kinds = {name: _widen(kind, [row.get(name) for row in batch]) for name, kind in kinds.items()}
    for batch in batched(table, _BATCH_ROWS, strict=False):
        kinds = {name: _confirm(kind, [row.get(name) for row in batch]) for name, kind in kinds.items()}
    return pa.schema(kinds)


def _widen(kind: pa.DataType, values: list[Any]) -> pa.DataType:
    try:
        schemas = [pa.schema({"": each}) for each in (kind, pa.array(values).type)]
        return pa.unify_schemas(schemas, promote_options="permissive").types[0]
    except pa.ArrowException, OverflowError, TypeError:
        return pa.string()


def _confirm(kind: pa.DataType, values: list[Any]) -> pa.DataType:
    """Arrow would cut the time from a moment among dates, and Parquet has no place for an empty object."""
    try:
        is_kept = pa.array(values, kind).to_pylist() == values or pa.types.is_nested(kind)
    except pa.ArrowException, OverflowError, TypeError:
        return pa.string()
    return kind if is_kept and "struct<>" not in str(kind) else pa.string()
