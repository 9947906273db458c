"""Opens a page on this computer, to try a review or upload a file of them."""

from argparse import ArgumentParser, Namespace
from importlib.util import find_spec


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--model", help="a checkpoint folder or Hub repository (default: the bundled one)")
    parser.add_argument("--port", type=int, help="default: the first free one from 7860")


def run(arguments: Namespace) -> None:
    if arguments.port is not None and not 0 < arguments.port < 1 << 16:
        raise ValueError(f"the port must be from 1 to 65535, and is {arguments.port}")
    if find_spec("gradio") is None:
        raise ValueError('the demo needs Gradio. In the project\'s folder, run: pip install ".[demo]"')
    from .. import load
    from ..demo import serve

    serve(load(arguments.model), port=arguments.port)
