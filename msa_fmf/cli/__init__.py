"""The `msa-fmf` command.

Each subcommand is a module here with `add_arguments(parser)` and `run(arguments)`. Its docstring is its
help. It imports torch and the like inside `run`, so that `--help` answers at once.
"""

import argparse
import os
import sys
from collections.abc import Sequence
from importlib import import_module

COMMANDS = ("extract", "report", "evaluate", "train", "distill", "export", "demo")


def main(argv: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(prog="msa-fmf", description="Finds what reviewers talk about.")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    for name in COMMANDS:
        module = import_module(f".{name}", __name__)
        command = commands.add_parser(
            name, help=module.__doc__, description=module.__doc__, allow_abbrev=False
        )
        module.add_arguments(command)
        command.set_defaults(run=module.run)
    arguments, unknown = parser.parse_known_args(argv)
    if "overrides" in arguments:
        arguments.overrides = unknown
    elif unknown:
        parser.error(f"unrecognized arguments: {' '.join(unknown)}")
    try:
        arguments.run(arguments)
        sys.stdout.flush()
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # or the exit would flush it again
        return 141
    except KeyboardInterrupt:
        return 130
    except (ValueError, OSError) as error:
        print(f"msa-fmf: {error}", file=sys.stderr)
        return 1
    return 0
