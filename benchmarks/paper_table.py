"""Reruns Table 1 of Chen et al. 2022: `python -m benchmarks.paper_table`.

It takes hours, and goes on from where it was stopped. Processes with different `--sets` may run at once.
A further flag, such as `--num_train_epochs 5`, overrides the recipes, and needs a `--results` of its own.
"""

import argparse
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from msa_fmf.configuration_msa_fmf import PAPER_VARIANTS
from msa_fmf.dataset_scripts import Row, read_labelled
from msa_fmf.training.recipe import expand, parse_flags
from msa_fmf.words_msa_fmf import Words

from .baselines import Cmla, DeCnn, ThaStn
from .baselines.base import Baseline
from .baselines.opinions import OpinionWords
from .paper_report import SEEDS, SETS, SGD_ROW, write_report
from .runs import Run, StoredRuns, recipe

RESULTS = Path(__file__).with_name("results") / "paper_table.json"
OPINION_WORDS = {
    "14l": "${MSA_FMF_DATA}/opinion_words/laptops_2014_train.txt",
    "16r": "${MSA_FMF_DATA}/opinion_words/restaurants_2016_train.txt",
}
BASELINES: dict[str, type[Baseline]] = {"CMLA": Cmla, "THA_STN": ThaStn, "DE_CNN": DeCnn}

# What each row changes in its set's recipe. The baselines start from their authors' dropout.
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
        "adversarial": 0.0,
        "swapped_copies": 0,
        # The paper gives no batch size. In batches of 16, this rate learns little in 25 epochs.
        "per_device_train_batch_size": 1,
        "num_train_epochs": 10,
        "load_best_model_at_end": True,
    },
}
# On a held-back fifth of the training set, a baseline gets the best rate, then less dropout while it gains.
LEARNING_RATES, LIGHTER_DROPOUTS = (1e-3, 3e-3, 8e-3), (0.25, 0.1)
TUNING_SET = "14l"


@dataclass(frozen=True)
class Experiment:
    """The file of results, and the runs that fill it."""

    store: StoredRuns
    overrides: dict[str, Any]

    def score(self, row: str, corpus: str, seed: int) -> Run:
        settings = self.settings(row, corpus)
        if row in BASELINES and "learning_rate" not in self.overrides:
            settings |= self.tuned(row) | self.overrides
        return self._once("runs", {"row": row, "set": corpus, "seed": seed}, settings)

    def tuned(self, row: str) -> dict[str, float]:
        f1 = partial(self._trial_f1, row)
        dropout = self.settings(row, TUNING_SET)["dropout"]
        best = max(({"learning_rate": rate, "dropout": dropout} for rate in LEARNING_RATES), key=f1)
        for dropout in LIGHTER_DROPOUTS:
            if f1(lighter := best | {"dropout": dropout}) <= f1(best):
                break
            best = lighter
        return best

    def _trial_f1(self, row: str, tried: dict[str, float]) -> float:
        label = {"row": row, "set": TUNING_SET, "seed": 0, "fold": 0, "tried": tried}
        return self._once("tuning", label, self.settings(row, TUNING_SET))["development_f1"]

    def settings(self, row: str, corpus: str) -> dict[str, Any]:
        return recipe(f"bilstm-{corpus}") | CHANGES[row] | self.overrides

    def _once(self, section: str, label: Run, settings: dict[str, Any]) -> Run:
        if not (baseline := BASELINES.get(label["row"])):
            return self.store.once(section, label, settings)
        opinions = partial(_opinions, label["set"]) if baseline.learns_opinions else None
        return self.store.once(section, label, settings, baseline, opinions)


def _opinions(corpus: str, rows: list[Row], words: Words) -> dict[str, np.ndarray]:
    return OpinionWords(Path(expand(OPINION_WORDS[corpus])), read_labelled(corpus))(rows, words)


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
    experiment = Experiment(StoredRuns(arguments.results), parse_flags(flags))
    if not arguments.report_only:
        for row, corpus, seed in plan(arguments.rows, arguments.sets, arguments.seeds):
            experiment.score(row, corpus, seed)
    print(write_report(experiment.store.read(), arguments.results))


if __name__ == "__main__":
    main()
