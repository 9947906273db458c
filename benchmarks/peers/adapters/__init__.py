"""One module for each library, which is imported only in that library's environment.

Each has `load(folder, dtype)`, which gives an `Extract`. A peer's also has
`train(rows, development, settings, folder)`, which leaves what `load` needs in `folder / "model"`.
The settings are the model's own, and `bf16`, which says whether to train in mixed precision.
"""

from collections.abc import Callable
from typing import Any

Row = dict[str, Any]  # text, aspects
Span = tuple[int, int]  # characters
Extract = Callable[[list[str], int], list[list[Span]]]  # from texts and a batch size

SPACY_MODEL = "en_core_web_sm"
