"""The network of Chen et al. 2022, "Densely-connected neural networks for aspect term extraction".

    pieces → backbone → levels of word features → fusion → tags and polarities

The names xG, xD, h1, V, P and a are the paper's. The encoder backbone, the CRF and polarity are not from it.
"""

import shutil
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn
from transformers import AutoModel, PreTrainedModel, initialization
from transformers.utils import ModelOutput

from .configuration_msa_fmf import POLARITIES, TAGS, MsaFmfConfig
from .crf_msa_fmf import IMPOSSIBLE, BioCrf, constrained
from .pipeline_msa_fmf import AspectExtractionPipeline  # noqa: F401  (a checkpoint gets the files imported here)
from .spans_msa_fmf import IGNORED
from .vectors_msa_fmf import WordLayout, WordVectors, select
from .words_msa_fmf import FIRST_PIECE

# Polarity's loss is a mean over the few words in terms, so at full weight it would drown the tags' loss.
POLARITY_WEIGHT = 0.25


class BiLstm(nn.Module):
    """Two LSTMs, one reading each way. Packed sequences do the same, but miss the CPU's fast kernels."""

    def __init__(self, input_size: int, size: int) -> None:
        super().__init__()
        self.rightward = nn.LSTM(input_size, size // 2, batch_first=True)
        self.leftward = nn.LSTM(input_size, size // 2, batch_first=True)

    def forward(self, words: Tensor, reversal: Tensor) -> Tensor:
        leftward = select(self.leftward(select(words, reversal))[0], reversal)
        return torch.cat([self.rightward(words)[0], leftward], dim=-1)


def reversal_of(mask: Tensor) -> Tensor:
    """The positions that reverse the words of each row and leave its padding last."""
    positions = torch.arange(mask.size(1), device=mask.device)
    return torch.where(mask, mask.sum(1, keepdim=True) - 1 - positions, positions)


class BiLstmBackbone(nn.Module):
    """The paper's levels: `[xG;xD]`, `h1 = [BiLSTM(xG);BiLSTM(xD)]`, `h2 = BiLSTM(h1)`, `h3 = BiLSTM(h2)`."""

    def __init__(self, config: MsaFmfConfig) -> None:
        super().__init__()
        self.vector_sizes = [size for size in (config.general_vector_size, config.domain_vector_size) if size]
        self.vectors = WordVectors(config.vocab_size, config.ngram_buckets, sum(self.vector_sizes))
        self.dropout = nn.Dropout(config.dropout)
        self.first_layer = nn.ModuleList(BiLstm(size, config.lstm_size // 2) for size in self.vector_sizes)
        self.upper_layers = nn.ModuleList(BiLstm(size, config.lstm_size) for size in config.level_sizes[1:-1])

    def forward(self, input_ids: Tensor, attention_mask: Tensor, layout: WordLayout) -> list[Tensor]:
        reversal = reversal_of(layout.mask)
        vectors = self.dropout(self.vectors(input_ids, layout))  # (batch, words, general + domain)
        kinds = vectors.split(self.vector_sizes, dim=-1)
        h1 = torch.cat([lstm(x, reversal) for lstm, x in zip(self.first_layer, kinds, strict=True)], dim=-1)
        levels = [vectors, h1]
        for lstm in self.upper_layers:
            levels.append(lstm(levels[-1], reversal))
        return levels


class EncoderBackbone(nn.Module):
    """A pretrained encoder's embeddings and chosen layers, at each word's first piece."""

    def __init__(self, config: MsaFmfConfig) -> None:
        super().__init__()
        # Left to itself, it would take the precision that its authors happened to publish it in.
        dtype = torch.get_default_dtype()
        self.encoder = AutoModel.from_config(config.encoder_config, dtype=dtype, trust_remote_code=False)
        # A sentence-level pooler would get no gradient, which stops distributed training.
        if hasattr(self.encoder, "pooler"):
            self.encoder.pooler = None
        self.layers = [0, *config.encoder_layers]

    @property
    def vectors(self) -> nn.Module:
        return self.encoder.get_input_embeddings()

    def forward(self, input_ids: Tensor, attention_mask: Tensor, layout: WordLayout) -> list[Tensor]:
        output = self.encoder(input_ids=input_ids, attention_mask=attention_mask, output_hidden_states=True)
        return [select(output.hidden_states[layer], layout.positions) for layer in self.layers]


def split_heads(values: Tensor, heads: int) -> Tensor:
    """(batch, words, heads × size) → (batch, heads, words, size)"""
    return values.view(values.size(0), values.size(1), heads, -1).transpose(1, 2)


def attend(v: Tensor, values: Tensor, mask: Tensor) -> Tensor:
    """`Pᵀ values` for each head, where `P = softmax(V Vᵀ / sqrt(d/m))`. There are no projections."""
    similarity = v @ v.transpose(2, 3) * v.size(3) ** -0.5  # (batch, heads, words, words)
    p = similarity.masked_fill(~mask[:, None, None, :], torch.finfo(similarity.dtype).min).softmax(-1)
    # The transpose sums over the rows of P, so padded rows must add nothing either.
    return p.transpose(2, 3) @ (values * mask[:, None, :, None].to(values.dtype))


class Fusion(nn.Module):
    """Joins the levels, attends over them, and classifies each word: `W [xG;xD;h1;h2;h3;a] + b`."""

    def __init__(self, config: MsaFmfConfig) -> None:
        super().__init__()
        self.sizes, self.heads = config.level_sizes, config.attention_heads
        kinds = ["vectors", *["lower_layers"] * (len(self.sizes) - 2), "last_layer"]
        self.seen = [level for level, kind in enumerate(kinds) if kind in config.classifier_sees]
        attention_size = config.attention_size if "attention" in config.classifier_sees else 0
        self.w_sa = nn.Linear(sum(self.sizes), attention_size, bias=False) if attention_size else None
        self.dropout = nn.Dropout(config.dropout)
        self.classifier = nn.Linear(
            sum(self.sizes[level] for level in self.seen) + attention_size,
            len(TAGS) + len(POLARITIES) * config.polarity,
        )

    def forward(self, levels: list[Tensor], mask: Tensor) -> Tensor:
        features = [levels[level] for level in self.seen]
        if self.w_sa is not None:
            v = split_heads(torch.cat(levels, dim=-1), self.heads)
            features.append(self.w_sa(attend(v, v, mask).transpose(1, 2).flatten(2)))
        return self.classifier(self.dropout(torch.cat(features, dim=-1)))

    def for_inference(self) -> nn.Module:
        return self if self.w_sa is None else FoldedFusion(self, self.w_sa)


class FoldedFusion(nn.Module):
    """An exact rewrite of a trained `Fusion` that never builds `a`.

    All that follows P is linear, so `W_sa` and the classifier are multiplied and applied before `Pᵀ`.
    """

    def __init__(self, fusion: Fusion, w_sa: nn.Linear) -> None:
        super().__init__()
        weight = fusion.classifier.weight.detach()
        *on_levels, on_attention = weight.split(
            [fusion.sizes[n] for n in fusion.seen] + [w_sa.out_features], 1
        )
        given = dict(zip(fusion.seen, on_levels, strict=True))
        direct = [
            given.get(level, weight.new_zeros(len(weight), size)) for level, size in enumerate(fusion.sizes)
        ]
        # Each head gets a row for each class, which is zero outside the head's own channels.
        owned = torch.eye(fusion.heads).repeat_interleave(w_sa.in_features // fusion.heads, 1).to(weight)
        by_head = (owned[:, None] * (on_attention @ w_sa.weight.detach())).flatten(0, 1)
        self.heads = fusion.heads
        self.weight = nn.Buffer(torch.cat([torch.cat(direct, dim=1), by_head]))
        self.bias = fusion.classifier.bias

    def forward(self, levels: list[Tensor], mask: Tensor) -> Tensor:
        v = torch.cat(levels, dim=-1)
        projected = split_heads(nn.functional.linear(v, self.weight), 1 + self.heads)
        attended = attend(split_heads(v, self.heads).contiguous(), projected[:, 1:], mask)
        return projected[:, 0].float() + attended.float().sum(1) + self.bias


@dataclass
class MsaFmfOutput(ModelOutput):
    """The argmax of `logits` is the best tagging, with any head. Both logits have a row for each piece."""

    loss: Tensor | None = None
    logits: Tensor | None = None
    polarity_logits: Tensor | None = None


class MsaFmfModel(PreTrainedModel):
    """Tags each word as outside (O), beginning (B-ASP) or inside (I-ASP) an aspect term."""

    config: MsaFmfConfig
    accepts_loss_kwargs = False  # the loss is a mean already, so the Trainer must scale it when accumulating
    _supports_sdpa = True
    supports_gradient_checkpointing = True  # with the encoder backbone
    piece_roles: Tensor
    revision: str | None = None  # of the Hub repository that it was loaded from

    def __init__(self, config: MsaFmfConfig) -> None:
        config.check()  # `from_pretrained` sets its overrides after the config has checked itself
        super().__init__(config)
        self.backbone = self.build_backbone()
        self.fusion = Fusion(config)
        self.crf = BioCrf() if config.head == "crf" else None
        # For each id: is the piece special, a word's first, or a later one? Filled from the tokenizer.
        self.register_buffer("piece_roles", torch.full((config.vocab_size,), FIRST_PIECE, dtype=torch.int8))
        self.post_init()
        self._freeze()

    def build_backbone(self) -> Any:
        return (
            EncoderBackbone(self.config) if self.config.backbone == "encoder" else BiLstmBackbone(self.config)
        )

    def forward(
        self,
        input_ids: Tensor,
        attention_mask: Tensor | None = None,
        labels: Tensor | None = None,
        polarities: Tensor | None = None,
        **kwargs: Any,
    ) -> MsaFmfOutput:
        """`labels` and `polarities` hold a class for each piece, or a distribution over the classes.

        Only those on a word's first piece count, and -100 is skipped.
        """
        mask = torch.ones_like(input_ids) if attention_mask is None else attention_mask
        emissions, polarity_logits, layout = self._classify(input_ids, mask)
        loss = None
        if labels is not None:
            loss = _mean_loss(emissions, labels, layout, self.crf)
            if polarities is not None and self.config.polarity:
                loss = loss + POLARITY_WEIGHT * _mean_loss(polarity_logits, polarities, layout)
        return MsaFmfOutput(
            loss=loss,
            logits=_tags_on_pieces(self._decode(emissions, layout), layout),
            polarity_logits=select(polarity_logits, layout.word_of_piece) if self.config.polarity else None,
        )

    def word_logits(self, input_ids: Tensor, attention_mask: Tensor) -> Tensor:
        """(batch, words, classes): each word's logits for the tags, followed by any for the polarities."""
        emissions, polarity_logits, layout = self._classify(input_ids, attention_mask)
        return torch.cat([self._decode(emissions, layout), polarity_logits], dim=-1)

    def _classify(self, input_ids: Tensor, attention_mask: Tensor) -> tuple[Tensor, Tensor, WordLayout]:
        layout = WordLayout.from_roles(self.piece_roles[input_ids].long() * attention_mask)
        logits = self.fusion(self.backbone(input_ids, attention_mask, layout), layout.mask).float()
        return logits[..., : len(TAGS)], logits[..., len(TAGS) :], layout

    def _decode(self, emissions: Tensor, layout: WordLayout) -> Tensor:
        if self.config.head == "constrained":
            return constrained(emissions, layout.mask)
        return emissions if self.crf is None else self.crf.max_marginals(emissions, layout.mask)

    def _init_weights(self, module: nn.Module) -> None:
        super()._init_weights(module)
        if self.crf is not None and module is self.crf.chain:
            for transitions in module.parameters():
                initialization.zeros_(transitions)

    def get_input_embeddings(self) -> nn.Module:
        vectors = self.backbone.vectors
        return vectors.words if isinstance(vectors, WordVectors) else vectors

    def _freeze(self) -> None:
        self.backbone.vectors.requires_grad_(not self.config.freeze_vectors)

    @classmethod
    def from_pretrained(cls, *args: Any, **kwargs: Any) -> Any:
        loaded = super().from_pretrained(*args, **kwargs)
        model = loaded[0] if isinstance(loaded, tuple) else loaded
        model._freeze()  # loading makes every parameter trainable again
        model.revision = kwargs.get("revision")
        return loaded

    def save_pretrained(self, save_directory: Any, *args: Any, **kwargs: Any) -> None:
        """Stores word vectors in half precision where that loses nothing. They load as they were."""
        state = dict(kwargs.get("state_dict") or self.state_dict())
        for name, weight in state.items():
            if name.startswith("backbone.vectors.") and torch.equal(weight.half().to(weight.dtype), weight):
                state[name] = weight.half()
        kwargs["state_dict"] = state
        super().save_pretrained(save_directory, *args, **kwargs)
        for weights in Path(save_directory).glob("model*.safetensors"):  # written for their owner alone
            shutil.copymode(Path(save_directory, "config.json"), weights)


def _mean_loss(logits: Tensor, targets: Tensor, layout: WordLayout, crf: BioCrf | None = None) -> Tensor:
    """The loss for each word that has a target. It is zero, and not NaN, where none has."""
    if targets.is_floating_point():
        targets = select(targets, layout.positions) * layout.mask[..., None]
        return -(targets * logits.log_softmax(-1)).sum() / targets.sum().clamp(min=1)
    targets = targets.gather(1, layout.positions).masked_fill(~layout.mask, IGNORED)
    if crf is None:
        total = nn.functional.cross_entropy(logits.flatten(0, 1), targets.flatten(), reduction="sum")
    else:
        total = crf.loss(logits, targets)
    return total / (targets != IGNORED).sum().clamp(min=1)


def _tags_on_pieces(word_logits: Tensor, layout: WordLayout) -> Tensor:
    """A word's later pieces continue its tag and special pieces are O, so stock decoders keep words."""
    first = select(word_logits, layout.word_of_piece)
    outside, never = first[..., :1], torch.full_like(first[..., :1], IMPOSSIBLE)
    later = torch.cat([outside, never, first[..., 1:].amax(-1, keepdim=True)], dim=-1)
    special = torch.cat([torch.zeros_like(never), never, never], dim=-1)
    return torch.where(
        layout.opens[..., None], first, torch.where(layout.continues[..., None], later, special)
    )


MsaFmfModel.register_for_auto_class("AutoModel")
