"""Runs a model over many words quickly: in batches of like length, in the best precision, on every core."""

import copy
import math
import os
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import numpy as np
import torch

from .words_msa_fmf import Words, WordSplitter, ranges

# Time steps in a batch: on a CPU, as many as stay in its cache.
_BATCH_STEPS = {
    ("bilstm", "cpu"): 2048,
    ("encoder", "cpu"): 1024,
    ("bilstm", "gpu"): 65536,
    ("encoder", "gpu"): 16384,
}
# Past this many streams they mostly wait for the interpreter, so further cores go to each stream's kernels.
_MOST_STREAMS = 4

# A forked child, as in `Dataset.map(num_proc=2)`, would wait for ever for its parent's OpenMP threads.
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=lambda: torch.set_num_threads(1))


def usable_cores(cgroup: Path = Path("/sys/fs/cgroup")) -> int:
    """torch's number of threads, held to a container's CPU quota."""
    for files in (["cpu.max"], ["cpu/cpu.cfs_quota_us", "cpu/cpu.cfs_period_us"]):
        with suppress(OSError, ValueError):  # no such file, or the quota is "max"
            quota, period = map(int, " ".join((cgroup / name).read_text() for name in files).split())
            if quota > 0:
                return min(torch.get_num_threads(), math.ceil(quota / period))
    return torch.get_num_threads()


def fastest_dtype(device: torch.device, backbone: str = "encoder") -> torch.dtype:
    """bfloat16 on a CPU or CUDA device with instructions for it, and float32 elsewhere."""
    # Asked to autocast to bfloat16, cuDNN's LSTM takes float16, in which unscaled gradients underflow.
    if device.type == "cuda" and backbone == "encoder":
        return torch.bfloat16 if torch.cuda.is_bf16_supported(including_emulation=False) else torch.float32
    capabilities = torch.cpu.get_capabilities()
    native = capabilities.get("avx512_bf16") or capabilities.get("amx_bf16")
    if device.type == "cpu" and native and torch.ops.mkldnn._is_mkldnn_bf16_supported():
        return torch.bfloat16
    return torch.float32


def inference_form(model: Any, dtype: torch.dtype) -> Any:
    """A copy of `model` that cannot train, with its fusion folded. It shares weights that need no cast."""
    fusion = model.fusion.for_inference()
    replacements: dict[int, Any] = {
        id(weight): torch.nn.Parameter(weight.detach().to(dtype), requires_grad=False)
        for weight in (*model.parameters(), *fusion.parameters())
    }
    replacements[id(model.fusion)] = copy.deepcopy(fusion, replacements)
    return copy.deepcopy(model, replacements).eval()


class Runner:
    """Gives the logits of every word in some `Words`."""

    def __init__(self, model: Any, tokenizer: Any, dtype: torch.dtype | None = None) -> None:
        config = model.config
        self.device = model.device
        self.model = inference_form(model, dtype or fastest_dtype(self.device, config.backbone))
        self.splitter = WordSplitter(tokenizer, model.piece_roles.cpu().numpy(), config.window)
        self._classes = model.fusion.classifier.out_features
        self._steps_are_words = config.backbone == "bilstm"
        self._batch_steps = _BATCH_STEPS[config.backbone, "cpu" if self.device.type == "cpu" else "gpu"]

    def __call__(self, words: Words, batch_size: int | None = None) -> np.ndarray:
        logits = np.empty((len(words), self._classes), dtype=np.float32)

        def run(windows: np.ndarray) -> None:
            read_from, answer_from, answer_to, read_to = windows.T
            inputs = self.splitter.inputs(words, read_from, read_to)
            with torch.inference_mode():
                found = self.model.word_logits(*(torch.from_numpy(part).to(self.device) for part in inputs))
            rows, width, classes = found.shape
            answers = answer_to - answer_from
            sources = ranges(np.arange(rows) * width + answer_from - read_from, answers)
            logits[ranges(answer_from, answers)] = found.cpu().numpy().reshape(-1, classes)[sources]

        batches = list(self._batches(words, batch_size))
        with _streams(len(batches) if self.device.type == "cpu" else 1) as map_:
            list(map_(run, batches))
        return logits

    def _batches(self, words: Words, batch_size: int | None) -> Iterator[np.ndarray]:
        windows = self.splitter.windows(words)
        first, end = windows[:, 0], windows[:, 3]
        steps = end - first if self._steps_are_words else words.piece_bounds[end] - words.piece_bounds[first]
        order = np.argsort(-steps, kind="stable")
        done = 0
        while done < len(order):
            size = batch_size or max(1, self._batch_steps // int(steps[order[done]]))
            yield windows[order[done : done + size]]
            done += size


@contextmanager
def _streams(batches: int) -> Iterator[Callable[..., Iterable[Any]]]:
    """A `map` that gives each core batches of its own, which beats sharing each small kernel among them."""
    if batches < 2:
        yield map
        return
    threads, cores = torch.get_num_threads(), usable_cores()
    streams = min(batches, cores, _MOST_STREAMS)
    pool = ThreadPoolExecutor(streams, initializer=_use_threads, initargs=(cores // streams,))
    try:
        yield pool.map
    finally:
        pool.shutdown(cancel_futures=True)
        torch.set_num_threads(threads)  # the streams' setting became the default for new threads


def _use_threads(count: int) -> None:
    torch.get_num_threads()  # a thread's first use takes the process's default, so get that over with
    torch.set_num_threads(count)
