"""A conditional random field over the tags O, B and I that admits only legal paths."""

import torch
from torch import Tensor, nn

from .spans_msa_fmf import BEGIN, INSIDE, OUTSIDE
from .vectors_msa_fmf import compact, select

try:
    from torchcrf import CRF
except ImportError as error:  # transformers would advise `pip install torchcrf`, which is another project
    raise ImportError("MSA-FMF needs pytorch-crf: pip install pytorch-crf") from error

# Finite, so that sums and gradients never meet NaN.
IMPOSSIBLE = -1e4


class BioCrf(nn.Module):
    """pytorch-crf's CRF, where I can neither open a sentence nor follow O."""

    def __init__(self) -> None:
        super().__init__()
        self.chain = CRF(num_tags=3, batch_first=True)

    def legal_scores(self) -> dict[str, Tensor]:
        return _legal(self.chain.start_transitions, self.chain.transitions, self.chain.end_transitions)

    def loss(self, emissions: Tensor, tags: Tensor) -> Tensor:
        """The negative log-likelihood of `tags`, summed over the batch. Words tagged -100 are left out."""
        positions, mask = compact(tags >= 0)  # pytorch-crf miscomputes on a mask with holes
        # With one word a row the transitions would get no gradient, which stops distributed training.
        positions, mask = nn.functional.pad(positions, (0, 1)), nn.functional.pad(mask, (0, 1))
        tags = tags.gather(1, positions).masked_fill(~mask, OUTSIDE)
        previous = nn.functional.pad(tags[:, :-1], (1, 0), value=OUTSIDE)
        tags = tags.masked_fill((tags == INSIDE) & (previous == OUTSIDE), BEGIN)
        labelled = mask[:, 0]
        inputs = (select(emissions, positions)[labelled], tags[labelled], mask[labelled])
        return -torch.func.functional_call(self.chain, self.legal_scores(), inputs)

    def max_marginals(self, emissions: Tensor, mask: Tensor) -> Tensor:
        return _max_marginals(emissions, mask, self.legal_scores())


def constrained(emissions: Tensor, mask: Tensor) -> Tensor:
    """A softmax's logits as a CRF gives them that has learned nothing, and only forbids illegal paths."""
    nothing = emissions.new_zeros(3, 3)
    return _max_marginals(emissions, mask, _legal(nothing[0], nothing, nothing[0]))


def _legal(start: Tensor, transitions: Tensor, end: Tensor) -> dict[str, Tensor]:
    tags = torch.arange(3, device=transitions.device)
    inside, after_outside = tags == INSIDE, tags[:, None] == OUTSIDE
    return {
        "start_transitions": start.float().masked_fill(inside, IMPOSSIBLE),
        "transitions": transitions.float().masked_fill(after_outside & inside, IMPOSSIBLE),
        "end_transitions": end.float(),
    }


def _max_marginals(emissions: Tensor, mask: Tensor, scores: dict[str, Tensor]) -> Tensor:
    """For each word and tag, the score of the best path through it, less that of the best path of all.

    Their argmax is the Viterbi path.
    """
    stay = (1 - torch.eye(3, device=emissions.device)) * IMPOSSIBLE
    # steps[b, t, i, j] scores going from tag i to tag j at word t + 1. Padding leaves the tag as it is.
    steps = torch.where(mask[:, 1:, None, None], scores["transitions"] + emissions[:, 1:, None, :], stay)
    first = (scores["start_transitions"] + emissions[:, :1, None, :]).expand(-1, -1, 3, -1)
    last = scores["end_transitions"].expand_as(first)
    before = _best_prefixes(torch.cat([first, steps], dim=1), stay)  # (batch, words, tags)
    after = _best_prefixes(torch.cat([last, steps.flip(1).transpose(2, 3)], dim=1), stay).flip(1)
    through = before + after
    return through - through.amax(-1, keepdim=True)


def _best_prefixes(steps: Tensor, stay: Tensor) -> Tensor:
    """The best score of reaching each tag at each word, by doubling: log(words) operations and not words."""
    length = steps.size(1)
    # An exported graph has no loop, so it takes enough rounds for 65,536 words.
    for round_ in range(16 if torch.jit.is_tracing() else (length - 1).bit_length()):
        sources = torch.arange(length, device=steps.device) - 2**round_
        earlier = torch.where(sources[:, None, None] >= 0, steps.index_select(1, sources.clamp(min=0)), stay)
        steps = (earlier[..., None] + steps[:, :, None]).amax(3)
    return steps[:, :, 0]
