"""Runs the manual's `sh` and `python` examples, page by page, in a folder with a copy of examples/."""

import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from msa_fmf.cli import main

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def examples(page):
    return re.findall(r"^```(sh|python)\n(.*?)^```", page.read_text(), flags=re.DOTALL | re.MULTILINE)


def run_shell(code):
    if all(line.startswith("msa-fmf ") and not set(line) & set("|<>$\\") for line in code.splitlines()):
        # In this process, which has torch imported already.
        for line in code.splitlines():
            assert main(shlex.split(line, comments=True)[1:]) == 0, line
        return
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    subprocess.run(["bash", "-euo", "pipefail", "-c", code], check=True, env={**os.environ, "PATH": path})


@pytest.mark.parametrize("page", [page for page in PAGES if examples(page)], ids=lambda page: page.name)
def test_the_examples_run(page, tiny_base_encoder, hub, tmp_path, monkeypatch):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    shutil.copytree(tiny_base_encoder, tmp_path / "FacebookAI/roberta-base")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("MSA_FMF_CACHE", str(tmp_path / "cache"))
    names = {"__name__": "example"}
    for language, code in examples(page):
        run_shell(code) if language == "sh" else exec(code, names)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target, heading in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
        linked = page.parent / target if target else page
        assert linked.exists(), target
        if heading:
            titles = re.findall(r"^#+ (.*)", linked.read_text(), flags=re.MULTILINE)
            assert heading in [re.sub(r"[^\w -]", "", title).lower().replace(" ", "-") for title in titles]
