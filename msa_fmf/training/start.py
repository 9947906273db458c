"""The model and tokenizer that a run starts from."""

from typing import Any

import torch
from transformers import AutoConfig, AutoModel, TokenizersBackend

from ..checkpoints import open_checkpoint
from ..configuration_msa_fmf import MsaFmfConfig
from ..modeling_msa_fmf import MsaFmfModel
from .recipe import Recipe
from .tokenizers import encoder_tokenizer, piece_roles

# A checkpoint's other settings are those of its weights.
_ADJUSTABLE = {"dropout", "freeze_vectors", "window", "language"}


def starting_point(
    recipe: Recipe, texts: list[str], found_in_data: dict[str, Any], model_class: type[MsaFmfModel]
) -> tuple[MsaFmfModel, TokenizersBackend]:
    """`texts` give a new `bilstm` its vocabulary. The recipe's config values override `found_in_data`."""
    if recipe.checkpoint:
        return _trained(recipe.checkpoint, recipe.model)
    values = {**found_in_data, **recipe.model}
    if recipe.encoder:
        model, tokenizer = _new_encoder(recipe.encoder, values, model_class)
    else:
        model, tokenizer = _new_bilstm(recipe, texts, values, model_class)
    model.piece_roles.copy_(torch.from_numpy(piece_roles(tokenizer)))
    return model, tokenizer


def _trained(checkpoint: str, values: dict[str, Any]) -> tuple[MsaFmfModel, TokenizersBackend]:
    model, tokenizer = open_checkpoint(
        checkpoint, **{key: values[key] for key in values.keys() & _ADJUSTABLE}
    )
    for key, value in values.items():
        if getattr(model.config, key) != value:
            raise ValueError(
                f"{key}={value!r} disagrees with the checkpoint's {getattr(model.config, key)!r}"
            )
    return model, tokenizer


def _new_encoder(
    encoder: str, values: dict[str, Any], model_class: type[MsaFmfModel]
) -> tuple[MsaFmfModel, TokenizersBackend]:
    tokenizer = encoder_tokenizer(encoder)
    encoder_config = AutoConfig.from_pretrained(encoder, trust_remote_code=False)
    encoder_config.name_or_path = ""  # it may be a local path, and the config gets published
    fixed = {"backbone": "encoder", "encoder_config": encoder_config, "vocab_size": len(tokenizer)}
    model = model_class(MsaFmfConfig(**{**values, **fixed}))
    pretrained = AutoModel.from_pretrained(encoder, trust_remote_code=False).state_dict()
    model.backbone.encoder.load_state_dict(
        {name: pretrained[name] for name in model.backbone.encoder.state_dict()}
    )
    return model, tokenizer


def _new_bilstm(
    recipe: Recipe, texts: list[str], values: dict[str, Any], model_class: type[MsaFmfModel]
) -> tuple[MsaFmfModel, TokenizersBackend]:
    from .word_vectors import build_vectors

    if values.get("backbone") == "encoder":
        raise ValueError("backbone='encoder' needs the name of one: give --encoder NAME")
    if not recipe.general_vectors:
        values = {**values, "general_vector_size": 0}
    config = MsaFmfConfig(**values)
    tokenizer, tables = build_vectors(recipe, config, texts)
    config.vocab_size = len(tokenizer)
    model = model_class(config)
    model.backbone.vectors.load_state_dict(tables)
    return model, tokenizer
