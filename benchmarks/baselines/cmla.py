"""Wang, Pan, Dahlmeier and Xiao 2017, "Coupled Multi-Layer Attentions for Co-Extraction of Aspect and Opinion
Terms"."""

import torch
from torch import Tensor, nn

from msa_fmf.configuration_msa_fmf import TAGS

from .base import Baseline, Tagger, softmax_over_words, windows_of_three

SIZE, MAPS, LAYERS = 50, 20, 2


def _uniform(*shape: int) -> nn.Parameter:
    return nn.Parameter(torch.empty(shape).uniform_(-0.2, 0.2))


class Channel(nn.Module):
    """The attention to aspects, or to opinions."""

    def __init__(self) -> None:
        super().__init__()
        self.prototype = _uniform(SIZE)
        self.maps = _uniform(2, MAPS, SIZE, SIZE)  # for the aspect prototype, and for the opinion prototype
        self.gru = nn.GRU(2 * MAPS, 2 * MAPS, batch_first=True)
        self.v = nn.Linear(2 * MAPS, 1, bias=False)
        self.m = nn.Linear(SIZE, SIZE, bias=False)

    def forward(self, h: Tensor, prototypes: Tensor) -> Tensor:
        """`r`, from the words' scores `tanh(hᵀ G u)` for each map G and both prototypes u."""
        # The prototype meets the maps first, as that happens once for the sentence.
        probes = torch.einsum("pkij,bpj->bpki", self.maps, prototypes).flatten(
            1, 2
        )  # (batch, 2 × maps, size)
        return self.gru((h @ probes.transpose(1, 2)).tanh())[0]

    def next_prototype(self, u: Tensor, h: Tensor, r: Tensor, mask: Tensor) -> Tensor:
        """`tanh(M u) + Σ_t softmax_t(v·r_t) h_t`"""
        attention = softmax_over_words(self.v(r)[..., 0], mask)  # (batch, words)
        return self.m(u).tanh() + (attention[..., None] * h).sum(1)


class CmlaTagger(Tagger):
    def __init__(self, vector_size: int, dropout: float) -> None:
        super().__init__(vector_size, dropout)
        self.gru = nn.GRU(3 * vector_size, SIZE, batch_first=True)
        self.aspects, self.opinions = Channel(), Channel()
        self.classifier = nn.Linear(2 * MAPS, len(TAGS))
        self.opinion_classifier = nn.Linear(2 * MAPS, len(TAGS))

    def forward(self, vectors: Tensor, mask: Tensor) -> Tensor:
        # Every GRU reads rightward, so padding reaches no word.
        h = self.dropout(self.gru(windows_of_three(self.dropout(vectors)))[0])  # (batch, words, size)
        channels = (self.aspects, self.opinions)
        u = torch.stack([channel.prototype for channel in channels]).expand(
            len(h), -1, -1
        )  # (batch, 2, size)
        layers = []
        for _ in range(LAYERS):
            layers.append(r := torch.stack([channel(h, u) for channel in channels]))
            u = torch.stack(
                [each.next_prototype(u[:, c], h, r[c], mask) for c, each in enumerate(channels)], 1
            )
        for_aspects, for_opinions = torch.stack(layers).sum(0)
        return torch.cat([self.classifier(for_aspects), self.opinion_classifier(for_opinions)], dim=-1)


class Cmla(Baseline):
    tagger_class = CmlaTagger
    learns_opinions = True
