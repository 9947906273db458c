"""The `Trainer`, choosing its best checkpoint by what the pipeline finds in raw development text."""

from functools import partial
from pathlib import Path
from statistics import fmean
from typing import Any

import torch
from transformers import Trainer, TrainerState, TrainingArguments

from ..inference_msa_fmf import fastest_dtype
from ..pipeline_msa_fmf import AspectExtractionPipeline
from ..scoring import span_scores
from .adversary import step_twice
from .examples import Examples, LikeLengths


def training_arguments(settings: dict[str, Any], folder: Path, backbone: str) -> TrainingArguments:
    """`settings` over what suits this machine. The Trainer's own checkpoints go in `folder`."""
    on_cpu = settings.get("use_cpu", not torch.accelerator.is_available())
    device = None if on_cpu else torch.accelerator.current_accelerator(check_available=True)
    bf16 = fastest_dtype(device or torch.device("cpu"), backbone) == torch.bfloat16
    suited = {
        "use_cpu": on_cpu,
        "bf16": bf16 and not settings.get("fp16"),
        "dataloader_pin_memory": not on_cpu,
        "ddp_timeout": 7 * 24 * 3600,  # the others wait while the first process labels text
    }
    # What is pushed is the finished checkpoint, and not the Trainer's folder with its pickles.
    fixed = {"output_dir": str(folder), "remove_unused_columns": False, "push_to_hub": False}
    return TrainingArguments(**{**suited, **settings, **fixed})


class ExamplesTrainer(Trainer):
    """Trains on `Examples`, in batches of like length."""

    train_dataset: Examples

    def _get_train_sampler(self, train_dataset: Any = None) -> LikeLengths:
        step_size = self.args.train_batch_size * self.args.gradient_accumulation_steps * self.args.world_size
        return LikeLengths(self.train_dataset, step_size, self.args.data_seed or self.args.seed)

    def last_whole_checkpoint(self) -> str | None:
        """A kill can leave the newest checkpoint half written. Its state is the file that is written last."""
        states = Path(str(self.args.output_dir)).glob("checkpoint-*/trainer_state.json")
        for state in sorted(states, key=lambda path: -int(path.parent.name.removeprefix("checkpoint-"))):
            try:
                TrainerState.load_from_json(str(state))
            except ValueError:
                continue
            return str(state.parent)
        return None


class AspectTrainer(ExamplesTrainer):
    """Its `eval_dataset` is a list of labelled rows."""

    model: Any

    def __init__(self, *args: Any, adversarial: float = 0.0, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self._adversarial = adversarial

    def training_step(self, *args: Any, **kwargs: Any) -> torch.Tensor:
        step = partial(super().training_step, *args, **kwargs)
        return (
            step_twice(step, self.model.backbone.vectors, self._adversarial) if self._adversarial else step()
        )

    def evaluate(self, *args: Any, **kwargs: Any) -> dict[str, float]:
        rows: Any = self.eval_dataset
        found = self.pipeline()([row["text"] for row in rows], progress=False)
        gold = [row["aspects"] for row in rows]
        metrics = {"eval_f1": span_scores(found, gold)["f1"]}
        if self.model.config.polarity:
            metrics["eval_polarity_f1"] = span_scores(found, gold, keys=("start", "end", "polarity"))["f1"]
        # A small development set often ties, and then the checkpoint that trained longer should win.
        metrics["eval_mean_f1"] = fmean(metrics.values()) + 1e-12 * self.state.global_step
        self.log(metrics)
        self.control = self.callback_handler.on_evaluate(self.args, self.state, self.control, metrics)
        return metrics

    def pipeline(self) -> AspectExtractionPipeline:
        return AspectExtractionPipeline(self.model, self.processing_class, device=self.args.device)
