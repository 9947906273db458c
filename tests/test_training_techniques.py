"""Adversarial training, further masked-language training, spliced text, and swapped terms."""

import json
from itertools import product

import pytest
import tiny
import torch
from safetensors.torch import load_file

from msa_fmf.training import masked_lm, run
from msa_fmf.training.adversary import step_twice
from msa_fmf.training.data import pooled, read_data, text_key
from msa_fmf.training.examples import Examples
from msa_fmf.training.recipe import Recipe
from msa_fmf.training.run import train
from msa_fmf.training.splicing import splice
from msa_fmf.training.swapping import swap_terms


@pytest.fixture
def labelled(tmp_path, monkeypatch):
    monkeypatch.setenv("MSA_FMF_CACHE", str(tmp_path / "cache"))
    (path := tmp_path / "mine.jsonl").write_text("".join(json.dumps(row) + "\n" for row in tiny.ROWS))
    return str(path)


def test_the_second_pass_moves_each_sentence_uphill_by_its_share():
    torch.manual_seed(0)
    vectors, uphill, seen = torch.nn.Embedding(6, 4), torch.randn(2, 3, 4), []

    def step():
        seen.append(vectors(torch.arange(6).view(2, 3)))
        (loss := (seen[-1] * uphill).sum()).backward()
        return loss

    assert step_twice(step, vectors, 0.1) == (seen[0] * uphill).sum()
    moves, clean = (seen[1] - seen[0]).flatten(1), seen[0].flatten(1)
    assert torch.allclose(moves.norm(dim=1), 0.1 * clean.norm(dim=1))
    assert torch.allclose(torch.cosine_similarity(moves, uphill.flatten(1)), torch.ones(2))
    assert torch.allclose(vectors.weight.grad, 2 * uphill.flatten(0, 1))
    step()
    assert torch.equal(seen[2], seen[0])


def test_adversarial_training_works_on_frozen_vectors(labelled, tmp_path):
    settings = {"train": labelled, "domain_vector_size": 16, "lstm_size": 16, "ngram_buckets": 200}
    for size in (0, 0.5):
        train({**settings, "max_steps": 3, "adversarial": size, "output_dir": tmp_path / str(size)})
    plain, hardened = (load_file(tmp_path / name / "model.safetensors") for name in ("0", "0.5"))
    assert torch.equal(plain["backbone.vectors.words.weight"], hardened["backbone.vectors.words.weight"])
    assert not torch.equal(plain["fusion.classifier.weight"], hardened["fusion.classifier.weight"])


@pytest.mark.parametrize("family", tiny.FAMILIES)
def test_seeds_share_one_further_trained_encoder(family, base_encoders, labelled, tmp_path, monkeypatch):
    trainings, learn = [], masked_lm._train
    monkeypatch.setattr(masked_lm, "_train", lambda *given: trainings.append(given) or learn(*given))
    (raw := tmp_path / "raw.txt").write_text("\n".join(f"Well, {row['text']}" for row in tiny.ROWS))
    settings = {"train": labelled, "encoder": base_encoders[family], "unlabelled": raw, "masked_lm_epochs": 2}
    for seed in (1, 2):  # at a rate of 0, the labels change nothing
        train(
            {**settings, "max_steps": 1, "learning_rate": 0, "seed": seed, "output_dir": tmp_path / str(seed)}
        )
    name = "encoder.layer.0.output.dense.weight"
    one, two = (load_file(tmp_path / seed / "model.safetensors")[f"backbone.encoder.{name}"] for seed in "12")
    assert len(trainings) == 1
    assert torch.equal(one, two)
    assert not torch.equal(one, load_file(base_encoders[family] / "model.safetensors")[name])
    assert (
        "| Unlabelled text | Texts for masked-language training |\n" in (tmp_path / "1/README.md").read_text()
    )


def test_texts_are_spliced_at_a_word_that_they_share():
    made = set(splice(["the fan is loud", "my pasta is cold", "Wow"], 200))
    assert made == {"the fan is cold", "my pasta is loud"}


def test_a_spliced_text_is_never_a_scored_or_held_back_one(tmp_path):
    grid = [f"Fan{a} is loud{b}" for a in range(12) for b in range(12)]
    (raw := tmp_path / "raw.txt").write_text("\n".join(grid[:100:2] + grid[101::2]))
    (test := tmp_path / "test.jsonl").write_text(json.dumps({"text": grid[1].upper(), "aspects": []}))
    settings = {"teacher": "t", "test": str(test), "unlabelled": {"file": str(raw), "spliced": 50_000}}
    data = read_data(Recipe.from_settings(settings), None)
    barred = [grid[1], *pooled(data.checks), *pooled(data.unseen)]
    assert sorted(map(text_key, [*pooled(data.to_label), *barred])) == sorted(map(text_key, grid))


def marked(row):
    return [(row["text"][a["start"] : a["end"]], a["polarity"]) for a in row["aspects"]]


def test_a_swapped_term_takes_the_place_and_polarity_of_the_old_one():
    spans = [(7, 12, "positive"), (23, 27, "neutral"), (23, 32, "negative"), (28, 32, "neutral")]
    aspects = [{"start": start, "end": end, "polarity": polarity} for start, end, polarity in spans]
    rows = [
        {"text": "Lovely pasta, dreadful wine list.", "aspects": aspects},
        {"text": "Never again.", "aspects": []},
    ]
    copies = list(swap_terms(rows, 500, seed=0))
    assert [copy["original"] for copy in copies] == [row["text"] for row in rows] * 500
    assert {copy["text"] for copy in copies[1::2]} == {"Never again."}
    terms = ["pasta", "wine", "wine list", "list"]
    assert {copy["text"]: marked(copy) for copy in copies[::2]} == {
        f"Lovely {good}, dreadful {bad}.": [(good, "positive"), (bad, "negative")]
        for good in terms
        for bad in terms
    }


def test_swapped_copies_are_trained_on_and_bring_in_no_held_back_term(tmp_path, monkeypatch):
    monkeypatch.setenv("MSA_FMF_CACHE", str(tmp_path / "cache"))
    for name, terms in {"train": ["soup", "bread", "cake"], "development": ["fan"]}.items():
        rows = [
            {"text": f"The {term} is {term}ish", "aspects": [{"start": 4, "end": 4 + len(term)}]}
            for term in terms
        ]
        (tmp_path / f"{name}.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
    seen = []
    monkeypatch.setattr(run, "Examples", lambda *given: seen.extend(given[1]) or Examples(*given))
    settings = {name: tmp_path / f"{name}.jsonl" for name in ("train", "development")}
    settings |= {"domain_vector_size": 16, "lstm_size": 16, "ngram_buckets": 200, "max_steps": 1}
    train({**settings, "swapped_copies": 30, "output_dir": tmp_path / "out"})
    assert len(seen) == 3 * 31
    assert set(seen) == {f"The {a} is {b}ish" for a, b in product(["soup", "bread", "cake"], repeat=2)}
