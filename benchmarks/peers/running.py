"""Runs each job in a process of its own, and keeps the trained peers."""

import json
import re
import shutil
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import torch

from msa_fmf.dataset_scripts import cache_folder
from msa_fmf.inference_msa_fmf import fastest_dtype
from msa_fmf.training.cache import digest
from msa_fmf.training.data import Data, pooled

from ..measuring import run_python
from ..runs import ROOT
from .environments import python_of
from .models import Model

RECORD = "training.json"  # written last, so it marks a peer as trained
# `run_python` starts our interpreter, which hands its process over to the peer's.
_HAND_OVER = "import os, sys; os.execv(sys.argv[1], sys.argv[1:])"
_PATH = re.compile(r"(?<![\w.])(?:\w+:/)?/[^\s'\"]+")


class Failure(Exception):
    """A model could not be made to run. The message is fit to publish."""


def has_bf16() -> bool:
    """Without instructions for it, bf16 is many times slower than fp32."""
    return fastest_dtype(torch.device("cpu")) == torch.bfloat16


def run_job(model: Model, job: str, **given: Any) -> tuple[dict[str, Any], float]:
    """The job's result, and its process's peak memory in megabytes."""
    python = python_of(model.environment)
    with TemporaryDirectory() as folder:
        job_file, result_file = Path(folder, "job.json"), Path(folder, "result.json")
        job_file.write_text(json.dumps({"job": job, "adapter": model.adapter, **given}, default=str), "utf-8")
        command = ["-c", _HAND_OVER, python, "-m", f"{__package__}.worker", job_file, result_file]
        process = run_python(command, PYTHONPATH=str(ROOT))
        result = json.loads(result_file.read_bytes())
    if "failed" in result:
        raise Failure(f"`{job}` stopped with {_PATH.sub('…', result['failed'].splitlines()[0])}")
    return result, process["peak_megabytes"]


def folder_for(model: Model, data: Data) -> Path:
    key = digest(model.adapter, model.environment, model.settings, data.train, data.development)
    return cache_folder().resolve() / "peers" / "trained" / key


def is_trained(model: Model, data: Data) -> bool:
    return (folder_for(model, data) / RECORD).exists()


def trained(model: Model, data: Data) -> Path:
    """The folder of a trained peer. One that is not in the cache is trained from the start."""
    folder = folder_for(model, data)
    if not is_trained(model, data):
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir(parents=True)
        rows = {"rows": pooled(data.train), "development": pooled(data.development)}
        precision = {"bf16": has_bf16()}
        result, _ = run_job(model, "train", settings=model.settings | precision, folder=folder, **rows)
        shutil.rmtree(folder / "progress", ignore_errors=True)
        (folder / RECORD).write_text(json.dumps(result | precision), encoding="utf-8")
    return folder
