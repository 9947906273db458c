"""Further masked-language training of an encoder, on reviews, before it learns any labels."""

import shutil
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import torch
from safetensors.torch import load_file, save_file
from transformers import (
    AutoModelForMaskedLM,
    DataCollatorForLanguageModeling,
    TokenizersBackend,
    TrainingArguments,
    set_seed,
)

from ..dataset_scripts import cache_folder
from ..modeling_msa_fmf import MsaFmfModel
from ..words_msa_fmf import SPECIAL_PIECE, WordSplitter
from .cache import cached, digest, stamps_of
from .examples import Collator, Examples
from .recipe import Recipe
from .trainer import ExamplesTrainer, training_arguments

# Above BERT's 15%, as a sentence then teaches more for the same work (Wettig et al. 2023).
_MASKED_SHARE = 0.25
# Each piece gets a score for the whole vocabulary, so a batch of long sentences would take much memory.
_WINDOW = 64
_SETTINGS: dict[str, Any] = {
    "learning_rate": 1e-4,
    "warmup_steps": 0.06,
    "weight_decay": 0.01,
    "adam_beta2": 0.98,
    "save_steps": 0.1,
    "save_total_limit": 1,
    "logging_steps": 0.1,
    "report_to": "none",
    "seed": 0,  # runs that differ only in their seed share the result
}
# What it takes from the run's own settings.
_MACHINE_KEYS = {"use_cpu", "bf16", "fp16", "gradient_checkpointing", "dataloader_num_workers"}


def adapt_encoder(model: MsaFmfModel, tokenizer: TokenizersBackend, recipe: Recipe, texts: list[str]) -> None:
    """Gives a new `model` its encoder as it is after training on `texts`, which is cached."""
    settings = {"num_train_epochs": recipe.masked_lm_epochs, **_SETTINGS}
    settings["per_device_train_batch_size"] = recipe.masked_lm_batch_size
    name = f"encoders/{digest(recipe.encoder, stamps_of(Path(str(recipe.encoder))), texts, settings)}"
    settings |= {key: recipe.training[key] for key in recipe.training.keys() & _MACHINE_KEYS}
    encoder, progress = model.backbone.encoder, cache_folder() / name

    def write(path: Path) -> None:
        splitter = WordSplitter(tokenizer, model.piece_roles.numpy(), _WINDOW)
        collator = _MaskingCollator(
            Collator(Examples(splitter, texts, {}), splitter, model.piece_roles.numpy()),
            DataCollatorForLanguageModeling(tokenizer, mlm_probability=_MASKED_SHARE),
        )
        weights = _train(str(recipe.encoder), collator, training_arguments(settings, progress, "encoder"))
        save_file({key: weights[key].contiguous() for key in encoder.state_dict()}, path)

    encoder.load_state_dict(load_file(cached(f"{name}.safetensors", write)))
    shutil.rmtree(progress, ignore_errors=True)


@dataclass(frozen=True)
class _MaskingCollator:
    plain: Collator
    masking: DataCollatorForLanguageModeling

    def __call__(self, rows: list[np.ndarray]) -> dict[str, torch.Tensor]:
        batch = self.plain(rows)
        special = torch.from_numpy(self.plain.piece_roles == SPECIAL_PIECE)[batch["input_ids"]]
        batch["input_ids"], batch["labels"] = self.masking.torch_mask_tokens(batch["input_ids"], special)
        return batch


def _train(encoder: str, collator: _MaskingCollator, arguments: TrainingArguments) -> dict[str, torch.Tensor]:
    set_seed(arguments.seed)
    model = AutoModelForMaskedLM.from_pretrained(
        encoder, dtype=torch.float32, trust_remote_code=False, use_kernels=False
    )
    trainer = ExamplesTrainer(model, arguments, data_collator=collator, train_dataset=collator.plain.examples)
    trainer.train(resume_from_checkpoint=trainer.last_whole_checkpoint())
    return model.base_model.cpu().state_dict()
