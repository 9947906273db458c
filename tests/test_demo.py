"""`msa-fmf demo`, driven in a real browser."""

import os
import re
import runpy
import signal
import socket
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest
import yaml
from browsers import chromium, requests_of
from packaging.requirements import Requirement
from packaging.specifiers import SpecifierSet

import msa_fmf
from msa_fmf.cli import main
from msa_fmf.tables import read_results

pytest.importorskip("gradio")
expect = pytest.importorskip("playwright.sync_api").expect
expect.set_options(timeout=60_000)

from msa_fmf import demo  # noqa: E402

ROOT = Path(__file__).parents[1]
MARKUP = "<img src=x> ${7*7} {{7*7}} <b>bold</b>"
CSV = f'id,shop,day,Review\n007,A,2025-01-15,"Lovely pasta, dreadful waiter {MARKUP}"\n8,B,2025-02-20,Fine.\n'


def extract(texts, **options):
    """Stands in for a model."""
    if not isinstance(texts, str):
        return map(extract, texts)
    polarities = {"pasta": "positive", "waiter": "negative"}
    return [
        {"term": term[0], "start": term.start(), "end": term.end(), "polarity": polarities[term[0]]}
        for term in re.finditer("pasta|waiter", texts)
    ]


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture(scope="module")
def address():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(demo, "MAX_UPLOAD_MEGABYTES", 1)
        with demo.running(extract) as address:
            yield address


@pytest.fixture
def page(browser, address):
    page = browser.new_page()
    requests = requests_of(page)
    page.goto(address)
    yield page
    page.close()
    assert [url for url in requests if not url.startswith((address, "data:", "blob:"))] == []


def upload(page, name, text):
    page.get_by_role("tab", name="A file of reviews").click()
    file = {"name": name, "mimeType": "text/csv", "buffer": text.encode()}
    page.locator("input[type=file]").first.set_input_files(file)


def choose(page, label, option):
    """A menu is enabled once the upload has been read."""
    page.get_by_label(label).click()
    page.get_by_role("option", name=option, exact=True).click()
    expect(page.get_by_role("option")).to_have_count(0)  # the menu takes a moment to close


def test_a_typed_review_is_highlighted_and_stays_text(page):
    page.get_by_placeholder("Type or paste").fill(f"😀 Lovely pasta, dreadful waiter. {MARKUP}")
    expect(page.locator("#aspects")).to_contain_text(re.compile(r"pasta\s*positive.*waiter\s*negative", re.S))
    expect(page.locator("#aspects")).to_contain_text(MARKUP)


def test_an_upload_gives_results_and_a_report(page, tmp_path):
    upload(page, "reviews.csv", CSV)
    choose(page, "Compare by", "shop")
    choose(page, "Date column", "day")
    page.get_by_role("button", name="Analyse").click()
    report = page.frame_locator("iframe[title=Report]")
    expect(report.locator("h2")).to_contain_text(["Top praise", "Compared by shop", "Over time"])
    report.locator(".top.complaint a").click()
    expect(report.locator(".complaint blockquote")).to_be_visible()
    expect(report.locator(".complaint blockquote")).to_contain_text(MARKUP)
    for name in ("reviews-aspects.xlsx", "reviews-report.html"):
        with page.expect_download() as download:
            page.locator(f'#downloads a[download="{name}"]').click()
        download.value.save_as(tmp_path / name)
    assert [
        (row["id"], [aspect["term"] for aspect in aspects])
        for row, _, aspects in read_results(tmp_path / "reviews-aspects.xlsx")
    ] == [("007", ["pasta", "waiter"]), ("8", [])]
    assert "Compared by" in (tmp_path / "reviews-report.html").read_text()


def test_a_bad_file_gets_its_message_as_text(page):
    upload(page, "numbers.csv", "<b>a</b>,c\n1,2\n")
    choose(page, "Compare by", "c")
    page.get_by_role("button", name="Analyse").click()
    expect(page.get_by_text(re.compile(r"^\s*numbers.csv: .*'<b>a</b>', 'c'"))).to_be_visible()


def test_a_file_over_the_limit_is_refused(page):
    upload(page, "large.txt", "Fine.\n" * 200_000)
    expect(page.get_by_text("exceed the maximum allowed size of 1.0 Mb")).to_be_visible()


def test_the_command_is_private_and_leaves_no_upload_behind(browser, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    command = [sys.executable, "-m", "msa_fmf", "demo", "--port", str(port)]
    environment = {**os.environ, "TMPDIR": str(tmp_path)}
    with subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, text=True) as server:
        try:
            assert f"http://127.0.0.1:{port}/" in server.stdout.readline()
            page = browser.new_page()
            page.goto(f"http://127.0.0.1:{port}/")
            assert page.evaluate("gradio_config.analytics_enabled") is False
            upload(page, "reviews.csv", CSV)
            choose(page, "Compare by", "shop")
            page.get_by_role("button", name="Analyse").click()
            expect(page.frame_locator("iframe[title=Report]").locator("#ranking")).to_contain_text("pasta")
            (folder,) = tmp_path.glob("msa-fmf-demo-*")
            assert folder.stat().st_mode & 0o077 == 0
            assert list(folder.rglob("reviews.csv"))
        finally:
            server.send_signal(signal.SIGTERM)
    assert server.returncode == 0
    assert list(tmp_path.rglob("reviews*")) == []


def test_the_environment_cannot_open_it_to_others(monkeypatch):
    asked = {}

    def launch(self, **settings):
        asked.update(settings)
        return None, "", None

    monkeypatch.setattr("gradio.Blocks.launch", launch)
    with demo.running(extract):
        assert (asked["server_name"], asked["share"], asked["run_history"]) == ("127.0.0.1", False, False)


def test_without_gradio_it_says_what_to_install(monkeypatch, capsys):
    monkeypatch.setitem(sys.modules, "gradio", None)
    assert main(["demo"]) == 1
    assert 'pip install ".[demo]"' in capsys.readouterr().err


def test_the_space_serves_the_same_app_on_a_gradio_that_we_support(monkeypatch):
    served = []
    monkeypatch.setenv("MODEL", "someone/their-model")
    monkeypatch.setattr(msa_fmf, "load", lambda model: f"loaded {model}")
    monkeypatch.setattr(demo, "serve", lambda extract, host: served.append((extract, host)))
    header = yaml.safe_load((ROOT / "examples/space/README.md").read_text().split("---")[1])
    runpy.run_path(str(ROOT / "examples/space" / header["app_file"]), run_name="__main__")
    assert served == [("loaded someone/their-model", None)]
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    (gradio,) = project["optional-dependencies"]["demo"]
    assert header["sdk_version"] in Requirement(gradio).specifier
    assert header["python_version"] in SpecifierSet(project["requires-python"])
