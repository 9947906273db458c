"""The pipeline that `msa_fmf.load` gives."""

import torch

from ..batches_msa_fmf import Runner
from ..pipeline_msa_fmf import AspectExtractionPipeline
from .graph import fits
from .runner import GraphRunner


class FastPipeline(AspectExtractionPipeline):
    """Runs its model in ONNX Runtime where the stored graph fits, on a CPU, unless a `dtype` is named."""

    def _new_runner(self) -> Runner:
        model, weights = self.model, self.model.state_dict()
        is_plain = self._dtype is None and model.device.type == "cpu" and model.dtype == torch.float32
        if not (is_plain and fits(model.config, weights)):
            return super()._new_runner()
        arrays = {name: weight.contiguous().numpy() for name, weight in weights.items()}
        return GraphRunner(model.config, self.tokenizer, arrays, torch.get_num_threads)
