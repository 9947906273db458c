"""Renders a summary as one HTML page that has no script and asks for nothing outside itself."""

from base64 import b64encode
from bisect import bisect
from collections.abc import Mapping
from hashlib import sha256
from importlib.resources import files
from typing import NamedTuple

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from . import findings
from .counting import COMPLAINT, NEUTRAL, PRAISE, Summary, Tally
from .dates import Timeline


class Columns(NamedTuple):
    """A column chart, as SVG paths in a box 100 high and one unit wide for each period."""

    above: str
    below: str
    axis: float
    highest: int
    deepest: int
    labelled: list[int]  # four periods at most, whose names fit on a phone


def render(summary: Summary, title: str) -> str:
    environment = Environment(
        loader=PackageLoader(__package__, "templates"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"number": "{:,}".format, "percent": _percent, "counted": _counted}
    environment.globals |= {
        "PRAISE": PRAISE,
        "NEUTRAL": NEUTRAL,
        "COMPLAINT": COMPLAINT,
        "findings": findings,
        "columns": _columns,
        "heat": _heat,
        "summary": summary,
        "polar": summary.with_polarity > 0,
    }
    style = (files(__package__) / "templates" / "page.css").read_text(encoding="utf-8")
    return environment.get_template("page.html.jinja").render(
        title=title, style=Markup(style), style_hash=b64encode(sha256(style.encode()).digest()).decode()
    )


def _percent(share: float) -> str:
    """Only none is 0%, and only all is 100%."""
    return "<1%" if 0 < share < 0.01 else ">99%" if 0.99 < share < 1 else f"{share:.0%}"


def _counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def _heat(tally: Tally, overall: Tally) -> str:
    """The class that colours a share of complaints. One or two mentions should not look like a pattern."""
    if tally.mentions < 3:
        return "few"
    excess = tally.share(COMPLAINT) - overall.share(COMPLAINT)
    return ("best", "better", "average", "worse", "worst")[bisect((-0.2, -0.07, 0.07, 0.2), excess)]


def _columns(by_period: Mapping[int, Tally], timeline: Timeline, rising: int) -> Columns:
    """The opinion `rising` above the axis, and complaints below it on the same scale."""
    highest, deepest = (
        max((tally[opinion] for tally in by_period.values()), default=0) for opinion in (rising, COMPLAINT)
    )
    scale = 100 / (highest + deepest or 1)
    axis = round(highest * scale, 1)
    width = min(0.7, len(timeline.labels) / 12)
    above, below = (
        "".join(
            f"M{period + (1 - width) / 2:.2f} {axis}v{sign * tally[opinion] * scale:.1f}h{width:.2f}V{axis}z"
            for period, tally in sorted(by_period.items())
            if tally[opinion]
        )
        for opinion, sign in ((rising, -1), (COMPLAINT, 1))
    )
    labelled = sorted({len(timeline.labels) * eighths // 8 for eighths in (1, 3, 5, 7)})
    return Columns(above, below, axis, highest, deepest, labelled)
