import numpy as np
import pytest
import torch

from msa_fmf.modeling_msa_fmf import MsaFmfModel
from msa_fmf.training.recipe import Recipe
from msa_fmf.training.start import starting_point
from msa_fmf.training.vector_files import read_entries
from msa_fmf.vectors_msa_fmf import WordLayout

WORDS = ["the", "Battery", "battery", "crème", "waiter", "keyboard"]
VECTORS = np.random.default_rng(0).normal(size=(len(WORDS), 8)).astype("<f4")
GLOVE = "".join(
    f"{word} {' '.join(map(str, row))}\n" for word, row in zip(WORDS, VECTORS, strict=True)
).encode()
BINARY = b"6 8\n" + b"".join(
    f"{word} ".encode() + row.tobytes() + b"\n" for word, row in zip(WORDS, VECTORS, strict=True)
)
FILES = {
    "glove.txt": GLOVE,
    "fasttext.vec": b"6 8\n" + GLOVE.replace(b"\n", b" \r\n"),
    "word2vec.bin": BINARY,
}


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("MSA_FMF_CACHE", str(tmp_path / "cache"))


def new_model(texts, **settings):
    sizes = {"general_vector_size": 8, "domain_vector_size": 0, "ngram_buckets": 500, "attention_heads": 1}
    return starting_point(Recipe.from_settings({"train": "a", **sizes, **settings}), texts, {}, MsaFmfModel)


def vectors_of(text, model, tokenizer):
    ids = tokenizer(text, return_tensors="pt").input_ids
    return model.backbone.vectors(ids, WordLayout.from_roles(model.piece_roles[ids]))[0].detach()


@pytest.mark.parametrize("name", FILES)
def test_each_format_gives_the_same_vectors(name, tmp_path):
    (tmp_path / name).write_bytes(FILES[name])
    entries = {word: vector() for word, vector in read_entries(tmp_path / name)}
    assert list(entries) == WORDS
    assert np.array_equal(np.stack(list(entries.values())), VECTORS)


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.bin", BINARY[:-9], "a.bin: it is cut short at word 6 of 6"),
        ("a.bin", b"PK\x03\x04 something else", "neither a word2vec nor a fastText"),
        ("a.txt", GLOVE + b"fan 1 2\n", "a.txt, line 7: expected a word and 8 numbers"),
    ],
)
def test_a_damaged_file_is_named(name, content, message, tmp_path):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(ValueError, match=message):
        [vector() for _, vector in read_entries(tmp_path / name)]


def test_words_get_their_own_vectors_and_a_misspelling_gets_a_near_one(tmp_path):
    (file := tmp_path / "glove.txt").write_bytes(GLOVE)
    model, tokenizer = new_model(["Waiter", "Waiter"], general_vectors=str(file), lowercase=False)
    found = vectors_of("Battery battery crème Waiter keyboardd", model, tokenizer)
    assert torch.equal(found[:4], torch.from_numpy(VECTORS[1:5]))
    assert torch.cosine_similarity(found[4], torch.from_numpy(VECTORS[5]), dim=0) > 0.9


def test_wider_vectors_are_reduced_and_narrower_ones_refused(tmp_path):
    (file := tmp_path / "glove.txt").write_bytes(GLOVE)
    # Five words span four dimensions, so four components keep their distances.
    found = vectors_of("waiter keyboard", *new_model(["a"], general_vectors=str(file), general_vector_size=4))
    assert (found[0] - found[1]).norm().item() == pytest.approx(np.linalg.norm(VECTORS[4] - VECTORS[5]), 1e-4)
    with pytest.raises(ValueError, match="8 wide, and the model's are set to 12"):
        new_model(["a"], general_vectors=str(file), general_vector_size=12)


def test_vectors_trained_on_text_place_like_words_together_and_can_be_read_again(tmp_path):
    texts = [f"we ate {food} with sauce" for food in ("rice", "soup")] * 100
    texts += [f"my new {thing} crashes daily" for thing in ("phone", "laptop")] * 100
    rice, soup, phone = vectors_of("rice soup phone", *new_model(texts, domain_vector_size=8))
    assert (rice - soup).norm() < (rice - phone).norm()
    [fasttext_file] = (tmp_path / "cache").rglob("*.bin")
    again = new_model(["rice"], domain_vector_size=8, domain_vectors=str(fasttext_file))
    assert torch.equal(vectors_of("rice", *again)[0], rice)
