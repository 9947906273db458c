"""Measures our backbones beside their peers on SemEval-2014 laptops: `python -m benchmarks.peers FILE...`.

The files hold one review sentence on each line, to time the models on. Environments and trained models are
kept in the cache, so a second run only measures.
"""

import argparse
import json
import random
import sys
from pathlib import Path
from subprocess import CalledProcessError
from typing import Any

from msa_fmf import BUNDLED_CHECKPOINT
from msa_fmf.training.data import Data, pooled, read_data
from msa_fmf.training.recipe import Recipe, is_recipe, read_settings
from msa_fmf.training.record import read_record
from msa_fmf.training.run import folder_of

from .. import measuring
from ..runs import ROOT
from .figures import measure_ours, measure_peer
from .models import MODELS, OURS, PEERS
from .page import render_page
from .plot import plot
from .running import Failure, is_trained, trained

RECIPE = ROOT / "recipes" / "encoder-14l.yaml"
TEXTS = 200_000


def parse(arguments: list[str] | None) -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.peers", description=__doc__)
    parser.add_argument("files", nargs="*", type=Path)
    parser.add_argument("--only", nargs="+", choices=MODELS, help="keeps the other results")
    parser.add_argument("--encoder", help="our encoder's folder, or a recipe to train; left out without it")
    step = parser.add_mutually_exclusive_group()
    step.add_argument("--train-only", action="store_true", help="fills the cache, and measures nothing")
    step.add_argument("--measure-only", action="store_true", help="stops if any model needs training")
    step.add_argument("--page-only", action="store_true", help="writes the page and plot from saved results")
    options = parser.parse_args(arguments)
    if not (options.files or options.train_only or options.page_only):
        parser.error("give files of review sentences, to time the models on")
    if missing := [str(file) for file in options.files if not file.is_file()]:
        parser.error(f"no such file: {', '.join(missing)}")
    if options.encoder and not (is_recipe(options.encoder) or read_record(options.encoder)):
        parser.error(f"--encoder {options.encoder}: this folder holds no finished run")
    options.only = options.only or [name for name in MODELS if name != "encoder" or options.encoder]
    if "encoder" in options.only and not options.encoder:
        parser.error("--only encoder needs --encoder")
    return options


def sample(files: list[Path]) -> list[str]:
    lines = {line.strip() for file in files for line in file.read_text("utf-8").splitlines()} - {""}
    if len(lines) < 2:
        sys.exit("The files need at least two different sentences: one to warm up on, and one to time.")
    return random.Random(0).sample(sorted(lines), min(len(lines), TEXTS))


def checkpoint(name: str, encoder: str) -> Path:
    return BUNDLED_CHECKPOINT if name == "bundled" else Path(folder_of(encoder)).resolve()


def measure(name: str, encoder: str, data: Data, texts: list[str]) -> dict[str, Any]:
    if name in OURS:
        return measure_ours(OURS[name], checkpoint(name, encoder), data, texts)
    try:
        return measure_peer(PEERS[name], data, texts)
    except Failure as failure:
        return {"failed": str(failure)}
    except CalledProcessError as error:
        return {"failed": f"installing or running it ended with exit status {error.returncode}"}


def gold_data() -> Data:
    """The recipe's labelled rows, without any unlabelled text that it names."""
    return read_data(Recipe.from_settings(read_settings(RECIPE) | {"unlabelled": []}), lambda *_: [])


def untrained(names: list[str], encoder: str, data: Data) -> list[str]:
    peers = [name for name in names if name in PEERS and not is_trained(PEERS[name], data)]
    return ["encoder (give --encoder FOLDER)"] * ("encoder" in names and is_recipe(encoder)) + peers


def measure_all(options: argparse.Namespace, data: Data, earlier: dict[str, Any]) -> dict[str, Any]:
    texts, results = sample(options.files), dict(earlier)
    for name in options.only:
        print(f"Measuring {MODELS[name].title}", file=sys.stderr)
        results[name] = measure(name, options.encoder, data, texts)
    return {
        "rows": {split: len(pooled(getattr(data, split))) for split in ("train", "development", "test")},
        "words_in_a_text": round(sum(len(text.split()) for text in texts) / len(texts), 1),
        "models": {name: results[name] for name in MODELS if name in results},
    }


def main(arguments: list[str] | None = None) -> None:
    options, saved = parse(arguments), measuring.RESULTS / "peers.json"
    if not options.page_only:
        data = gold_data()
        if options.train_only:
            for name in options.only:
                print(trained(PEERS[name], data) if name in PEERS else checkpoint(name, options.encoder))
            return
        if options.measure_only and (names := untrained(options.only, options.encoder, data)):
            sys.exit(f"Not trained yet: {', '.join(names)}")
        earlier = json.loads(saved.read_bytes())["models"] if saved.exists() else {}
        measuring.save("peers", measure_all(options, data, earlier))
    elif not saved.exists():
        sys.exit(f"Nothing has been measured yet: there is no {saved}")
    figures = json.loads(saved.read_bytes())
    saved.with_suffix(".md").write_text(render_page(figures), encoding="utf-8")
    plot(figures).savefig(saved.with_suffix(".png"), dpi=150)


if __name__ == "__main__":
    main()
