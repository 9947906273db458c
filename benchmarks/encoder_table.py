"""Scores the encoder's recipes on their test sets: `python -m benchmarks.encoder_table`."""

from collections.abc import Iterator, Sequence

from .markdown import mean_over_seeds, table, write_page
from .measuring import RESULTS
from .runs import Run, StoredRuns, f1s, recipe, should_train

STORE = StoredRuns(RESULTS / "encoder_table.json")
ENGLISH, LANGUAGES = ("14l", "14r", "15r", "16r"), ("16r-es", "16r-ru")
MULTILINGUAL = "encoder-multilingual"
# Each row's sets and number of seeds. A set's name takes the place of the star.
ROWS = {"encoder-*": (ENGLISH, 3), "encoder-*-long": (ENGLISH, 3), MULTILINGUAL: (LANGUAGES, 1)}
PUBLISHED = {
    ENGLISH: {
        "BERT-PT (Xu et al. 2019)": {"14l": 84.26, "16r": 77.97},
        "PH-SUM (Karimi et al. 2021)": {"14l": 86.09, "16r": 82.34},
        "GRACE (Luo et al. 2020)": {"14l": 87.93},
        "ACE, many large encoders joined": {"14l": 87.4, "14r": 92.0, "15r": 80.3, "16r": 81.3},
    },
    LANGUAGES: {"Agerri and Rigau 2019": {"16r-es": 69.92, "16r-ru": 65.53}},
}


def score(row: str, corpus: str, seed: int) -> Run:
    settings = recipe(row.replace("*", corpus)) | {"train": corpus, "test": corpus}
    return STORE.once("runs", {"row": row, "set": corpus, "seed": seed}, settings)


def plan() -> Iterator[tuple[str, str, int]]:
    for row, (sets, seeds) in ROWS.items():
        yield from ((row, corpus, seed) for seed in range(1, seeds + 1) for corpus in sets)


def _table(sets: tuple[str, ...], runs: list[Run]) -> str:
    ours = [
        [f"`{row}`", *(mean_over_seeds(f1s(runs, row, corpus), seeds) for corpus in sets)]
        for row, (its_sets, seeds) in ROWS.items()
        if its_sets == sets
    ]
    theirs = [
        [model, *(str(figures.get(corpus, "")) for corpus in sets)]
        for model, figures in PUBLISHED[sets].items()
    ]
    return table(["", *map(str.upper, sets)], ours + theirs)


def main(argv: Sequence[str] | None = None) -> None:
    if should_train(__doc__, argv):
        for run in plan():
            score(*run)
    sections = [
        "Exact-span F1 on the test sets, from raw text: the mean ± the standard deviation over seeds. "
        "The published figures are quoted, most of them from leaderboards. Gold sets differ by a few terms "
        "between papers, so a gap under one point says little.",
        *(_table(sets, STORE.read()["runs"]) for sets in PUBLISHED),
    ]
    print(write_page(STORE.path, "The encoder beside published figures", "encoder_table", sections))


if __name__ == "__main__":
    main()
