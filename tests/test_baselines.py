"""DE-CNN, CMLA and THA+STN."""

import json

import pytest
import tiny
import torch

from benchmarks.baselines import Cmla, DeCnn, ThaStn
from benchmarks.baselines.cmla import Channel
from benchmarks.baselines.opinions import OpinionWords
from benchmarks.baselines.tha_stn import HistoryAttention, SelectiveTransformation
from msa_fmf.configuration_msa_fmf import MsaFmfConfig
from msa_fmf.training.run import train
from msa_fmf.training.tokenizers import piece_roles
from msa_fmf.words_msa_fmf import WordSplitter

each_baseline = pytest.mark.parametrize("model_class", [DeCnn, Cmla, ThaStn])
SMALL = {"general_vector_size": 16, "domain_vector_size": 0, "ngram_buckets": 101, "attention_heads": 1}


@pytest.fixture(autouse=True)
def seeded():
    torch.manual_seed(0)


def test_de_cnn_has_its_authors_number_of_parameters():
    assert DeCnn(MsaFmfConfig(ngram_buckets=1)).num_parameters(only_trainable=True) == 1_394_435


@each_baseline
def test_a_padded_batch_equals_its_single_rows(model_class):
    model = model_class(MsaFmfConfig(**SMALL)).double().eval()
    model.backbone.vectors.words.weight.normal_()
    input_ids, lengths = torch.randint(1000, (3, 9)), [9, 4, 1]
    mask = (torch.arange(9) < torch.tensor(lengths)[:, None]).long()
    together = model.word_logits(input_ids, mask)
    for row, length in enumerate(lengths):
        alone = model.word_logits(input_ids[[row], :length], mask[[row], :length])
        torch.testing.assert_close(together[row, :length], alone[0], rtol=0, atol=1e-7)


@each_baseline
def test_every_weight_learns(model_class):
    model = model_class(MsaFmfConfig(**SMALL))
    input_ids, tags = torch.randint(1000, (2, 9)), torch.randint(3, (2, 9))
    opinions = tags.flip(1) if model.learns_opinions else None
    model(input_ids, torch.ones_like(input_ids), tags, opinions).loss.backward()
    assert all(weight.grad.any() for weight in model.fusion.parameters())


def test_history_attention_equals_a_plain_loop():
    layer, a = HistoryAttention(6), torch.randn(9, 6)
    w1, w2, w3, v = layer.w1.weight, layer.w2.weight, layer.w3.weight, layer.v.weight[0]
    g = []
    for t in range(len(a)):
        weights = {i: (v @ (w1 @ a[i] + w2 @ a[t] + w3 @ g[i]).tanh()).exp() for i in range(max(0, t - 5), t)}
        history = sum(
            (weight / sum(weights.values()) * g[i] for i, weight in weights.items()), torch.zeros(6)
        )
        g.append(a[t] + history.relu())
    torch.testing.assert_close(layer(a[None])[0], torch.stack(g))


def test_selective_transformation_equals_a_plain_loop():
    layer, g, o = SelectiveTransformation(6, 4), torch.randn(5, 6), torch.randn(5, 4)
    z = []
    for g_t in g:
        q = [o_i + (layer.w4.weight @ g_t + layer.w5.weight @ o_i + layer.w5.bias).relu() for o_i in o]
        weights = [(g_t @ layer.bilinear.weight.T @ q_i + layer.b0).tanh().exp() for q_i in q]
        z.append(sum(weight * q_i for weight, q_i in zip(weights, q, strict=True)) / sum(weights))
    torch.testing.assert_close(layer(g[None], o[None], torch.ones(1, 5, dtype=bool))[0], torch.stack(z))


def test_a_channel_scores_each_word_against_both_prototypes():
    channel, h, u = Channel(), torch.randn(4, 50) / 3, torch.randn(2, 50) / 3
    scores = [[(h_t @ g @ u[c]).tanh().item() for c in range(2) for g in channel.maps[c]] for h_t in h]
    torch.testing.assert_close(channel(h[None], u[None]), channel.gru(torch.tensor([scores]))[0])


def test_a_baseline_refuses_what_it_lacks():
    with pytest.raises(ValueError, match="head='crf'"):
        DeCnn(MsaFmfConfig(head="crf", **SMALL))


def test_opinion_words_follow_their_sentences(tmp_path):
    rows = [{"text": "Good, not goodish, isn't well made"}, {"text": "Nil to say"}, {"text": "worth it"}]
    path = tmp_path / "opinions.txt"
    path.write_text("good +1 well made -1, absent +1\nNIL\nworth +!\n")
    tokenizer = tiny.bilstm_tokenizer()
    words = WordSplitter(tokenizer, piece_roles(tokenizer), 64).split([row["text"] for row in rows[::-1]])
    tags = OpinionWords(path, rows)(rows[::-1], words)["opinions"]
    assert tags.tolist() == [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 0, 1, 2]
    with pytest.raises(ValueError, match="3 lines, for 2 sentences"):
        OpinionWords(path, rows[:2])


@each_baseline
def test_the_products_trainer_teaches_it(model_class, tmp_path, monkeypatch):
    monkeypatch.setenv("MSA_FMF_CACHE", str(tmp_path / "cache"))
    labels, vectors, opinions = (tmp_path / name for name in ("labels.jsonl", "vectors.txt", "opinions.txt"))
    labels.write_text("\n".join(map(json.dumps, tiny.ROWS)))
    vectors.write_text(
        "".join(f"{word.lower()} {' '.join(map(str, torch.randn(16).tolist()))}\n" for word in tiny.WORDS)
    )
    opinions.write_text(f"{', '.join(f'{word} +1' for word in tiny.OPINIONS)}\n" * len(tiny.ROWS))
    settings = {
        **SMALL,
        "train": str(labels),
        "general_vectors": str(vectors),
        "polarity": False,
        "dropout": 0.1,
        "learning_rate": 5e-3,
        "per_device_train_batch_size": 4,
        "num_train_epochs": 4,
        "output_dir": tmp_path / "run",
    }
    extra_labels = OpinionWords(opinions, tiny.ROWS) if model_class.learns_opinions else None
    assert train(settings, model_class, extra_labels)["scores"][0]["f1"] == 1
