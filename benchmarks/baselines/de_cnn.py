"""Xu, Liu, Shu and Yu 2018, "Double Embeddings and CNN-based Sequence Labeling for Aspect Extraction"."""

import torch
from torch import Tensor, nn

from msa_fmf.configuration_msa_fmf import TAGS

from .base import Baseline, Tagger

FILTERS = 256


class DeCnnTagger(Tagger):
    def __init__(self, vector_size: int, dropout: float) -> None:
        super().__init__(vector_size, dropout)
        self.first_layer = nn.ModuleList(
            nn.Conv1d(vector_size, FILTERS // 2, width, padding=width // 2) for width in (5, 3)
        )
        self.upper_layers = nn.ModuleList(nn.Conv1d(FILTERS, FILTERS, 5, padding=2) for _ in range(3))
        self.classifier = nn.Linear(FILTERS, len(TAGS))

    def forward(self, vectors: Tensor, mask: Tensor) -> Tensor:
        x = self.dropout(vectors).transpose(1, 2)  # (batch, channels, words)
        x = torch.cat([convolution(x) for convolution in self.first_layer], dim=1).relu()
        for convolution in self.upper_layers:
            # Padding is zeroed again, or a sentence's last words would depend on its batch.
            x = convolution(self.dropout(x * mask[:, None])).relu()
        return self.classifier(x.transpose(1, 2))


class DeCnn(Baseline):
    tagger_class = DeCnnTagger
