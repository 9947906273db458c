"""Writes a checkpoint as an ONNX graph, traced from the modeling file, with its tokenizer."""

import os
import warnings
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import torch

from . import load
from .fast.runtime import onnxruntime
from .inference_msa_fmf import inference_form

INPUTS = ["input_ids", "attention_mask"]
# A batch with padding and an unknown word, so that no branch for them is left out. The longest comes first.
TRACED_TEXTS = ["The qzxj is loud.", "Fine"]
_SAMPLES = (
    TRACED_TEXTS,
    ["The"],
    ["Good.", "We adored the bouillabaisse, and the xqzzy came with it too!", "The screen is sharp"],
)


def export_onnx(checkpoint: str | os.PathLike[str] | None, output: str | os.PathLike[str]) -> None:
    """Makes the folder `output`, whole or not at all: `model.onnx`, the tokenizer, config and card."""
    if not find_spec("onnx"):
        raise OSError('exporting needs the "onnx" extra: in the project\'s folder, pip install ".[onnx]"')
    folder = Path(output).resolve()
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise FileExistsError(f"{output}: exists already; name a new or empty folder")
    extract = load(checkpoint, device="cpu")
    model, tokenizer = extract.model.float(), extract.tokenizer
    batches = [tokenizer(texts, padding=True, return_tensors="pt") for texts in _SAMPLES]  # type: ignore[misc]
    folder.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=folder.parent, prefix=".export-") as temporary:
        draft = Path(temporary, "draft")
        draft.mkdir()
        _trace(model, batches[0], draft / "model.onnx")
        _check(model, batches, draft / "model.onnx")
        tokenizer.save_pretrained(draft)  # type: ignore[union-attr]
        model.config.to_json_file(draft / "config.json")
        (draft / "README.md").write_text(extract.card, encoding="utf-8")
        if folder.exists():
            folder.rmdir()  # Windows renames onto no folder, even an empty one
        draft.rename(folder)


def _trace(model: Any, batch: Any, path: Path) -> None:
    outputs = ["logits", "polarity_logits"] if model.config.polarity else ["logits"]
    with warnings.catch_warnings(action="ignore"):  # they say what may not generalise, which `_check` tries
        torch.onnx.export(
            inference_form(model, torch.float32),
            tuple(batch[name] for name in INPUTS),
            path,
            input_names=INPUTS,
            output_names=outputs,
            dynamic_axes={name: {0: "batch", 1: "pieces"} for name in INPUTS + outputs},
            dynamo=False,  # the number of words depends on the ids, which tracing takes in its stride
        )


def _check(model: Any, batches: list[Any], path: Path) -> None:
    """Tracing can freeze a shape or a branch of an encoder that we have never tried."""
    session = onnxruntime.InferenceSession(path, providers=["CPUExecutionProvider"])
    for batch in batches:
        exported = session.run(None, {name: batch[name].numpy() for name in INPUTS})
        with torch.inference_mode():
            expected = model(**batch).to_tuple()
        if not all(np.allclose(a, b, rtol=1e-3, atol=1e-2) for a, b in zip(exported, expected, strict=True)):
            raise ValueError(f"{model.name_or_path}: its ONNX graph does not give the model's own logits")
