"""Traces the stored graph from the modeling file: `python -m msa_fmf.fast.tracing`."""

import io
import json
import warnings
from functools import partial
from typing import Any

import onnx
import torch
from torch import Tensor
from torch.nn.utils.rnn import PackedSequence, pack_padded_sequence, pad_packed_sequence

from .. import BUNDLED_CHECKPOINT
from ..checkpoints import open_checkpoint
from ..export import INPUTS, TRACED_TEXTS
from ..modeling_msa_fmf import BiLstm
from .graph import GRAPH, SHAPE, TABLES, shape_of


def trace(model: Any, tokenizer: Any) -> onnx.ModelProto:
    """The graph of `model.word_logits`, without the weights. The model is of no use afterwards."""
    for weight in model.parameters():  # the exporter merges equal weights, as an LSTM's two biases can be
        torch.nn.init.normal_(weight)
    model.forward = model.word_logits
    # Folding becomes part of the graph, and ONNX Runtime does it once, when it is given the weights.
    model.fusion.forward = lambda *inputs: model.fusion.for_inference()(*inputs)
    for module in model.modules():
        if isinstance(module, BiLstm):
            module.forward = partial(_read_both_ways, module)  # type: ignore[method-assign]
    batch = tokenizer(TRACED_TEXTS, padding=True, return_tensors="pt")
    with warnings.catch_warnings(action="ignore"):  # they say what may not generalise, which tests try
        torch.onnx.export(
            model,
            tuple(batch[name] for name in INPUTS),
            file := io.BytesIO(),  # type: ignore[arg-type]
            input_names=[*INPUTS, *model.state_dict()],
            output_names=["logits"],
            dynamic_axes={
                **{name: {0: "batch", 1: "pieces"} for name in INPUTS},
                **{name: {0: f"{name}.rows"} for name in TABLES},
                "logits": {0: "batch", 1: "words"},
            },
            export_params=False,
            do_constant_folding=False,
            dynamo=False,
        )
    traced = onnx.load_from_string(file.getvalue())
    _make_layers_constant(traced.graph)
    return traced


def _read_both_ways(lstm: BiLstm, words: Tensor, reversal: Tensor) -> Tensor:
    """An exact rewrite of `BiLstm.forward` on packed sequences, which becomes one ONNX operator."""
    packed = pack_padded_sequence(words, reversal[:, 0] + 1, batch_first=True)
    state = words.new_zeros(2, words.size(0), lstm.rightward.hidden_size)
    weights = (*lstm.rightward.all_weights[0], *lstm.leftward.all_weights[0])
    read = torch.lstm(packed.data, packed.batch_sizes, (state, state), weights, True, 1, 0, False, True)[0]
    return pad_packed_sequence(PackedSequence(read, packed.batch_sizes), batch_first=True)[0]


def _make_layers_constant(graph: onnx.GraphProto) -> None:
    """Turns inputs into constants whose values a session supplies, so that it can fold and pack them."""
    for value in [value for value in graph.input if value.name not in (*INPUTS, *TABLES)]:
        graph.input.remove(value)
        graph.initializer.add(
            name=value.name,
            data_type=value.type.tensor_type.elem_type,
            dims=[dimension.dim_value for dimension in value.type.tensor_type.shape.dim],
            data_location=onnx.TensorProto.EXTERNAL,
        ).external_data.add(key="location", value="supplied")


def main() -> None:
    model, tokenizer = open_checkpoint(BUNDLED_CHECKPOINT)
    shape = shape_of(model.config, model.state_dict())
    GRAPH.write_bytes(trace(model, tokenizer).SerializeToString())
    SHAPE.write_text(json.dumps(shape, indent=2) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
