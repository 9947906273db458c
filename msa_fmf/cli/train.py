"""Train or fine-tune a model, from a YAML recipe or from flags."""

import argparse
from typing import Any

_ENOUGH_TEXTS = 50

SETTINGS_HELP = (
    "Any setting of a recipe, of the model's config or of transformers' TrainingArguments is also a flag, "
    "such as --seed 1, --head crf or --push_to_hub. The manual's page on training lists them."
)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.usage = "%(prog)s [RECIPE.yaml] --output_dir DIR [--train FILE ...] [...]"
    parser.epilog = (
        "--train takes labelled files or corpora. --checkpoint takes a folder, a repository or 'bundled'. "
        "--encoder NAME starts from a plain encoder instead. " + SETTINGS_HELP
    )
    parser.set_defaults(overrides=[])


def run(arguments: argparse.Namespace) -> None:
    train_and_report(settings_from(arguments.overrides))


def settings_from(flags: list[str]) -> dict[str, Any]:
    from ..training.recipe import parse_flags, read_settings

    if flags and not flags[0].startswith("-"):
        return {**read_settings(flags[0]), **parse_flags(flags[1:])}
    return parse_flags(flags)


def train_and_report(settings: dict[str, Any]) -> None:
    from ..training.run import train

    for score in train(settings)["scores"]:
        caveat = ", which is too few to judge by" if score["texts"] < _ENOUGH_TEXTS else ""
        print(
            f"{score['data']}, {score['split']}: F1 {100 * score['f1']:.1f} on {score['texts']} texts{caveat}"
        )
    print(f"The checkpoint and its card are in {settings['output_dir']}")
