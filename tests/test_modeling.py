import json
import math

import pytest
import tiny
import torch
from safetensors.torch import load_file
from torch import nn

from msa_fmf.configuration_msa_fmf import PAPER_VARIANTS
from msa_fmf.inference_msa_fmf import inference_form
from msa_fmf.modeling_msa_fmf import MsaFmfModel
from msa_fmf.spans_msa_fmf import BEGIN, IGNORED, INSIDE, OUTSIDE
from msa_fmf.training.tokenizers import encoder_tokenizer
from msa_fmf.vectors_msa_fmf import WordLayout
from msa_fmf.words_msa_fmf import FIRST_PIECE, LATER_PIECE

TEXTS = ["We got a superb bouillabaisse here, with zesty pasta!", "fan", "Crusty screen is loud"]


def scrambled(model):
    """New weights are small or zero, which would hide a mistake in how they are combined."""
    with torch.no_grad():
        for weight in model.parameters():
            weight.normal_(std=0.4)
    return model


@pytest.fixture(scope="module", params=["bilstm", *tiny.FAMILIES])
def backbone(request, base_encoders):
    """A tokenizer and a base encoder, if any."""
    base = base_encoders.get(request.param)
    return encoder_tokenizer(str(base)) if base else tiny.bilstm_tokenizer(), base


@pytest.fixture(params=["softmax", "constrained", "crf"])
def model(request, backbone):
    return scrambled(tiny.new_model(*backbone, head=request.param))


@pytest.fixture
def batch(backbone):
    return backbone[0](TEXTS, padding=True, return_tensors="pt")


def attention_by_the_equations(v, heads):
    words, size = len(v), v.size(1) // heads
    outputs = []
    for v_i in v.split(size, dim=1):
        p = []
        for row in range(words):
            weights = [math.exp(v_i[row] @ v_i[column] / math.sqrt(size)) for column in range(words)]
            p.append([weight / sum(weights) for weight in weights])
        outputs.append(torch.stack([sum(p[j][t] * v_i[j] for j in range(words)) for t in range(words)]))
    return torch.cat(outputs, dim=1)


def stock_bilstm(layer, x):
    lstm = nn.LSTM(layer.rightward.input_size, layer.rightward.hidden_size, bidirectional=True)
    leftward = {f"{name}_reverse": weight for name, weight in layer.leftward.state_dict().items()}
    lstm.load_state_dict(layer.rightward.state_dict() | leftward)
    return lstm(x)[0]


@torch.no_grad()
def test_the_bilstm_model_is_the_papers_equations():
    tokenizer = tiny.bilstm_tokenizer()
    model = scrambled(tiny.new_model(tokenizer, polarity=False))
    backbone, fusion = model.backbone, model.fusion
    texts = ["the battery life is superb .", "lovely pasta"]
    logits = model(**tokenizer(texts, padding=True, return_tensors="pt")).logits
    for found, text in zip(logits, texts, strict=True):
        x_g, x_d = backbone.vectors.words.weight[tokenizer.encode(text)].split([16, 8], dim=1)
        h_g, h_d = stock_bilstm(backbone.first_layer[0], x_g), stock_bilstm(backbone.first_layer[1], x_d)
        h1 = torch.cat([h_g, h_d], dim=1)
        h2 = stock_bilstm(backbone.upper_layers[0], h1)
        h3 = stock_bilstm(backbone.upper_layers[1], h2)
        v = torch.cat([x_g, x_d, h1, h2, h3], dim=1)
        a = attention_by_the_equations(v, heads=2) @ fusion.w_sa.weight.T
        torch.testing.assert_close(found[: len(v)], fusion.classifier(torch.cat([v, a], dim=1)))


@pytest.mark.parametrize(
    ("variant", "seen"),
    [("w/o SA", [0, 1, 2, 3]), ("w/o DE/SA", [1, 2, 3]), ("BiLSTMs_G", [3]), ("BiLSTMs_D", [3])],
)
def test_a_variants_classifier_sees_only_its_levels(variant, seen):
    fusion = tiny.new_model(tiny.bilstm_tokenizer(), **PAPER_VARIANTS[variant]).fusion
    levels = [torch.randn(1, 3, size, requires_grad=True) for size in fusion.sizes]
    fusion(levels, torch.ones(1, 3, dtype=torch.bool)).sum().backward()
    assert [index for index, level in enumerate(levels) if level.grad is not None] == seen


@pytest.mark.parametrize("variant", PAPER_VARIANTS)
def test_the_folded_fusion_equals_the_plain_one(variant):
    tokenizer = tiny.bilstm_tokenizer()
    model = scrambled(tiny.new_model(tokenizer, **PAPER_VARIANTS[variant]))
    batch = tokenizer(TEXTS, padding=True, return_tensors="pt")
    found, expected = inference_form(model, torch.float32)(**batch), model(**batch)
    torch.testing.assert_close(found.to_tuple(), expected.to_tuple(), atol=1e-4, rtol=1e-4)


def test_a_padded_batch_equals_its_single_rows(model, backbone, batch):
    together = model(**batch)
    for row, text in enumerate(TEXTS):
        alone = model(**backbone[0](text, return_tensors="pt"))
        for name, logits in alone.items():
            torch.testing.assert_close(together[name][row, : logits.size(1)], logits[0], atol=1e-3, rtol=1e-4)


def test_padding_on_the_left_and_a_cut_word_change_no_other_row():
    tokenizer = tiny.bilstm_tokenizer()
    model = scrambled(tiny.new_model(tokenizer))
    rows = [tokenizer.encode("the zesty"), tokenizer.encode("bouillabaisse is superb")[3:]]
    batch = tokenizer.pad({"input_ids": rows}, padding_side="left", return_tensors="pt")
    torch.testing.assert_close(
        model(**batch).logits[0, -len(rows[0]) :], model(torch.tensor(rows[:1])).logits[0]
    )


