"""Scores a checkpoint on OATS, which it never trained on: `python -m benchmarks.other_domains`."""

import argparse

import msa_fmf
from msa_fmf.dataset_scripts import CORPORA, read_labelled
from msa_fmf.evaluation import evaluate_pipeline
from msa_fmf.training.data import pooled, read_data, text_key
from msa_fmf.training.recipe import Recipe, read_settings

from .measuring import save


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", help="by default, the bundled checkpoint")
    parser.add_argument("--recipe", default="recipes/bundled.yaml", help="that model's recipe")
    arguments = parser.parse_args()
    data = read_data(Recipe.from_settings(read_settings(arguments.recipe)), lambda _, texts, __: texts)
    # Stock phrases such as "Great hotel!" are in both, and must not count.
    seen = set(map(text_key, [*pooled(data.unlabelled), *(row["text"] for row in pooled(data.train))]))
    extract, figures = msa_fmf.load(arguments.model), {}
    for name in CORPORA:
        if name.startswith("oats-"):
            rows = [row for row in read_labelled(name) if text_key(row["text"]) not in seen]
            figures[name] = evaluate_pipeline(extract, rows)
    save("other_domains", figures)


if __name__ == "__main__":
    main()
