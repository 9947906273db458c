"""Adversarial training: each batch is learned again with its word vectors moved the way that hurts most.

It is the method of Miyato, Dai and Goodfellow 2017, with a step that is relative to the vectors' length.
"""

from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor, nn


def step_twice(step: Callable[[], Tensor], vectors: nn.Module, size: float) -> Tensor:
    """Calls `step`, a forward and backward pass, plainly and then with the output of `vectors` moved."""
    probes: dict[torch.device, Tensor] = {}  # one for each GPU that a batch is split over

    def probe(module: nn.Module, inputs: Any, output: Tensor) -> Tensor:
        probes[output.device] = torch.zeros_like(output, requires_grad=True)
        return output + probes[output.device]

    def move(module: nn.Module, inputs: Any, output: Tensor) -> Tensor:
        gradient: Any = probes[output.device].grad
        return output + size * _sentence_norms(output.detach()) * gradient / _sentence_norms(gradient)

    with vectors.register_forward_hook(probe):
        loss = step()
    with vectors.register_forward_hook(move):
        step()
    return loss


def _sentence_norms(values: Tensor) -> Tensor:
    return torch.linalg.vector_norm(values, dim=(1, 2), keepdim=True).clamp(min=1e-12)
