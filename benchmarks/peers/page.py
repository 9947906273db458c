"""The results as a Markdown page."""

from pathlib import Path
from typing import Any

from jinja2 import StrictUndefined, Template

from .models import MODELS
from .timing import FEWEST_TIMED_TEXTS, TIMED_SECONDS


def render_page(figures: dict[str, Any]) -> str:
    source = Path(__file__).with_name("page.md.jinja").read_text("utf-8")
    template = Template(source, undefined=StrictUndefined, trim_blocks=True, keep_trailing_newline=True)
    results = [(MODELS[name], result) for name, result in figures["models"].items()]
    return template.render(
        figures,
        ran=[(model, result) for model, result in results if "failed" not in result],
        failed=[(model, result["failed"]) for model, result in results if "failed" in result],
        missing=[model.title for name, model in MODELS.items() if name not in figures["models"]],
        timed_seconds=TIMED_SECONDS,
        fewest_texts=FEWEST_TIMED_TEXTS,
        number=lambda value: f"{value:,.0f}" if value >= 20 else f"{value:.1f}",
        listed=_listed,
    )


def _listed(settings: dict[str, Any]) -> str:
    return ", ".join(
        _listed(value) if isinstance(value, dict) else f"`{name}={value}`" for name, value in settings.items()
    )
