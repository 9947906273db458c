"""From pieces to words: where each word begins, and its vector."""

from typing import NamedTuple

import torch
from torch import Tensor, nn

from .words_msa_fmf import FIRST_PIECE, LATER_PIECE

LONGEST_NGRAM = 5


class WordLayout(NamedTuple):
    """Where the words are in a batch of pieces."""

    opens: Tensor  # (batch, pieces): the piece is its word's first
    continues: Tensor  # (batch, pieces): the piece is a later one
    positions: Tensor  # (batch, words): where each word's first piece is
    mask: Tensor  # (batch, words): False on padding, which always comes last

    @classmethod
    def from_roles(cls, roles: Tensor) -> "WordLayout":
        opens = roles == FIRST_PIECE
        positions, mask = compact(opens)
        # A row cut from a longer text can begin inside a word.
        return cls(opens, (roles == LATER_PIECE) & (opens.long().cumsum(1) > 0), positions, mask)

    @property
    def word_of_piece(self) -> Tensor:
        return (self.opens.long().cumsum(1) - 1).clamp(min=0)


def compact(chosen: Tensor) -> tuple[Tensor, Tensor]:
    """For each row, the columns that are `chosen`, moved to the left; and a mask that is False after them."""
    counts = chosen.sum(1, keepdim=True)
    slots = torch.arange(counts.max().clamp(min=1), device=chosen.device)  # type: ignore[call-overload]
    columns = torch.arange(chosen.size(1), device=chosen.device).expand_as(chosen)
    # Slot 0 collects whatever is not chosen.
    found = columns.new_zeros(chosen.size(0), slots.size(0) + 1)
    found = found.scatter(1, chosen.long().cumsum(1) * chosen.long(), columns)
    return found[:, 1:], slots < counts


def select(values: Tensor, positions: Tensor) -> Tensor:
    """`values[b, positions[b, i]]`, by whole rows, which is several times faster than `gather`."""
    offsets = torch.arange(values.size(0), device=values.device)[:, None] * values.size(1)
    rows = values.flatten(0, 1).index_select(0, (positions + offsets).flatten())
    return rows.view(positions.size(0), positions.size(1), values.size(2))


class WordVectors(nn.Module):
    """A known word's own vector, or the mean of the vectors of an unknown word's character n-grams.

    The tokenizer spells an unknown word out, one piece for each character, so the ids are all that is needed.
    """

    def __init__(self, vocab_size: int, ngram_buckets: int, size: int) -> None:
        super().__init__()
        self.words = nn.Embedding(vocab_size, size)
        self.ngrams = nn.Embedding(ngram_buckets, size)

    def forward(self, input_ids: Tensor, layout: WordLayout) -> Tensor:
        vectors = self.words(input_ids.gather(1, layout.positions))  # (batch, words, size)
        if not (self.training or torch.jit.is_tracing() or layout.continues.any()):
            return vectors
        is_followed = torch.cat([layout.continues[:, 1:], torch.zeros_like(layout.continues[:, :1])], dim=1)
        rows, columns = (layout.continues | is_followed & layout.opens).nonzero(as_tuple=True)  # (letters,)
        continues = layout.continues[rows, columns]
        buckets, exists = self.ngrams_ending_at(input_ids[rows, columns], continues)

        # The n-grams are summed by word, beside a last column that counts them.
        weights = exists.to(vectors.dtype)[:, :, None]  # (letters, sizes, 1)
        terms = torch.cat([(self.ngrams(buckets) * weights).sum(1), weights.sum(1)], dim=1)
        unknown = (rows * vectors.size(1) + layout.word_of_piece[rows, columns])[~continues]
        owner = ((~continues).long().cumsum(0) - 1).clamp(min=0)[:, None].expand_as(terms)
        sums = terms.new_zeros(unknown.size(0) + 1, terms.size(1)).scatter_add(0, owner, terms)[:-1]
        means = sums[:, :-1] / sums[:, -1:].clamp(min=1)
        return vectors.flatten(0, 1).scatter(0, unknown[:, None].expand_as(means), means).view_as(vectors)

    def ngrams_ending_at(self, letters: Tensor, continues: Tensor) -> tuple[Tensor, Tensor]:
        """For each letter of some spelled words, the buckets of the n-grams that end there, and which exist.

        A first letter has an id of its own, and a last letter is marked here, so that prefixes and suffixes
        differ from the same letters inside a word. This hash is part of the checkpoint format.
        """
        codes = 2 * letters + torch.cat([continues, continues.new_zeros(1)])[1:].long()
        hashes, exists = [codes], [torch.ones_like(continues)]
        for _ in range(LONGEST_NGRAM - 1):
            hashes.append((_previous(hashes[-1]) * 1_000_003 + codes) % 2_147_483_647)
            exists.append(_previous(exists[-1]) & continues)
        return torch.stack(hashes[1:], dim=1) % self.ngrams.weight.size(0), torch.stack(exists[1:], dim=1)


def _previous(values: Tensor) -> Tensor:
    return torch.cat([values.new_zeros(1), values])[:-1]
