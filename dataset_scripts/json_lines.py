"""Labelled JSON Lines."""

import json
from pathlib import Path

from .decoding import open_text
from .rows import Row, located, make_aspect, make_row


def read_json_lines(path: Path, text_column: str | None = None) -> list[Row]:
    rows = []
    with open_text(path) as lines:
        for number, line in enumerate(lines, 1):
            if line.strip():
                with located(path, f"line {number}"):
                    record = json.loads(line)
                    text = record[text_column or "text"]
                    keys = ("term", "start", "end", "polarity")
                    rows.append(
                        make_row(text, (make_aspect(text, *map(a.get, keys)) for a in record["aspects"]))
                    )
    return rows
