"""The table, the plot and the verdicts on the paper's findings, from the runs of `paper_table`."""

from collections.abc import Sequence
from operator import itemgetter
from pathlib import Path
from statistics import fmean, variance
from typing import NamedTuple

from matplotlib.figure import Figure
from scipy.stats import t as student_t

from .markdown import mean_over_seeds, table, write_page
from .runs import Results, Run, f1s

type Cell = tuple[str, str]  # a row and a set
type Scores = dict[Cell, list[float]]  # test F1 for each seed, from 0 to 100

SETS = {"14l": "14-L", "16r": "16-R"}
SGD_ROW = "Full, SGD"
# Table 1 of Chen et al. 2022, who quote the first three rows from those models' authors.
PUBLISHED = {
    "CMLA": {"14l": 77.80, "16r": 72.77},
    "THA_STN": {"14l": 79.52, "16r": 73.61},
    "DE_CNN": {"14l": 81.59, "16r": 74.37},
    "BiLSTMs_G": {"14l": 81.1, "16r": 75.87},
    "BiLSTMs_D": {"14l": 78.74, "16r": 77.31},
    "w/o DE": {"14l": 79.78, "16r": 76.01},
    "w/o SA": {"14l": 81.34, "16r": 78.18},
    "w/o DE/SA": {"14l": 80.44, "16r": 77.4},
    "Full": {"14l": 81.60, "16r": 77.81},
    SGD_ROW: {"14l": 81.60, "16r": 77.81},
}
SEEDS = dict.fromkeys(PUBLISHED, 3) | {"Full": 5, SGD_ROW: 1}


class Comparison(NamedTuple):
    """A signed sum of mean F1s, and whether the paper finds it to be above zero."""

    title: str
    signs: dict[Cell, int]
    expects_gain: bool = True


def _full_over(row: str, corpus: str, expects_gain: bool = True) -> Comparison:
    return Comparison(f"Full − {row}, {SETS[corpus]}", {("Full", corpus): 1, (row, corpus): -1}, expects_gain)


FINDINGS = {
    "Several levels beat the last layer alone": [
        _full_over(row, corpus) for corpus in SETS for row in ("BiLSTMs_G", "BiLSTMs_D")
    ],
    "Domain vectors help restaurants more than laptops": [
        Comparison(
            "BiLSTMs_D − BiLSTMs_G on 16-R, less the same on 14-L",
            {
                ("BiLSTMs_D", "16r"): 1,
                ("BiLSTMs_G", "16r"): -1,
                ("BiLSTMs_D", "14l"): -1,
                ("BiLSTMs_G", "14l"): 1,
            },
        )
    ],
    "Word vectors at the classifier help": [_full_over("w/o DE", corpus) for corpus in SETS],
    "Self-attention helps on laptops and not on restaurants": [
        _full_over("w/o SA", "14l"),
        _full_over("w/o SA", "16r", expects_gain=False),
    ],
}


def interval(comparison: Comparison, scores: Scores) -> tuple[float, float] | None:
    """The difference and half its 95% interval, by Welch's method. None unless every cell has two seeds."""
    samples = [scores.get(cell, []) for cell in comparison.signs]
    if min(map(len, samples)) < 2:
        return None
    difference = sum(sign * fmean(scores[cell]) for cell, sign in comparison.signs.items())
    errors = [variance(sample) / len(sample) for sample in samples]
    if not any(errors):
        return difference, 0.0
    freedom = sum(errors) ** 2 / sum(
        e**2 / (len(sample) - 1) for e, sample in zip(errors, samples, strict=True)
    )
    return difference, float(student_t.ppf(0.975, freedom) * sum(errors) ** 0.5)


def verdict(comparisons: Sequence[Comparison], scores: Scores) -> str:
    gains, against = [], False
    for comparison in comparisons:
        if (measured := interval(comparison, scores)) is None:
            return "too few runs to say"
        difference, margin = measured
        if comparison.expects_gain:
            gains.append(difference > margin)
        against |= (-difference if comparison.expects_gain else difference) > margin
    if against:
        return "holds in part, and is contradicted in part" if any(gains) else "contradicted"
    return "holds" if all(gains) else "holds in part" if any(gains) else "within the noise"


