"""Plain text, with one review on each line."""

from collections.abc import Iterator

from .sources import Source
from .table import Row, Table


def read_plain_text(source: Source) -> Table:
    """A blank line keeps its place, so that results line up with the file, unless no review follows it."""

    def numbered() -> Iterator[tuple[int, Row]]:
        last = 0
        for number, line in enumerate(source.lines(), start=1):
            if not line.isspace():
                for blank in range(last + 1, number):
                    yield blank, {"text": ""}
                yield number, {"text": line.rstrip("\r\n")}
                last = number

    return Table(source.name, "text", ["text"], numbered)
