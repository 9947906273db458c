"""The Gradio page: type a review and see it highlighted, or upload a file and get results and a report."""

import os
import signal
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from html import escape
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Event
from typing import Any

import gradio as gr

from .extraction import extract_file
from .report import write_report
from .tables import read_table

MAX_UPLOAD_MEGABYTES = 200
MAX_TYPED_LENGTH = 50_000
_SWEEP_SECONDS, _KEEP_SECONDS = 300, 3600

_EXAMPLES = [
    "Lovely pasta, dreadful waiter.",
    "The screen is bright and the keyboard feels great, but the battery life is poor.",
    "Our room was spotless. Breakfast was cold, though, and the wifi kept dropping.",
]
_COLOURS = {"positive": "teal", "negative": "orange", "neutral": "gray", "aspect": "blue"}
_FORMATS = [("Excel", ".xlsx"), ("CSV", ".csv"), ("JSON Lines", ".jsonl"), ("Parquet", ".parquet")]
_DATE_ORDERS = [("Work it out", ""), ("Day first", "dmy"), ("Month first", "mdy"), ("Year first", "ymd")]


def serve(extract: Any, host: str | None = "127.0.0.1", port: int | None = None) -> None:
    """Serves the page until the process is told to stop. With `host=None`, Gradio's environment picks it."""
    for name in ("SIGTERM", "SIGHUP"):  # these then clean up, as Ctrl-C does
        if hasattr(signal, name):
            signal.signal(getattr(signal, name), signal.default_int_handler)
    with running(extract, host, port) as address, suppress(KeyboardInterrupt):
        print(f"Open {address} in a browser. Ctrl-C stops the demo.", flush=True)
        Event().wait()


@contextmanager
def running(extract: Any, host: str | None = "127.0.0.1", port: int | None = None) -> Iterator[str]:
    """Yields the page's address. Uploads and results live in a private folder, which goes with the server."""
    with TemporaryDirectory(prefix="msa-fmf-demo-") as folder:
        os.environ["GRADIO_TEMP_DIR"] = folder  # Gradio has no argument for it
        page = _build(extract)
        try:
            # Each refusal is spelled out, or Gradio would take the setting from the environment.
            _, address, _ = page.launch(
                server_name=host,
                server_port=port,
                share=False,
                ssr_mode=False,
                mcp_server=False,
                run_history=False,
                enable_monitoring=False,
                max_file_size=f"{MAX_UPLOAD_MEGABYTES}mb",
                theme=gr.themes.Default(primary_hue="teal", font=["system-ui", "sans-serif"]),
                footer_links=[],
                prevent_thread_lock=True,
                quiet=True,
            )
            yield address
        finally:
            page.close(verbose=False)
            os.environ.pop("GRADIO_TEMP_DIR", None)


def _build(extract: Any) -> gr.Blocks:
    with gr.Blocks(
        title="MSA-FMF", analytics_enabled=False, delete_cache=(_SWEEP_SECONDS, _KEEP_SECONDS)
    ) as page:
        gr.Markdown("# MSA-FMF\nFinds what reviewers talk about, and how they feel about it.")
        with gr.Tab("One review"):
            _review_tab(extract)
        with gr.Tab("A file of reviews"):
            _file_tab(extract)
    return page


def _review_tab(extract: Any) -> None:
    def highlight(text: str) -> dict[str, Any]:
        if len(text) > MAX_TYPED_LENGTH:
            raise gr.Error(
                f"Upload a text of over {MAX_TYPED_LENGTH:,} characters as a file.", print_exception=False
            )
        spans = [
            {"start": aspect["start"], "end": aspect["end"], "entity": aspect.get("polarity", "aspect")}
            for aspect in extract(text)
        ]
        return {"text": text, "entities": spans}

    review = gr.Textbox(label="Review", placeholder="Type or paste a review", lines=3, autofocus=True)
    found = gr.HighlightedText(label="Aspects", color_map=_COLOURS, elem_id="aspects")
    gr.Examples(_EXAMPLES, review, cache_examples=False)
    review.change(
        highlight, review, found, trigger_mode="always_last", show_progress="hidden", concurrency_id="model"
    )


def _file_tab(extract: Any) -> None:
    def analyse(
        upload: str | None, text_column: str, by: str, date: str, date_order: str, suffix: str
    ) -> Iterator[tuple[list[str], str]]:
        if upload is None:
            raise gr.Error("Upload a file of reviews first.", print_exception=False)
        # Gradio copies what is yielded before it resumes this, so the folder can go at once.
        with TemporaryDirectory(prefix="msa-fmf-") as folder, _errors_shown(Path(upload).parent, folder):
            results = Path(folder, f"{Path(upload).stem}-aspects{suffix}")
            report = Path(folder, f"{Path(upload).stem}-report.html")
            if notice := extract_file(extract, upload, results, text_column or None).notice:
                gr.Warning(escape(notice), duration=None)
            yield [str(results)], ""  # these stay on offer if the report fails
            write_report(
                results,
                report,
                by=by or None,
                date=date or None,
                date_order=date_order or None,
                text_column=text_column or None,
            )
            yield [str(results), str(report)], _framed(report.read_text(encoding="utf-8"))

    with gr.Row():
        upload = gr.File(label=f"CSV, Excel, Parquet, JSON Lines or text, up to {MAX_UPLOAD_MEGABYTES} MB")
        with gr.Column():
            with gr.Row():
                columns = _column_menus([])
            with gr.Row():
                order = gr.Dropdown(_DATE_ORDERS, value="", label="Date order")
                suffix = gr.Dropdown(_FORMATS, value=".xlsx", label="Results as")
            button = gr.Button("Analyse", variant="primary")
    downloads = gr.File(
        label="Results and report", file_count="multiple", interactive=False, elem_id="downloads"
    )
    preview = gr.HTML(padding=False)
    upload.change(_offer_columns, upload, columns)
    upload.change(lambda: (None, ""), None, [downloads, preview])
    button.click(analyse, [upload, *columns, order, suffix], [downloads, preview], concurrency_id="model")


def _offer_columns(upload: str | None) -> list[gr.Dropdown]:
    if upload is None:
        return _column_menus([])
    with _errors_shown(Path(upload).parent):
        return _column_menus(read_table(upload).columns)


def _column_menus(columns: list[str]) -> list[gr.Dropdown]:
    menus = {"Text column": "Work it out", "Compare by": "Nothing", "Date column": "None"}
    return [
        gr.Dropdown(
            [(default, ""), *columns], value="", label=label, interactive=bool(columns), min_width=120
        )
        for label, default in menus.items()
    ]


@contextmanager
def _errors_shown(*folders: str | Path) -> Iterator[None]:
    """Shows the user's errors on the page, as text, and without the server's `folders`."""
    try:
        yield
    except (ValueError, OSError) as error:
        message = str(error)
        for folder in folders:
            message = message.replace(f"{folder}{os.sep}", "")
        raise gr.Error(escape(message), duration=None, print_exception=False) from error


def _framed(report: str) -> str:
    # Without a base of their own, the report's inner links would lead to the demo's address.
    report = report.replace("<head>", '<head><base href="about:srcdoc">', 1)
    style = "width: 100%; height: 85vh; border: 0"
    return f'<iframe title="Report" sandbox style="{style}" srcdoc="{escape(report)}"></iframe>'
