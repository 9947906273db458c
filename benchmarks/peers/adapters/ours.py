"""A checkpoint of ours, with default settings: it chooses its own runtime, precision and batches."""

from pathlib import Path

import msa_fmf
from msa_fmf.inference_msa_fmf import TorchRunner

from . import Extract, Span


def load(folder: Path, dtype: str) -> Extract:
    pipeline = msa_fmf.load(folder, progress=False)

    def extract(texts: list[str], batch_size: int) -> list[list[Span]]:
        return [[(aspect["start"], aspect["end"]) for aspect in aspects] for aspects in pipeline(texts)]

    return extract


def runtime_of(folder: Path) -> dict[str, str]:
    """What those defaults come to on this machine."""
    runner = msa_fmf.load(folder).runner
    if isinstance(runner, TorchRunner):
        return {"runtime": "torch", "dtype": str(runner.model.dtype).removeprefix("torch.")}
    return {"runtime": "ONNX Runtime", "dtype": "float32"}
