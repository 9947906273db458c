"""What the baselines share: frozen word vectors below, and the model's inputs and outputs around them."""

from typing import Any, ClassVar, Self

import torch
from torch import Tensor, nn

from msa_fmf.configuration_msa_fmf import TAGS, MsaFmfConfig
from msa_fmf.modeling_msa_fmf import MsaFmfModel, MsaFmfOutput, _mean_loss, _tags_on_pieces
from msa_fmf.vectors_msa_fmf import WordLayout, WordVectors


class VectorsAlone(nn.Module):
    """A backbone whose one level is `[xG;xD]`, with zeros on padding."""

    def __init__(self, config: MsaFmfConfig) -> None:
        super().__init__()
        self.vectors = WordVectors(config.vocab_size, config.ngram_buckets, config.level_sizes[0])

    def forward(self, input_ids: Tensor, attention_mask: Tensor, layout: WordLayout) -> Tensor:
        return self.vectors(input_ids, layout) * layout.mask[..., None]


class Tagger(nn.Module):
    """Stands where `Fusion` does. It gives each word's logits for the tags, then any for opinion words."""

    classifier: nn.Linear

    def __init__(self, vector_size: int, dropout: float) -> None:
        super().__init__()
        self.dropout = nn.Dropout(dropout)

    def for_inference(self) -> Self:
        return self


class Baseline(MsaFmfModel):
    tagger_class: ClassVar[type[Tagger]]
    learns_opinions: ClassVar[bool] = False
    _auto_class = None  # its code does not travel with a checkpoint

    def __init__(self, config: MsaFmfConfig) -> None:
        if config.backbone != "bilstm" or config.head == "crf" or config.polarity:
            raise ValueError(
                "a baseline takes word vectors, no CRF and no polarity, and got "
                f"backbone={config.backbone!r}, head={config.head!r}, polarity={config.polarity}"
            )
        super().__init__(config)
        self.fusion = self.tagger_class(config.level_sizes[0], config.dropout)  # type: ignore[assignment]

    def build_backbone(self) -> VectorsAlone:
        return VectorsAlone(self.config)

    def forward(  # type: ignore[override]
        self,
        input_ids: Tensor,
        attention_mask: Tensor,
        labels: Tensor | None = None,
        opinions: Tensor | None = None,
        **kwargs: Any,
    ) -> MsaFmfOutput:
        """`opinions` are like `labels`, and tag the opinion words."""
        logits, opinion_logits, layout = self._classify(input_ids, attention_mask)
        loss = None if labels is None else _mean_loss(logits, labels, layout)
        if loss is not None and opinions is not None:
            # With two classes, B and I are one.
            loss = loss + _mean_loss(opinion_logits, opinions.clamp(max=opinion_logits.size(-1) - 1), layout)
        return MsaFmfOutput(loss=loss, logits=_tags_on_pieces(self._decode(logits, layout), layout))

    def word_logits(self, input_ids: Tensor, attention_mask: Tensor) -> Tensor:
        return super().word_logits(input_ids, attention_mask)[..., : len(TAGS)]


def windows_of_three(vectors: Tensor) -> Tensor:
    """Each word's vector between its neighbours', with zeros beyond the sentence."""
    padded = nn.functional.pad(vectors, (0, 0, 1, 1))
    return torch.cat([padded[:, :-2], vectors, padded[:, 2:]], dim=-1)


def softmax_over_words(scores: Tensor, mask: Tensor) -> Tensor:
    return scores.masked_fill(~mask, torch.finfo(scores.dtype).min).softmax(-1)
