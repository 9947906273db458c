"""Runs a model in torch quickly: in the best precision, on every core."""

import copy
import os
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import Any

import numpy as np
import torch

from .batches_msa_fmf import Map, Runner, usable_cores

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
        for weight in (*model.parameters(), *fusion.buffers())
    }
    replacements[id(model.fusion)] = copy.deepcopy(fusion, replacements)
    return copy.deepcopy(model, replacements).eval()


class TorchRunner(Runner):
    """Runs any model, on any device."""

    def __init__(self, model: Any, tokenizer: Any, dtype: torch.dtype | None = None) -> None:
        config = model.config
        self.device = model.device
        self.model = inference_form(model, dtype or fastest_dtype(self.device, config.backbone))
        batch_steps = _BATCH_STEPS[config.backbone, "cpu" if self.device.type == "cpu" else "gpu"]
        super().__init__(config, tokenizer, model.piece_roles.cpu().numpy(), batch_steps)

    def _word_logits(self, input_ids: np.ndarray, attention_mask: np.ndarray) -> np.ndarray:
        inputs = (torch.from_numpy(part).to(self.device) for part in (input_ids, attention_mask))
        with torch.inference_mode():
            return self.model.word_logits(*inputs).cpu().numpy()

    @contextmanager
    def _streams(self, batches: int) -> Iterator[Map]:
        if batches < 2 or self.device.type != "cpu":
            yield map
            return
        threads = torch.get_num_threads()
        cores = usable_cores(threads)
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
