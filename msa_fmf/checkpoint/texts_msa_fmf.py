"""What counts as a text, and which column of a table holds them. Uses the standard library alone."""

import re
import unicodedata
from collections.abc import Mapping, Sequence
from typing import Any

MAX_TEXT_LENGTH = 5_000_000

# Names as `column_key` spells them. The second kind counts only where a table has none of the first.
_TEXT_NAME = re.compile(r"(?:text|review|comment)s?|(?:review|comment)(?:text|body|content)")
_LIKELY_TEXT_NAME = re.compile(r"body|content|feedback|sentences?")

_WORD = re.compile(r"[^\W\d_]{2}")
_UNSPACED_PHRASE = re.compile("[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff]{5}")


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


def column_key(name: Any) -> str:
    """What `Review Text`, `review_text` and `reviewText` have in common."""
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFKC", str(name)).casefold())


def names_text_column(name: Any, wanted: str | None = None) -> bool:
    """Whether `name` is the `wanted` one or, by default, a usual name for a column of reviews."""
    key = column_key(name)
    if wanted is not None:
        return name == wanted or key == column_key(wanted) != ""
    return bool(_TEXT_NAME.fullmatch(key) or _LIKELY_TEXT_NAME.fullmatch(key))


def find_text_column(sample: Mapping[str, Sequence[Any]], wanted: str | None = None) -> str:
    """The column that holds the reviews, given each column's first values."""
    if wanted is None:
        found = _likely_text_columns(sample)
        problem = "cannot tell which column holds the reviews"
    else:
        found = [wanted] if wanted in sample else [name for name in sample if names_text_column(name, wanted)]
        problem = f"{'several columns are' if found else 'no column is'} named {wanted!r}"
    if len(found) != 1:
        raise ValueError(
            f"{problem}. The columns are {', '.join(f'{name!r:.60}' for name in sample)}. "
            "Name one with --text-column, or with text_column= in Python"
        )
    return found[0]


def _likely_text_columns(sample: Mapping[str, Sequence[Any]]) -> list[str]:
    if len(sample) == 1:
        return list(sample)
    for pattern in (_TEXT_NAME, _LIKELY_TEXT_NAME):
        named = [name for name in sample if pattern.fullmatch(column_key(name))]
        # A column named "review" may hold stars or "positive", and one named "comments" their count.
        if worded := [
            name for name in named if _holds_words(sample[name]) and not _holds_labels(sample[name])
        ]:
            return worded if len(worded) == 1 else _prose_columns(sample, worded) or worded
    named = [name for name in sample if names_text_column(name)]
    # A column that is empty so far may fill further down, so it leaves doubt beside one of prose.
    found = [name for name in named if not _filled(sample[name])] + _prose_columns(sample, list(sample))
    return found or named


def _filled(values: Sequence[Any]) -> list[Any]:
    return [value for value in values if str(value).strip() not in ("", "None", "nan", "<NA>")]


def _holds_words(values: Sequence[Any]) -> bool:
    return any(isinstance(value, str) and _WORD.search(value) for value in values)


def _holds_labels(values: Sequence[Any]) -> bool:
    filled = _filled(values)
    return 5 * len(set(map(str, filled))) <= len(filled) and all(
        len(_words(str(value))) < 2 for value in filled
    )


def _words(text: str) -> list[str]:
    return [word for word in text[:200].split() if _WORD.search(word)]


def _prose_columns(sample: Mapping[str, Sequence[Any]], names: list[str]) -> list[str]:
    filled = {name: _filled(sample[name]) for name in names}
    prose = [name for name, values in filled.items() if 3 * sum(map(_is_prose, values)) > len(values)]
    # A product's long name reads like prose, and repeats as reviews do not.
    varied = [name for name in prose if 2 * len(set(map(str, filled[name]))) > len(filled[name])]
    return varied or prose


def _is_prose(value: Any) -> bool:
    if not isinstance(value, str):
        return False
    words = _words(value)
    return (len(words) >= 3 and not " ".join(words).istitle()) or bool(_UNSPACED_PHRASE.search(value[:200]))
