"""The commands that fill the other tables of results, with made-up scores in place of training."""

import pytest

from benchmarks import encoder_table, few_shot, runs, trials
from msa_fmf.training.recipe import Recipe


@pytest.fixture
def trained(monkeypatch, tmp_path):
    """The settings of each run. A seed adds a point, and so does a CRF."""
    calls = []

    def train(settings):
        settings.pop("output_dir").mkdir()
        calls.append(recipe := Recipe.from_settings(settings))
        f1 = 0.5 + (settings["seed"] + (settings.get("head") == "crf")) / 100
        scores = [{"split": split, "f1": f1} for split in ("development", *["test"] * len(recipe.test))]
        return {"scores": scores, "device": "cpu", "from_recipe": False}

    monkeypatch.setenv("MSA_FMF_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(runs, "train", train)
    monkeypatch.setattr(runs, "fold_file", lambda corpus, fold: f"{corpus}-{fold}.jsonl")
    for command in (encoder_table, few_shot, trials):
        monkeypatch.setattr(command, "STORE", runs.StoredRuns(tmp_path / "results.json"))
    return calls


@pytest.mark.parametrize(
    ("command", "line"),
    [
        (encoder_table, "| `encoder-multilingual` | 51.00 (1 seed) | 51.00 (1 seed) |"),
        (few_shot, "| `bundled` | 52.00 ± 1.00 (3 seeds) |"),
        (trials, "| CRF | 51.0 | 52.0 | 51.0 | 52.0 | +1.0 |"),
    ],
)
def test_a_table_is_filled_once(command, line, trained, tmp_path):
    command.main(["--report-only"])
    assert "not run" in (tmp_path / "results.md").read_text()
    assert not trained
    command.main([])
    trained.clear()
    command.main([])
    assert not trained
    assert line in (page := (tmp_path / "results.md").read_text())
    assert "not run" not in page


def test_a_trial_scores_no_test_set_and_keeps_it_out_of_training(trained):
    trials.main([])
    assert all(not recipe.test and recipe.exclude == recipe.train for recipe in trained)
