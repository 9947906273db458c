"""Does one job in a model's own environment: `python -m benchmarks.peers.worker JOB.json RESULT.json`.

It does not import msa_fmf, and runs on every Python that a peer needs.
"""

import json
import os
import platform
import signal
import sys
import time
import traceback
from importlib import import_module, metadata
from pathlib import Path
from types import ModuleType
from typing import Any

from . import timing

LONGEST_SECONDS = 3600


def train(adapter: ModuleType, job: dict[str, Any]) -> dict[str, Any]:
    began = time.process_time()  # unlike the clock, it leaves out other work on the machine
    adapter.train(job["rows"], job["development"], job["settings"], Path(job["folder"]))
    return {"core_minutes": round((time.process_time() - began) / 60, 1)}


def tune(adapter: ModuleType, job: dict[str, Any]) -> dict[str, Any]:
    loaded = {dtype: adapter.load(Path(job["folder"]), dtype) for dtype in job["dtypes"]}
    return timing.fastest(loaded, job["batch_sizes"], job["texts"])


def measure(adapter: ModuleType, job: dict[str, Any]) -> dict[str, Any]:
    extract = adapter.load(Path(job["folder"]), job["dtype"])
    versions = {"python": platform.python_version()} | {n: metadata.version(n) for n in job["packages"]}
    return {**timing.speed(extract, job["batch_size"], job["texts"]), "versions": versions}


def predict(adapter: ModuleType, job: dict[str, Any]) -> dict[str, Any]:
    return {"spans": adapter.load(Path(job["folder"]), job["dtype"])(job["texts"], job["batch_size"])}


def _out_of_time(*_: object) -> None:
    raise TimeoutError(f"it had not finished after {LONGEST_SECONDS // 60} minutes of every core")


def main(job_file: Path, result_file: Path) -> None:
    job = json.loads(job_file.read_text("utf-8"))
    os.chdir(job_file.parent)  # peers leave logs and checkpoints in the working directory
    # Counted in processor time, so that other work on the machine cannot fail a peer.
    signal.signal(signal.SIGPROF, _out_of_time)
    signal.setitimer(signal.ITIMER_PROF, LONGEST_SECONDS * (os.cpu_count() or 1))
    jobs = {"train": train, "tune": tune, "measure": measure, "predict": predict}
    try:
        result = jobs[job["job"]](import_module(job["adapter"]), job)
    except Exception as error:
        traceback.print_exc()
        result = {"failed": f"{type(error).__name__}: {error}"}
    result_file.write_text(json.dumps(result), encoding="utf-8")


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
