"""The stored graph: which models it fits, and a session that runs it on a model's weights.

It holds no weights of its own, so it fits any model of the shape that it was traced from.
"""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from .runtime import onnxruntime

GRAPH = Path(__file__).with_name("graph.onnx")
SHAPE = GRAPH.with_suffix(".json")

# Their lengths vary with the vocabulary. As inputs, they are also read in place and never copied.
TABLES = ("piece_roles", "backbone.vectors.words.weight", "backbone.vectors.ngrams.weight")

# The settings that tracing freezes.
_SETTINGS = (
    "format_version",
    "backbone",
    "head",
    "polarity",
    "classifier_sees",
    "attention_heads",
    "attention_size",
    "general_vector_size",
    "domain_vector_size",
    "lstm_size",
    "lstm_layers",
)


def shape_of(config: Any, weights: Mapping[str, Any]) -> dict[str, Any]:
    """All that a traced graph depends on."""
    return {
        "settings": _settings_of(config),
        "weights": {name: list(weights[name].shape[name in TABLES :]) for name in sorted(weights)},
    }


def _settings_of(config: Any) -> dict[str, Any]:
    return {name: getattr(config, name, None) for name in _SETTINGS}


def fits_settings(config: Any) -> bool:
    """A first check, which spares reading the weights of another kind of model."""
    return _settings_of(config) == json.loads(SHAPE.read_bytes())["settings"]


def fits(config: Any, weights: Mapping[str, Any]) -> bool:
    return fits_settings(config) and shape_of(config, weights) == json.loads(SHAPE.read_bytes())


class Network:
    """`MsaFmfModel.word_logits`, in fp32. A call takes one core, and frees the interpreter meanwhile."""

    def __init__(self, weights: Mapping[str, np.ndarray]) -> None:
        self._tables = {name: weights[name] for name in TABLES}
        self._layers = {
            name: onnxruntime.OrtValue.ortvalue_from_numpy(weight)
            for name, weight in weights.items()
            if name not in TABLES
        }
        options = onnxruntime.SessionOptions()
        options.add_external_initializers(list(self._layers), list(self._layers.values()))
        options.intra_op_num_threads = 1  # with no threads of its own, it also survives a fork
        options.enable_mem_pattern = False  # it would keep a plan for every shape of batch
        self._session = onnxruntime.InferenceSession(GRAPH, options, providers=["CPUExecutionProvider"])

    def __call__(self, input_ids: np.ndarray, attention_mask: np.ndarray) -> np.ndarray:
        inputs = {"input_ids": input_ids, "attention_mask": attention_mask, **self._tables}
        return self._session.run(None, inputs)[0]
