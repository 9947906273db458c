"""Training runs whose scores are kept in a JSON file, so that a table goes on from where it was stopped."""

import argparse
import json
import shutil
import sys
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from filelock import FileLock

from msa_fmf.dataset_scripts import cache_folder, read_labelled
from msa_fmf.tables import whole_file
from msa_fmf.training.cache import cached, digest
from msa_fmf.training.data import text_key
from msa_fmf.training.recipe import read_settings
from msa_fmf.training.run import train

# A run has a `row`, a `set` and a `seed`. With a `fold`, it is a trial, scored on part of the training set.
# A `test_fold` stands in for the test set of a corpus that has none, and `tried` overrides some settings.
type Run = dict[str, Any]
type Results = dict[str, list[Run]]  # by section

ROOT = Path(__file__).parents[1]
FOLDS = 5
# Left out of a run's identity, so that editing a card's wording makes no result stale.
_NOT_COMPARED = ("description", "limits", "credits", "seed")


def recipe(name: str) -> dict[str, Any]:
    return read_settings(ROOT / "recipes" / f"{name}.yaml")


def f1s(runs: list[Run], row: str, corpus: str) -> list[float]:
    """Each seed's test F1, from 0 to 100."""
    tested = (run for run in runs if "test_f1" in run)
    return [100 * run["test_f1"] for run in tested if (run["row"], run["set"]) == (row, corpus)]


def should_train(description: str | None, argv: Sequence[str] | None) -> bool:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--report-only", action="store_true", help="train nothing")
    return not parser.parse_args(argv).report_only


def fold_file(corpus: str, fold: int) -> str:
    """A file with one of the `FOLDS` parts of a corpus's training set."""

    def write(path: Path) -> None:
        rows = [row for row in read_labelled(corpus) if text_key(row["text"])[-1] % FOLDS == fold]
        path.write_text("".join(f"{json.dumps(row)}\n" for row in rows), encoding="utf-8")

    return str(cached(f"folds/{corpus}-{fold}.jsonl", write))


@dataclass(frozen=True)
class StoredRuns:
    """Several processes may fill one file at once."""

    path: Path

    def read(self) -> Results:
        return defaultdict(list, json.loads(self.path.read_bytes()) if self.path.exists() else {})

    def once(self, section: str, label: Run, settings: dict[str, Any], *model: Any) -> Run:
        """The stored run with this label and these settings, which is trained first if there is none.

        `model` are the further arguments of `train`. The run that is just a recipe leaves its card.
        """
        wanted = {**label, "settings": _compared(settings)}
        folder = cache_folder() / "tables" / digest(wanted)
        with FileLock(folder.with_suffix(".lock")):
            for run in self.read()[section]:
                if all(run.get(key) == value for key, value in wanted.items()):
                    return run
            print(f"Training {label}", file=sys.stderr)
            record = train({**settings, **_varied(label, settings), "output_dir": folder}, *model)
            scores = {f"{score['split']}_f1": round(score["f1"], 5) for score in record["scores"]}
            run = {**label, **scores, "device": record["device"], **wanted}
            self._store(section, run)
            if record["from_recipe"] and not any(model):
                shutil.copyfile(folder / "README.md", ROOT / "model_cards" / f"{record['name']}.md")
            shutil.rmtree(folder)
            return run

    def _store(self, section: str, new: Run) -> None:
        with FileLock(cache_folder() / "tables" / "results.lock"):
            results = self.read()
            # A mean is over one setting, so the row's runs from an earlier recipe go.
            results[section] = [
                run
                for run in results[section]
                if (run["row"], run["set"]) != (new["row"], new["set"]) or run["settings"] == new["settings"]
            ] + [new]
            sections = (
                f'"{name}": [\n' + ",\n".join(map(json.dumps, runs)) + "\n]" for name, runs in results.items()
            )
            self.path.parent.mkdir(parents=True, exist_ok=True)
            with whole_file(self.path) as partial:
                partial.write_text("{\n" + ",\n".join(sections) + "\n}\n", encoding="utf-8")


def _compared(settings: dict[str, Any]) -> dict[str, Any]:
    kept = json.dumps({key: value for key, value in settings.items() if key not in _NOT_COMPARED})
    return json.loads(kept.replace(json.dumps(f"{ROOT}/")[1:-1], ""))


def _varied(label: Run, settings: dict[str, Any]) -> dict[str, Any]:
    varied: dict[str, Any] = {"seed": label["seed"], **label.get("tried", {})}
    if "fold" in label:  # the test sentences stay out of training, and are not scored
        development = fold_file(label["set"], label["fold"])
        varied |= {"development": development, "test": [], "exclude": settings.get("test", [])}
    if "test_fold" in label:
        varied["test"] = fold_file(label["set"], label["test_fold"])
    return varied
