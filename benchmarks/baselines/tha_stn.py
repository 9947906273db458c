"""Li, Bing, Li, Lam and Yang 2018, "Aspect Term Extraction with History Attention and Selective
Transformation"."""

from collections import deque

import torch
from torch import Tensor, nn

from msa_fmf.configuration_msa_fmf import TAGS
from msa_fmf.modeling_msa_fmf import BiLstm, reversal_of

from .base import Baseline, Tagger, softmax_over_words, windows_of_three

ASPECT_SIZE, OPINION_SIZE, HISTORY = 200, 60, 5


class HistoryAttention(nn.Module):
    """`g_t = a_t + relu(Σ_i softmax_i(v·tanh(W1 a_i + W2 a_t + W3 g_i)) g_i)`, for the last five i."""

    def __init__(self, size: int) -> None:
        super().__init__()
        self.w1, self.w2, self.w3 = (nn.Linear(size, size, bias=False) for _ in range(3))
        self.v = nn.Linear(size, 1, bias=False)

    def forward(self, a: Tensor) -> Tensor:
        keys: deque[Tensor] = deque(maxlen=HISTORY)  # W1 a_i + W3 g_i, worked out once for each word
        g: list[Tensor] = []
        for a_t, w1_a, w2_a in zip(a.unbind(1), self.w1(a).unbind(1), self.w2(a).unbind(1), strict=True):
            g_t = a_t
            if g:
                weights = self.v((torch.stack([*keys]) + w2_a).tanh()).softmax(0)  # (history, batch, 1)
                g_t = a_t + (weights * torch.stack(g[-HISTORY:])).sum(0).relu()
            g.append(g_t)
            keys.append(w1_a + self.w3(g_t))
        return torch.stack(g, dim=1)


class SelectiveTransformation(nn.Module):
    """`z_t = Σ_i softmax_i(tanh(g_tᵀ B q_ti + b0)) q_ti`, where `q_ti = o_i + relu(W4 g_t + W5 o_i + b)`."""

    def __init__(self, aspect_size: int, opinion_size: int) -> None:
        super().__init__()
        self.w4 = nn.Linear(aspect_size, opinion_size, bias=False)
        self.w5 = nn.Linear(opinion_size, opinion_size)
        self.bilinear = nn.Linear(aspect_size, opinion_size, bias=False)
        self.b0 = nn.Parameter(torch.zeros(1))

    def forward(self, g: Tensor, o: Tensor, mask: Tensor) -> Tensor:
        q = o[:, None] + (self.w4(g)[:, :, None] + self.w5(o)[:, None]).relu()  # (batch, t, i, opinion size)
        scores = ((q * self.bilinear(g)[:, :, None]).sum(-1) + self.b0).tanh()  # (batch, t, i)
        return (softmax_over_words(scores, mask[:, None])[..., None] * q).sum(2)


class ThaStnTagger(Tagger):
    def __init__(self, vector_size: int, dropout: float) -> None:
        super().__init__(vector_size, dropout)
        self.aspect_lstm = BiLstm(3 * vector_size, ASPECT_SIZE)
        self.opinion_lstm = BiLstm(3 * vector_size, OPINION_SIZE)
        self.history = HistoryAttention(ASPECT_SIZE)
        self.selection = SelectiveTransformation(ASPECT_SIZE, OPINION_SIZE)
        self.classifier = nn.Linear(ASPECT_SIZE + OPINION_SIZE, len(TAGS))
        self.opinion_classifier = nn.Linear(OPINION_SIZE, 2)

    def forward(self, vectors: Tensor, mask: Tensor) -> Tensor:
        windows, reversal = windows_of_three(self.dropout(vectors)), reversal_of(mask)
        g = self.history(self.aspect_lstm(windows, reversal))
        o = self.opinion_lstm(windows, reversal)
        features = self.dropout(torch.cat([g, self.selection(g, o, mask)], dim=-1))
        return torch.cat([self.classifier(features), self.opinion_classifier(self.dropout(o))], dim=-1)


class ThaStn(Baseline):
    tagger_class = ThaStnTagger
    learns_opinions = True
