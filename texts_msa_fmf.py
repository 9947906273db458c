"""What counts as a text, and which column of a table holds them. Uses the standard library alone."""

from collections.abc import Mapping, Sequence
from typing import Any

MAX_TEXT_LENGTH = 5_000_000


def as_text(value: Any, where: str) -> str:
    """`value` itself, or "" for a missing one. `where` names it in an error."""
    if isinstance(value, str):
        if len(value) > MAX_TEXT_LENGTH:
            raise ValueError(
                f"{where}: the text has {len(value):,} characters, and the limit is {MAX_TEXT_LENGTH:,}"
            )
        return value
    # pandas marks a missing value with NaN or its own NA.
    if value is None or repr(value) in ("nan", "np.float64(nan)", "<NA>"):
        return ""
    raise ValueError(f"{where}: expected a text, and got the {type(value).__name__} {value!r:.60}")


def find_text_column(sample: Mapping[str, Sequence[Any]], wanted: str | None = None) -> str:
    """The column that holds the reviews, given each column's first values."""
    names = [wanted.lower()] if wanted else ["text", "review", "comment"]
    found = [column for column in sample if str(column).strip().lower() in names]
    if len(found) != 1:
        raise ValueError(f"cannot tell which column holds the text; the columns are {list(sample)}")
    return found[0]
