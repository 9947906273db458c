"""The pieces of a generated page of results."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from statistics import fmean, stdev


def table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    return "\n".join(f"| {' | '.join(cells)} |" for cells in (header, ["---"] * len(header), *rows))


def mean_over_seeds(values: Sequence[float], planned: int) -> str:
    if not values:
        return "not run"
    spread = f" ± {stdev(values):.2f}" if len(values) > 1 else ""
    seeds = len(values) if len(values) >= planned else f"{len(values)} of {planned}"
    return f"{fmean(values):.2f}{spread} ({seeds} seed{'s' * (planned > 1)})"


def write_page(results: Path, title: str, command: str, sections: Iterable[str]) -> str:
    """Writes a page beside the JSON file of `results`, and gives it."""
    origin = f"`python -m benchmarks.{command}` generates this page from the runs in `{results.name}`."
    page = "\n\n".join([f"# {title}", origin, *sections]) + "\n"
    results.parent.mkdir(parents=True, exist_ok=True)
    results.with_suffix(".md").write_text(page, encoding="utf-8")
    return page
