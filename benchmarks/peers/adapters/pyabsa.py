"""PyABSA's ATEPC, which tags the terms and then reads the sentence again for each one's polarity."""

import os
from functools import partial
from pathlib import Path
from typing import Any
from unittest.mock import patch

import torch

from . import Extract, Row, Span
from .tags import covering, locate, tags_of

# A dependency looks for updates online on import, with a call that update-checker 1.0 rejects.
with patch("update_checker.UpdateChecker.check", return_value=None):
    from pyabsa import AspectTermExtraction as atepc
    from pyabsa import DatasetItem
    from pyabsa.tasks.AspectTermExtraction.dataset_utils.__lcf__.atepc_utils import simple_split_text
    from pyabsa.utils.data_utils import dataset_manager

NO_POLARITY = "-100"


def train(rows: list[Row], development: list[Row], settings: dict[str, Any], folder: Path) -> None:
    """PyABSA looks for its data under the working directory."""
    Path("laptops").mkdir()
    # It evaluates only if there is a test file, so the development rows stand in for one.
    for split, part in (("train", rows), ("test", development)):
        Path(f"laptops/{split}.dat.atepc").write_text("".join(map(_examples, part)), encoding="utf-8")
    config = atepc.ATEPCConfigManager.get_atepc_config_english()
    config.model = getattr(atepc.ATEPCModelList, settings["model"])
    config.pretrained_bert = settings["encoder"]
    for name, value in settings["training"].items():
        setattr(config, name, value)
    dataset_manager.check_datasets_version = lambda **_: None  # it would ask two websites
    faster_adam = patch("torch.optim.AdamW", partial(torch.optim.AdamW, fused=True))
    # Its own `use_amp` is for GPUs. Cached casts would outlive each update of the weights.
    with faster_adam, torch.autocast("cpu", enabled=settings["bf16"], cache_enabled=False):
        atepc.ATEPCTrainer(config, DatasetItem("laptops"), auto_device="cpu", path_to_save="checkpoints")
    # It saves whenever any of three scores improves, and ends each name with the F1 of terms.
    best = max(Path("checkpoints").glob("*_atef1_*"), key=lambda path: float(path.name.rpartition("_")[2]))
    best.rename(folder / "model")


def _examples(row: Row) -> str:
    """A copy of the sentence for each aspect, with every term tagged and that aspect's polarity."""
    words = simple_split_text(row["text"])
    spans = locate(row["text"], words)
    tags, lines = tags_of(spans, row["aspects"]), []
    for aspect in row["aspects"]:
        inside = covering(spans, aspect)
        for i, (word, tag) in enumerate(zip(words, tags, strict=True)):
            lines.append(f"{word} {tag} {aspect['polarity'] if i in inside else NO_POLARITY}\n")
        lines.append("\n")
    return "".join(lines)


def load(folder: Path, dtype: str) -> Extract:
    os.chdir(folder.parent)  # it finds files only under the working directory
    extractor = atepc.AspectExtractor(folder.name, auto_device="cpu")
    extractor.model.bert4global.to(getattr(torch, dtype))  # the layers above it need fp32
    # Training may have used a shorter one.
    extractor.config.max_seq_len = atepc.ATEPCConfigManager.get_atepc_config_english().max_seq_len

    def extract(texts: list[str], batch_size: int) -> list[list[Span]]:
        # With `pred_sentiment=False` it loses the sentences without a term, and misplaces the rest.
        results = extractor.predict(texts, save_result=False, print_result=False, eval_batch_size=batch_size)
        found = []
        for text, result in zip(texts, results, strict=True):
            spans = locate(text, result["tokens"])
            found.append([(spans[words[0]][0], spans[words[-1]][1]) for words in result["position"] if words])
        return found

    return extract
