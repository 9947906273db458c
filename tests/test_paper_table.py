"""The command that reruns the paper's table, with made-up scores in place of training."""

import json

import pytest
from scipy.stats import ttest_ind

from benchmarks import paper_report, paper_table, runs
from benchmarks.paper_report import FINDINGS, SEEDS, SETS, interval, verdict
from msa_fmf.training.recipe import Recipe


@pytest.fixture
def trained(monkeypatch, tmp_path):
    """The settings of each run that gets trained. The middle learning rate and dropout score best."""
    calls = []

    def train(settings, *model):
        calls.append(settings)
        settings["output_dir"].mkdir()
        f1 = (settings.get("learning_rate") == 3e-3) / 2 + (settings.get("dropout") == 0.25) / 2
        scores = [{"split": "development", "f1": f1}]
        if settings["test"]:
            scores.append({"split": "test", "f1": 0.5 + settings["seed"] / 100})
        return {"scores": scores, "device": "cpu", "from_recipe": False}

    monkeypatch.setenv("MSA_FMF_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(runs, "train", train)
    monkeypatch.setattr(runs, "fold_file", lambda corpus, fold: f"{corpus}-{fold}.jsonl")
    monkeypatch.setattr(paper_table, "write_report", lambda *_: "")
    return calls


def run(tmp_path, *flags):
    paper_table.main(["--results", str(tmp_path / "table.json"), *flags])
    return json.loads((tmp_path / "table.json").read_text())


def test_the_first_seed_covers_every_row():
    planned = list(paper_table.plan(list(SEEDS), list(SETS), range(1, 6)))
    assert len(planned) == 2 * (5 + 8 * 3 + 1)
    assert set(planned[:20]) == {(row, corpus, 1) for row in SEEDS for corpus in SETS}


@pytest.mark.parametrize("row", SEEDS)
def test_each_row_is_a_valid_recipe(row, tmp_path):
    settings = paper_table.Experiment(tmp_path, {}).settings(row, "16r")
    assert Recipe.from_settings(settings).train == ["16r"]
    assert json.loads(json.dumps(settings)) == settings


def test_no_run_is_repeated_and_no_mean_mixes_settings(trained, tmp_path):
    full = ["--rows", "Full", "--sets", "14l"]
    run(tmp_path, *full, "--seeds", "1", "2")
    assert len(run(tmp_path, *full)["runs"]) == 5
    assert [settings["seed"] for settings in trained] == [1, 2, 3, 4, 5]
    assert len(run(tmp_path, *full, "--seeds", "2", "--dropout", "0.123")["runs"]) == 1


def test_a_baseline_is_tuned_once_and_without_the_test_set(trained, tmp_path):
    run(tmp_path, "--rows", "DE_CNN", "--seeds", "1")
    assert [(each["learning_rate"], each["dropout"], each["test"]) for each in trained] == [
        *((rate, 0.55, []) for rate in paper_table.LEARNING_RATES),
        (3e-3, 0.25, []),
        (3e-3, 0.1, []),
        (3e-3, 0.25, "14l"),
        (3e-3, 0.25, "16r"),
    ]


def test_a_trial_cannot_replace_the_published_results(trained, capsys):
    with pytest.raises(SystemExit):
        paper_table.main(["--max_steps", "3"])
    assert "name another file" in capsys.readouterr().err


def test_the_interval_is_welchs():
    full, without = [81.0, 80.2, 82.1, 80.9, 81.4], [79.0, 80.6, 78.8]
    comparison = FINDINGS["Word vectors at the classifier help"][0]
    difference, margin = interval(comparison, {("Full", "14l"): full, ("w/o DE", "14l"): without})
    expected = ttest_ind(full, without, equal_var=False).confidence_interval()
    assert (difference - margin, difference + margin) == pytest.approx(tuple(expected))


@pytest.mark.parametrize(
    ("laptops", "restaurants", "expected"),
    [
        (3, 0, "holds"),
        (3, -3, "holds"),
        (0.05, 0, "within the noise"),
        (-3, 0, "contradicted"),
        (3, 3, "holds in part, and is contradicted in part"),
    ],
)
def test_the_verdict_on_self_attention(laptops, restaurants, expected):
    scores = {("w/o SA", name): [79.9, 80.0, 80.1] for name in SETS}
    for name, gain in zip(SETS, (laptops, restaurants), strict=True):
        scores["Full", name] = [score + gain for score in scores["w/o SA", name]]
    assert verdict(FINDINGS["Self-attention helps on laptops and not on restaurants"], scores) == expected


def test_the_page_says_what_is_missing(tmp_path):
    done = [{"row": "Full", "set": "14l", "seed": seed, "test_f1": f1} for seed, f1 in ((1, 0.8), (2, 0.82))]
    page = paper_report.write_report({"runs": done, "tuning": []}, tmp_path / "table.json")
    assert "| Full | 81.00 ± 1.41 (2 of 5 seeds) | 81.60 | not run | 77.81 |" in page
    assert page.count("too few runs to say") == 4
    assert (tmp_path / "table.png").read_bytes().startswith(b"\x89PNG")
