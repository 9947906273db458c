"""Teach a small, fast model from a teacher checkpoint and unlabelled reviews."""

import argparse

from .train import SETTINGS_HELP, settings_from, train_and_report


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.usage = "%(prog)s [RECIPE.yaml] --output_dir DIR [--teacher M] [--unlabelled FILE ...] [...]"
    parser.epilog = (
        "--train adds gold labels, and --general_vectors a GloVe, word2vec or fastText file. " + SETTINGS_HELP
    )
    parser.set_defaults(overrides=[])


def run(arguments: argparse.Namespace) -> None:
    settings = settings_from(arguments.overrides)
    if not settings.get("teacher"):
        raise ValueError("there is no teacher: give a recipe that names one, or --teacher CHECKPOINT")
    train_and_report(settings)