def test_only_the_labels_on_first_pieces_count(model, batch):
    first = (model.piece_roles[batch["input_ids"]] == FIRST_PIECE) & batch["attention_mask"].bool()
    labels = torch.randint(3, first.shape)

    def loss(labels):
        return model(**batch, labels=labels, polarities=labels).loss.item()

    for elsewhere in (IGNORED, OUTSIDE, INSIDE, 99):
        assert loss(labels.masked_fill(~first, elsewhere)) == loss(labels)
    assert loss((labels + 1) % 3) != loss(labels)


@pytest.mark.parametrize(("first", "later"), [(BEGIN, INSIDE), (OUTSIDE, OUTSIDE)])
def test_later_pieces_continue_their_words_tag_and_special_ones_are_outside(model, batch, first, later):
    model.fusion.classifier.bias.data[first] = 100
    roles = model.piece_roles[batch["input_ids"]].long()
    assert LATER_PIECE in roles
    assert torch.equal(model(**batch).logits.argmax(-1), torch.tensor([OUTSIDE, first, later])[roles])


@pytest.mark.parametrize("label", [BEGIN, IGNORED])
def test_an_empty_sentence_or_an_unlabelled_batch_gives_no_nan(model, backbone, label):
    batch = backbone[0](["", "The zesty fan"], padding=True, return_tensors="pt")
    labels = torch.full_like(batch["input_ids"], label)
    loss = model.train()(**batch, labels=labels, polarities=labels).loss
    loss.backward()
    assert (loss.item() > 0) if label == BEGIN else (loss.item() == 0)
    # Distributed training stops at a parameter without a gradient.
    assert all(weight.grad.isfinite().all() for weight in model.parameters() if weight.requires_grad)


def test_sure_soft_labels_give_the_loss_of_hard_ones(backbone, batch):
    model = scrambled(tiny.new_model(*backbone))
    hard = torch.randint(3, batch["input_ids"].shape)
    soft = nn.functional.one_hot(hard, 3).float()
    torch.testing.assert_close(
        model(**batch, labels=soft, polarities=soft).loss, model(**batch, labels=hard, polarities=hard).loss
    )


def test_a_model_loads_as_it_was_saved(model, batch, tmp_path):
    model.save_pretrained(tmp_path)
    loaded = MsaFmfModel.from_pretrained(tmp_path)
    torch.testing.assert_close(loaded(**batch).to_tuple(), model(**batch).to_tuple())
    frozen = {name for name, weight in loaded.named_parameters() if not weight.requires_grad}
    assert frozen and all("vectors" in name or "word_embeddings" in name for name in frozen)
    thawed = MsaFmfModel.from_pretrained(tmp_path, freeze_vectors=False)
    assert all(weight.requires_grad for weight in thawed.parameters())


def test_a_crf_added_at_loading_starts_from_zero(tiny_bilstm):
    model = MsaFmfModel.from_pretrained(tiny_bilstm, head="crf")
    assert [weight.abs().sum().item() for weight in model.crf.parameters()] == [0, 0, 0]


def test_vectors_stored_in_half_precision_load_in_full(tmp_path):
    model = tiny.new_model(tiny.bilstm_tokenizer())
    model.backbone.vectors.words.half().float()
    model.save_pretrained(tmp_path)
    stored = load_file(tmp_path / "model.safetensors")
    assert [name for name, weight in stored.items() if weight.dtype == torch.float16] == [
        "backbone.vectors.words.weight"
    ]
    loaded = MsaFmfModel.from_pretrained(tmp_path)
    torch.testing.assert_close(loaded.state_dict(), model.state_dict(), atol=0, rtol=0)


def test_an_encoder_published_in_half_precision_is_built_in_full(tiny_base_encoder):
    encoder = json.loads((tiny_base_encoder / "config.json").read_text()) | {"dtype": "float16"}
    model = tiny.new_model(
        encoder_tokenizer(str(tiny_base_encoder)), tiny_base_encoder, encoder_config=encoder
    )
    assert {weight.dtype for weight in model.parameters()} == {torch.float32}


def ngram_buckets(ids, buckets):
    """The checkpoint format's hash, of a spelled word's n-grams of 2 to 5 letters."""
    codes = [2 * letter + (index < len(ids) - 1) for index, letter in enumerate(ids)]
    for size in range(2, 6):
        for start in range(len(codes) - size + 1):
            value = 0
            for code in codes[start : start + size]:
                value = (value * 1_000_003 + code) % (2**31 - 1)
            yield value % buckets


def test_a_saved_checkpoint_gives_unknown_words_the_mean_of_their_ngrams(tiny_bilstm):
    model, tokenizer = MsaFmfModel.from_pretrained(tiny_bilstm), tiny.bilstm_tokenizer()
    vectors = model.backbone.vectors
    rows = [["zesty", "bouillabaisse", "pasta", "ox"], ["gumbo"]]
    input_ids = tokenizer(list(map(" ".join, rows)), padding=True, return_tensors="pt")["input_ids"]
    found = vectors(input_ids, WordLayout.from_roles(model.piece_roles[input_ids]))
    for row, words in enumerate(rows):
        for column, word in enumerate(words):
            ids = tokenizer.encode(word)
            assert len(ids) == (1 if word == "pasta" else len(word))
            table, chosen = (
                (vectors.ngrams, list(ngram_buckets(ids, 101))) if ids[1:] else (vectors.words, ids)
            )
            torch.testing.assert_close(found[row, column], table.weight[chosen].mean(0))
