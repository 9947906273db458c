"""The CRF against an enumeration of every legal path."""

from itertools import pairwise, product

import pytest
import torch

from msa_fmf.crf_msa_fmf import BioCrf, constrained
from msa_fmf.spans_msa_fmf import BEGIN, IGNORED, INSIDE, OUTSIDE

LENGTHS = [6, 1, 4, 2, 5, 3]
MASK = torch.arange(6) < torch.tensor(LENGTHS)[:, None]


@pytest.fixture(params=range(3))
def crf(request):
    torch.manual_seed(request.param)
    crf = BioCrf()
    with torch.no_grad():
        for scores in crf.parameters():
            scores.normal_()
    return crf


def path_scores(crf, emissions):
    chain = crf.chain
    return {
        path: chain.start_transitions[path[0]].item()
        + sum(emissions[word, tag].item() for word, tag in enumerate(path))
        + sum(chain.transitions[step].item() for step in pairwise(path))
        + chain.end_transitions[path[-1]].item()
        for path in product(range(3), repeat=len(emissions))
        if (OUTSIDE, INSIDE) not in pairwise((OUTSIDE, *path))
    }


def enumerated_loss(crf, emissions, path):
    scores = path_scores(crf, emissions)
    return torch.tensor(list(scores.values())).logsumexp(0).item() - scores[tuple(path)]


def test_the_loss_is_that_of_the_legal_paths(crf):
    emissions = torch.randn(6, 6, 3)
    path = [BEGIN, INSIDE, OUTSIDE, BEGIN, BEGIN, INSIDE]
    tags = torch.tensor([path] * 6).masked_fill(~MASK, IGNORED)
    expected = sum(enumerated_loss(crf, row[:n], path[:n]) for row, n in zip(emissions, LENGTHS, strict=True))
    assert crf.loss(emissions, tags).item() == pytest.approx(expected, rel=1e-5)


def test_unlabelled_words_and_rows_are_left_out(crf):
    emissions = torch.randn(2, 5, 3)
    tags = torch.tensor([[IGNORED, BEGIN, IGNORED, INSIDE, OUTSIDE], [IGNORED] * 5])
    expected = enumerated_loss(crf, emissions[0, [1, 3, 4]], [BEGIN, INSIDE, OUTSIDE])
    assert crf.loss(emissions, tags).item() == pytest.approx(expected, rel=1e-5)


def test_a_labelled_term_that_opens_with_i_is_read_as_opening_with_b(crf):
    emissions = torch.randn(1, 4, 3)
    expected = enumerated_loss(crf, emissions[0], [BEGIN, OUTSIDE, BEGIN, INSIDE])
    loss = crf.loss(emissions, torch.tensor([[INSIDE, OUTSIDE, INSIDE, INSIDE]]))
    assert loss.item() == pytest.approx(expected, rel=1e-5)


def test_max_marginals_give_the_best_legal_path(crf):
    emissions = 2 * torch.randn(6, 6, 3)
    emissions[..., INSIDE] += 2  # tempts it to break the rules
    found = crf.max_marginals(emissions, MASK)
    for row, length in enumerate(LENGTHS):
        scores = path_scores(crf, emissions[row, :length])
        best = max(scores, key=scores.get)
        assert tuple(found[row, :length].argmax(1).tolist()) == best
        for word, tag in product(range(length), range(3)):
            if through := [score for path, score in scores.items() if path[word] == tag]:
                assert found[row, word, tag].item() == pytest.approx(max(through) - scores[best], abs=1e-4)


def test_a_long_sentence_gets_pytorch_crfs_own_path(crf):
    emissions = 3 * torch.randn(2, 300, 3)
    mask = torch.ones(2, 300, dtype=torch.bool)
    found = crf.max_marginals(emissions, mask)
    crf.chain.load_state_dict(crf.legal_scores())
    assert found.argmax(-1).tolist() == crf.chain.decode(emissions, mask)


def test_the_constrained_head_picks_the_likeliest_legal_path(crf):
    with torch.no_grad():
        for scores in crf.parameters():
            scores.zero_()
    emissions = torch.randn(6, 6, 3)
    found = constrained(emissions, MASK).argmax(-1)
    assert not torch.equal(found[MASK], emissions.argmax(-1)[MASK])
    for row, tags, length in zip(emissions, found, LENGTHS, strict=True):
        scores = path_scores(crf, row[:length].log_softmax(-1))
        assert tuple(tags[:length].tolist()) == max(scores, key=scores.get)
