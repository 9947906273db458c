"""Writes a checkpoint as ONNX, with its tokenizer."""

import argparse


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--model", help="a checkpoint folder or Hub repository (default: the bundled one)")
    parser.add_argument("--output", required=True, metavar="DIR", help="a new or empty folder")


def run(arguments: argparse.Namespace) -> None:
    from ..export import export_onnx

    export_onnx(arguments.model, arguments.output)
