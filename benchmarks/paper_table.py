"""Reruns Table 1 of Chen et al. 2022: `python -m benchmarks.paper_table`.

It takes hours, and goes on from where it was stopped. Processes with different `--sets` may run at once.
A further flag, such as `--num_train_epochs 5`, overrides the recipes, and needs a `--results` of its own.
"""

import argparse
import json
import shutil
import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from filelock import FileLock

from msa_fmf.configuration_msa_fmf import PAPER_VARIANTS
from msa_fmf.dataset_scripts import cache_folder, read_labelled
from msa_fmf.modeling_msa_fmf import MsaFmfModel
from msa_fmf.tables import whole_file
from msa_fmf.training.cache import digest
from msa_fmf.training.recipe import expand, parse_flags, read_settings
from msa_fmf.training.run import train

from .baselines import Cmla, DeCnn, ThaStn
from .baselines.base import Baseline
from .baselines.opinions import OpinionWords
from .paper_report import SEEDS, SETS, SGD_ROW, Run, write_report

RESULTS = Path(__file__).with_name("results") / "paper_table.json"
RECIPES = Path(__file__).parents[1] / "recipes"
OPINION_WORDS = {
    "14l": "${MSA_FMF_DATA}/opinion_words/laptops_2014_train.txt",
    "16r": "${MSA_FMF_DATA}/opinion_words/restaurants_2016_train.txt",
}
BASELINES: dict[str, type[Baseline]] = {"CMLA": Cmla, "THA_STN": ThaStn, "DE_CNN": DeCnn}

# What each row changes in its set's recipe. The baselines keep their authors' dropout.
CHANGES: dict[str, dict[str, Any]] = {
    "CMLA": {"dropout": 0.5},
    "THA_STN": {"dropout": 0.5},
    "DE_CNN": {"dropout": 0.55},
    **PAPER_VARIANTS,
    SGD_ROW: {
        "optim": "sgd",
        "learning_rate": 0.07,
        "lr_scheduler_type": "constant",
        "warmup_steps": 0,
        "weight_decay": 0.0,
        "max_grad_norm": 0.0,
        "dropout": 0.5,
    },
}
# Each baseline gets the best of these by development F1, with a seed that the table leaves out.
LEARNING_RATES = (5e-4, 1.5e-3, 4e-3)
TUNING_SET, TUNING_SEED = "14l", 0


@dataclass(frozen=True)
class Experiment:
    """The file of results, and the runs that fill it."""

    path: Path
    overrides: dict[str, Any]

    def score(self, row: str, corpus: str, seed: int) -> Run:
        settings = self._settings(row, corpus)
        if row in BASELINES and "learning_rate" not in self.overrides:
            settings["learning_rate"] = self._best_learning_rate(row)
        return self._once("runs", {"row": row, "set": corpus, "seed": seed}, settings)

    def stored(self) -> dict[str, list[Run]]:
        return json.loads(self.path.read_bytes()) if self.path.exists() else {"runs": [], "tuning": []}

    def _settings(self, row: str, corpus: str) -> dict[str, Any]:
        settings = {**read_settings(RECIPES / f"bilstm-{corpus}.yaml"), **CHANGES[row], **self.overrides}
        # The card's wording is left out, so that editing it makes no result stale.
        return {key: settings[key] for key in settings if key not in ("description", "limits", "credits")}

    def _best_learning_rate(self, row: str) -> float:
        settings = self._settings(row, TUNING_SET)
        # The test sentences stay out of training, and are not scored.
        settings |= {"test": [], "exclude": settings["test"]}
        trials = [
            self._once(
                "tuning",
                {"row": row, "set": TUNING_SET, "seed": TUNING_SEED, "learning_rate": rate},
                settings,
            )
            for rate in LEARNING_RATES
        ]
        return max(trials, key=lambda trial: trial["development_f1"])["learning_rate"]

    def _once(self, section: str, label: Run, settings: dict[str, Any]) -> Run:
        """The stored run with this label and these settings, which is trained first if there is none."""
        wanted = {**label, "settings": settings}
        folder = cache_folder() / "paper-table" / digest(wanted)
        with FileLock(folder.with_suffix(".lock")):
            for run in self.stored()[section]:
                if all(run[key] == value for key, value in wanted.items()):
                    return run
            print(f"Training {label}", file=sys.stderr)
            run = {**label, **_train(label, settings, folder), "settings": settings}
            self._store(section, run)
            shutil.rmtree(folder)
            return run

    def _store(self, section: str, new: Run) -> None:
        with FileLock(cache_folder() / "paper-table" / "results.lock"):
            results = self.stored()
            # A mean is over one setting, so the row's runs from an earlier recipe go.
            results[section] = [
                run
                for run in results[section]
                if (run["row"], run["set"]) != (new["row"], new["set"]) or run["settings"] == new["settings"]
            ] + [new]
            self.path.parent.mkdir(parents=True, exist_ok=True)
            with whole_file(self.path) as partial:
                partial.write_text(json.dumps(results, indent=1) + "\n", encoding="utf-8")
            write_report(results, self.path)


def _train(label: Run, settings: dict[str, Any], folder: Path) -> Run:
    baseline, opinions = BASELINES.get(label["row"]), None
    if baseline and baseline.learns_opinions:
        opinions = OpinionWords(Path(expand(OPINION_WORDS[label["set"]])), read_labelled(label["set"]))
    varied: dict[str, Any] = {key: label[key] for key in ("seed", "learning_rate") if key in label}
    record = train({**settings, **varied, "output_dir": folder}, baseline or MsaFmfModel, opinions)
    scores = {f"{score['split']}_f1": round(score["f1"], 5) for score in record["scores"]}
    return {**scores, "trained_with": record["settings"]}


def plan(rows: Sequence[str], sets: Sequence[str], seeds: Sequence[int]) -> Iterator[tuple[str, str, int]]:
    """Seed by seed, so that a run that is cut short has covered every row."""
    return ((row, corpus, seed) for seed in seeds for row in rows if seed <= SEEDS[row] for corpus in sets)


def main(argv: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    seeds = range(1, max(SEEDS.values()) + 1)
    parser.add_argument("--rows", nargs="+", choices=SEEDS, default=list(reversed(SEEDS)))
    parser.add_argument("--sets", nargs="+", choices=SETS, default=list(SETS))
    parser.add_argument("--seeds", nargs="+", type=int, choices=seeds, default=seeds)
    parser.add_argument(
        "--results", type=Path, default=RESULTS, help="the table and plot are written beside it"
    )
    parser.add_argument("--report-only", action="store_true", help="train nothing")
    arguments, flags = parser.parse_known_args(argv)
    if flags and arguments.results == RESULTS:
        parser.error(
            f"{' '.join(flags)} would replace the recipes' results; name another file with --results"
        )
    experiment = Experiment(arguments.results, parse_flags(flags))
    if not arguments.report_only:
        for row, corpus, seed in plan(arguments.rows, arguments.sets, arguments.seeds):
            experiment.score(row, corpus, seed)
    print(write_report(experiment.stored(), arguments.results))


if __name__ == "__main__":
    main()
