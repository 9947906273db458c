"""F1 after fine-tuning on a few sentences, with default settings: `python -m benchmarks.few_shot`."""

from collections.abc import Sequence
from itertools import product

from .markdown import mean_over_seeds, table, write_page
from .measuring import RESULTS
from .runs import Run, StoredRuns, f1s, should_train

STORE = StoredRuns(RESULTS / "few_shot.json")
CORPUS = "oats-hotels"
SIZES, SEEDS = (50, 200, 800), (1, 2, 3)
STARTS = {"bundled": "checkpoint", "FacebookAI/roberta-base": "encoder"}


def score(start: str, size: int, seed: int) -> Run:
    settings = {STARTS[start]: start, "train": CORPUS, "train_size": size}
    return STORE.once(
        "runs", {"row": f"{start}, {size}", "set": CORPUS, "seed": seed, "test_fold": 0}, settings
    )


def main(argv: Sequence[str] | None = None) -> None:
    if should_train(__doc__, argv):
        for seed, start, size in product(SEEDS, STARTS, SIZES):
            score(start, size, seed)
    runs = STORE.read()["runs"]
    rows = [
        [
            f"`{start}`",
            *(mean_over_seeds(f1s(runs, f"{start}, {size}", CORPUS), len(SEEDS)) for size in SIZES),
        ]
        for start in STARTS
    ]
    sections = [
        "Exact-span F1 on a held-back fifth of OATS hotels (Chebolu et al. 2024), after `msa-fmf train` with "
        "default settings: the mean ± the standard deviation over seeds. Each seed has the same sentences, "
        "and a tenth of them are held back for development.",
        table(["Fine-tuned from", *(f"{size} sentences" for size in SIZES)], rows),
    ]
    print(write_page(STORE.path, "Learning from few labels", "few_shot", sections))


if __name__ == "__main__":
    main()
