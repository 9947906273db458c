"""What the benchmarks share: timing, a description of the machine, and where results go."""

import json
import os
import platform
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

RESULTS = Path(__file__).with_name("results")

_MEASURE = """
import resource, subprocess, sys, time
began = time.perf_counter()
subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, check=True)
print(time.perf_counter() - began, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


def seconds(job: Callable[[], object]) -> float:
    began = time.perf_counter()
    job()
    return time.perf_counter() - began


def run_python(arguments: Sequence[object], **variables: str) -> dict[str, float]:
    """The time and peak memory of a new Python process, whose standard output is dropped."""
    # A child's peak memory starts from its parent's, so a small process stands in between.
    command = [sys.executable, "-c", _MEASURE, sys.executable, *map(str, arguments)]
    done = subprocess.run(command, env=os.environ | variables, stdout=subprocess.PIPE, check=True)
    took, peak = map(float, done.stdout.split())
    return {
        "seconds": round(took, 2),
        "peak_megabytes": round(peak / (1e6 if sys.platform == "darwin" else 1e6 / 1024)),
    }


def save(name: str, figures: dict[str, Any]) -> None:
    """Prints the figures, and writes them with the machine's description to results/NAME.json."""
    import torch

    cpu = torch.cpu.get_capabilities()
    machine = {
        "processor": cpu.get("cpu_name", platform.machine()),
        "cores": os.process_cpu_count(),
        "instructions": torch.backends.cpu.get_cpu_capability(),
        "bf16": bool(cpu.get("avx512_bf16") or cpu.get("amx_bf16")),
        "torch": torch.__version__,
        "python": platform.python_version(),
    }
    print(text := json.dumps({"machine": machine, **figures}, indent=2))
    RESULTS.mkdir(exist_ok=True)
    (RESULTS / f"{name}.json").write_text(text + "\n", encoding="utf-8")
