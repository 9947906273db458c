"""Makes docs/report.png: the top of the bundled model's report on examples/reviews.csv. Needs Chromium."""

import shutil
from pathlib import Path
from tempfile import TemporaryDirectory

from playwright.sync_api import sync_playwright

import msa_fmf
from msa_fmf.extraction import extract_file
from msa_fmf.report import write_report

ROOT = Path(__file__).parents[1]
WIDTH, ASPECTS_SHOWN = 1088, 6


def main() -> None:
    if not (chromium := shutil.which("chromium")):
        raise SystemExit("chromium is not on the PATH")
    with TemporaryDirectory() as folder, sync_playwright() as playwright:
        results, report = Path(folder, "results.jsonl"), Path(folder, "report.html")
        extract_file(msa_fmf.load(), ROOT / "examples/reviews.csv", results)
        write_report(results, report, by="product", date="date")
        browser = playwright.chromium.launch(
            executable_path=chromium, args=["--disable-background-networking", "--disable-component-update"]
        )
        page = browser.new_page(viewport={"width": WIDTH, "height": 1600}, device_scale_factor=1.5)
        page.goto(report.as_uri())
        bottom = page.locator(".aspect").nth(ASPECTS_SHOWN).evaluate("row => row.getBoundingClientRect().top")
        page.screenshot(
            path=ROOT / "docs/report.png", clip={"x": 0, "y": 0, "width": WIDTH, "height": bottom}
        )


if __name__ == "__main__":
    main()
