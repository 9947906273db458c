"""What the benchmarks share: timing, a description of the machine, and where results go."""

import json
import os
import platform
import sys
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

RESULTS = Path(__file__).with_name("results")


def seconds(job: Callable[[], object]) -> float:
    began = time.perf_counter()
    job()
    return time.perf_counter() - began


def run_python(arguments: Sequence[object], **variables: str) -> dict[str, float]:
    """The time and peak memory of a new Python process, whose standard output is dropped."""
    command = [sys.executable, *map(str, arguments)]
    quiet = [(os.POSIX_SPAWN_OPEN, 1, os.devnull, os.O_WRONLY, 0)]
    began = time.perf_counter()
    process = os.posix_spawn(command[0], command, os.environ | variables, file_actions=quiet)
    _, status, usage = os.wait4(process, 0)
    if status:
        raise SystemExit(f"{command} failed")
    return {
        "seconds": round(time.perf_counter() - began, 2),
        "peak_megabytes": round(usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e6 / 1024)),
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
