"""The committed checkpoint is in step with the code, its record and its card."""

import os
from pathlib import Path

import pytest

import msa_fmf
from msa_fmf.evaluation import evaluate_pipeline
from msa_fmf.labelled import read_labelled
from msa_fmf.training.card import render_card
from msa_fmf.training.record import read_record

ROOT, BUNDLED = Path(__file__).parents[1], msa_fmf.BUNDLED_CHECKPOINT


def test_it_is_at_most_25_megabytes():
    assert sum(file.stat().st_size for file in BUNDLED.iterdir() if file.is_file()) <= 25e6


def test_its_code_is_that_of_the_checkout():
    ours, its = (
        {file.name: file.read_text() for file in folder.glob("*_msa_fmf.py")} for folder in (ROOT, BUNDLED)
    )
    assert its == ours != {}


def test_its_card_is_generated_from_its_record_and_states_the_terms():
    card = render_card(read_record(BUNDLED))
    assert card == (BUNDLED / "README.md").read_text() == (ROOT / "model_cards/bundled.md").read_text()
    assert "for research only" in card


@pytest.mark.skipif("MSA_FMF_DATA" not in os.environ, reason="needs the corpora: set MSA_FMF_DATA")
@pytest.mark.parametrize("corpus", ["14l", "14r"])
def test_it_scores_as_its_card_says(corpus):
    stated = {(score["data"], score["split"]): score for score in read_record(BUNDLED)["scores"]}
    measured = evaluate_pipeline(msa_fmf.load(), read_labelled(corpus, "test"))
    title = msa_fmf.dataset_scripts.CORPORA[corpus].title
    for measure in ("f1", "polarity_f1"):
        assert measured[measure] == pytest.approx(stated[title, "test"][measure], abs=0.005)