def write_report(results: Results, path: Path) -> str:
    """Writes a page and a plot beside the JSON file `path`, and gives the page."""
    scores = {(row, name): f1s(results["runs"], row, name) for row in PUBLISHED for name in SETS}
    plot = path.with_suffix(".png")
    sections = [
        *_scores_section(scores),
        f"![Our F1 for each seed, beside the published figure]({plot.name})",
        *_findings_section(scores),
        *_tuning_section(results["tuning"]),
    ]
    page = write_page(path, "Table 1 of Chen et al. 2022, rerun", "paper_table", sections)
    _plot(scores).savefig(plot, dpi=130)
    return page


def _scores_section(scores: Scores) -> list[str]:
    header = ["Model", *(title for name in SETS.values() for title in (f"{name}, ours", "Published"))]
    rows = [
        [
            row,
            *(
                cell
                for name in SETS
                for cell in (mean_over_seeds(scores[row, name], SEEDS[row]), f"{published[name]:.2f}")
            ),
        ]
        for row, published in PUBLISHED.items()
    ]
    return [
        "Exact-span F1 on the test sets, from raw text: the mean ± the standard deviation over seeds. "
        f"\"{SGD_ROW}\" uses the paper's optimiser, and the other rows use the recipes'.",
        table(header, rows),
    ]


def _findings_section(scores: Scores) -> list[str]:
    rows = []
    for finding, comparisons in FINDINGS.items():
        for index, comparison in enumerate(comparisons):
            published = sum(sign * PUBLISHED[row][name] for (row, name), sign in comparison.signs.items())
            measured = interval(comparison, scores)
            opening = ["", ""] if index else [finding, f"**{verdict(comparisons, scores)}**"]
            ours = "{:+.2f} ± {:.2f}".format(*measured) if measured else "too few runs"
            rows.append([*opening, comparison.title, ours, f"{published:+.2f}"])
    return [
        "## The paper's findings",
        "Each difference has its 95% interval over seeds (Welch). A finding holds if each gain it claims "
        "is beyond that interval. The intervals leave out the noise of the test sets' small size.",
        table(["Finding", "Verdict", "Difference in F1", "Ours", "Published"], rows),
    ]


def _tuning_section(trials: list[Run]) -> list[str]:
    rows = [
        [
            trial["row"],
            SETS[trial["set"]],
            *(f"{trial['tried'][key]:g}" for key in ("learning_rate", "dropout")),
            f"{100 * trial['development_f1']:.2f}",
        ]
        for trial in sorted(trials, key=itemgetter("row"))
    ]
    header = ["Model", "Set", "Learning rate", "Dropout", "Development F1"]
    return [
        "## Tuning the baselines",
        "They share the recipes' data, vectors and way of training, not their authors'. "
        "On a held-back fifth of the laptops' training set, each takes the learning rate with the best F1, "
        "and then less dropout than its authors' for as long as that gains.",
        table(header, rows) if rows else "No trial has run.",
    ]


def _plot(scores: Scores) -> Figure:
    figure = Figure(figsize=(9, 4.4), layout="constrained")
    panels = figure.subplots(1, len(SETS), sharey=True)
    for axes, (name, title) in zip(panels, SETS.items(), strict=True):
        ours = {place: values for place, row in enumerate(PUBLISHED) if (values := scores[row, name])}
        places = [place for place, values in ours.items() for _ in values]
        each = [value for values in ours.values() for value in values]
        axes.plot(each, places, ".", color="C0", alpha=0.4, label="Ours, each seed")
        axes.plot(
            [fmean(values) for values in ours.values()], list(ours), "o", color="C0", label="Ours, mean"
        )
        published = [figures[name] for figures in PUBLISHED.values()]
        axes.plot(published, range(len(PUBLISHED)), "D", color="C1", fillstyle="none", label="Published")
        axes.set(title=title, xlabel="Exact-span F1")
        axes.set_yticks(range(len(PUBLISHED)), list(PUBLISHED))
        axes.grid(axis="y", alpha=0.3)
        axes.spines[["top", "right"]].set_visible(False)
    panels[0].invert_yaxis()
    figure.legend(*panels[0].get_legend_handles_labels(), loc="outside lower center", ncols=3, frameon=False)
    return figure
