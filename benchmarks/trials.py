"""What each technique adds, by cross-validation on the training sets: `python -m benchmarks.trials`.

The recipes' settings are chosen here. A trial scores no test set.
"""

from collections.abc import Iterator, Sequence
from statistics import fmean
from typing import Any

from .markdown import table, write_page
from .measuring import RESULTS
from .runs import FOLDS, ROOT, Run, StoredRuns, should_train

STORE = StoredRuns(RESULTS / "trials.json")
DOMAINS = {"14l": "laptop", "16r": "restaurant"}
TRIED_FOLDS = (0, 1)

_FUSION = {
    "encoder_layers": [-4, -3, -2, -1],
    "classifier_sees": ["vectors", "lower_layers", "last_layer", "attention"],
}
_STARTS: dict[str, dict[str, Any]] = {
    "bilstm": {
        "general_vectors": "${MSA_FMF_VECTORS}",
        "lowercase": False,
        "vocabulary_size": 60_000,
        "learning_rate": 5e-3,
        "per_device_train_batch_size": 64,
        "num_train_epochs": 35,
    },
    "encoder": {
        "encoder": "FacebookAI/roberta-base",
        "classifier_sees": ["last_layer"],
        "learning_rate": 5e-5,
        "per_device_train_batch_size": 32,
        "num_train_epochs": 5,
        "weight_decay": 0.01,
    },
}
# Each trial is one change to its backbone's start, which comes first.
TRIALS: dict[str, dict[str, dict[str, Any]]] = {
    "bilstm": {
        "The paper's model": {},
        "Adversarial, 0.05": {"adversarial": 0.05},
        "Adversarial, 0.15": {"adversarial": 0.15},
        "Domain vectors from 100,000 sentences, in more passes": {"unlabelled": {"first": 100_000}},
        "The constrained head": {"head": "constrained"},
        "Two heads": {"attention_heads": 2},
        "Batches of 16, at 0.002, for 25 epochs": {
            "per_device_train_batch_size": 16,
            "learning_rate": 2e-3,
            "num_train_epochs": 25,
        },
    },
    "encoder": {
        "A plain token classifier": {},
        "Fusion": _FUSION,
        "CRF": {"head": "crf"},
        "Fusion and CRF": {**_FUSION, "head": "crf"},
        "The constrained head": {"head": "constrained"},
        "Twice the epochs": {"num_train_epochs": 10},
        "Swapped terms, for the same steps as that": {"swapped_copies": 1},
        "Adversarial, 0.02": {"adversarial": 0.02},
        "Adversarial, 0.06": {"adversarial": 0.06},
        "MAMS first": {"encoder": None, "checkpoint": str(ROOT / "benchmarks" / "mams-first.yaml")},
        "Masked LM on 35,000 sentences": {
            "unlabelled": {"first": 35_000},
            "masked_lm_epochs": 1,
            "masked_lm_batch_size": 64,
        },
    },
}


def score(backbone: str, row: str, corpus: str, fold: int) -> Run:
    settings = _STARTS[backbone] | TRIALS[backbone][row]
    # The last weights are scored, as choosing the best epoch on the fold would flatter a noisy run.
    settings |= {"train": corpus, "test": corpus, "polarity": False, "load_best_model_at_end": False}
    if backbone == "bilstm" or "unlabelled" in settings:
        file = f"${{MSA_FMF_DATA}}/unlabelled/{DOMAINS[corpus]}.txt"
        settings["unlabelled"] = [{"file": file, **settings.get("unlabelled", {})}]
    return STORE.once(backbone, {"row": row, "set": corpus, "seed": fold, "fold": fold}, settings)


def plan() -> Iterator[tuple[str, str, str, int]]:
    for fold in TRIED_FOLDS:
        for backbone, rows in TRIALS.items():
            yield from ((backbone, row, corpus, fold) for row in rows for corpus in DOMAINS)


def _section(backbone: str, runs: list[Run]) -> list[str]:
    places = [(corpus, fold) for corpus in DOMAINS for fold in TRIED_FOLDS]
    scores: dict[str, dict[tuple[str, int], float]] = {row: {} for row in TRIALS[backbone]}
    for run in runs:
        scores[run["row"]][run["set"], run["fold"]] = 100 * run["development_f1"]
    start, rows = next(iter(scores.values())), []
    for row, own in scores.items():
        gains = [own[place] - start[place] for place in own.keys() & start.keys()]
        cells = [f"{own[place]:.1f}" if place in own else "not run" for place in places]
        rows.append([row, *cells, f"{fmean(gains):+.1f}" if gains and own is not start else ""])
    settings = ", ".join(f"`{key}: {value}`" for key, value in _STARTS[backbone].items())
    return [
        f"## The `{backbone}` backbone",
        f"Each row changes the first, which has {settings}.",
        table(["", *(f"{corpus.upper()}, fold {fold}" for corpus, fold in places), "Mean gain"], rows),
    ]


def main(argv: Sequence[str] | None = None) -> None:
    if should_train(__doc__, argv):
        for trial in plan():
            score(*trial)
    method = (
        f"Exact-span F1 of a run's last weights, on one of {FOLDS} folds of a training set, after training "
        "on the others. Like runs differ by about a point, so a smaller gain is within the noise."
    )
    sections = [part for backbone in TRIALS for part in _section(backbone, STORE.read()[backbone])]
    print(write_page(STORE.path, "What each technique adds", "trials", [method, *sections]))


if __name__ == "__main__":
    main()
