"""Settings, and the text that they select."""

import json
from pathlib import Path

import pytest

from msa_fmf.training.data import pooled, read_data
from msa_fmf.training.defaults import default_settings
from msa_fmf.training.recipe import Recipe, parse_flags, read_settings

RECIPES = sorted((Path(__file__).parents[1] / "recipes").rglob("*.yaml"))


def labelled_file(path, texts):
    rows = [{"text": text, "aspects": [{"start": 0, "end": 3}] if text.strip() else []} for text in texts]
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return str(path)


def read(choose=None, **settings):
    return read_data(Recipe.from_settings(settings), choose)


@pytest.mark.parametrize("path", RECIPES, ids=lambda path: path.stem)
def test_each_committed_recipe_is_valid_and_names_files_that_exist(path):
    recipe = Recipe.from_settings(read_settings(path))
    named = [recipe.teacher, recipe.checkpoint, *(source.chosen_by for source in recipe.unlabelled)]
    assert recipe.name == path.stem
    assert all(Path(name).is_file() for name in named if name and name.endswith(".yaml"))


def test_a_recipe_overrides_its_base_and_reads_exponents_as_numbers(tmp_path):
    (tmp_path / "base.yaml").write_text("train: 14l\nlearning_rate: 4e-5\nhead: crf\nteacher: big.yaml")
    (tmp_path / "big.yaml").write_text("train: 14r")
    (tmp_path / "mine.yaml").write_text("base: base.yaml\nhead: softmax\ndescription: Like base.yaml")
    assert read_settings(tmp_path / "mine.yaml") == {
        "name": "mine",
        "train": "14l",
        "learning_rate": 4e-5,
        "head": "softmax",
        "description": "Like base.yaml",
        "teacher": str(tmp_path / "big.yaml"),
    }


@pytest.mark.parametrize("key", ["base", "teacher"])
def test_a_recipe_that_depends_on_itself_is_refused(key, tmp_path):
    (tmp_path / "a.yaml").write_text(f"{key}: b.yaml")
    (tmp_path / "b.yaml").write_text("base: a.yaml")
    with pytest.raises(ValueError, match="depends on itself"):
        read_settings(tmp_path / "a.yaml")


def test_flags_give_only_what_was_typed():
    flags = (
        "--seed 42 --train 007 b.jsonl --encoder_layers -2 -1 --lowercase false --language no --push_to_hub"
    )
    assert parse_flags(flags.split()) == {
        "seed": 42,
        "train": ["007", "b.jsonl"],
        "encoder_layers": [-2, -1],
        "lowercase": False,
        "language": "no",
        "push_to_hub": True,
    }


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"train": "a", "lerning_rate": 1}, "did you mean 'learning_rate'"),
        ({}, "nothing to learn from"),
        ({"teacher": "t"}, "needs text to label"),
        ({"train": "a", "checkpoint": "c", "encoder": "e"}, "not both"),
        ({"train": "a", "unlabelled": {"path": "x"}}, "must have a file"),
        ({"train": "a", "unlabelled": {"file": "x", "sample": "10k"}}, "sample='10k' must be of type int"),
        ({"train": 2014}, r"train=\[2014\] must be of type list\[str\]"),
        ({"train": "a", "language": False}, "language=False must be of type str"),
        ({"train": "a", "learning_rate": "fast"}, "must be of type float"),
        ({"train": "a", "gold_repeats": 0}, "must be at least 1"),
        ({"teacher": "t", "unlabelled": "u", "head": "crf"}, "cannot learn from a teacher"),
        ({"train": "a", "resume_from_checkpoint": "x"}, "the same command resumes"),
    ],
)
def test_settings_that_cannot_work_are_refused(settings, message):
    with pytest.raises(ValueError, match=message):
        Recipe.from_settings(settings)


def test_a_missing_variable_is_named(monkeypatch):
    monkeypatch.delenv("NO_SUCH_FOLDER", raising=False)
    with pytest.raises(ValueError, match="set the environment variable NO_SUCH_FOLDER"):
        read(train="${NO_SUCH_FOLDER}/a.jsonl")


def test_few_rows_get_enough_steps_unless_the_length_is_given():
    recipe = Recipe.from_settings({"train": "a", "encoder": "e"})
    assert default_settings(recipe, ["Nice."] * 50)["max_steps"] == 100
    assert not default_settings(recipe, ["Nice."] * 50)["load_best_model_at_end"]
    assert "max_steps" not in default_settings(recipe, ["Nice."] * 3000)
    assert "max_steps" not in default_settings(recipe, ["A whole review goes on and on. " * 100] * 50)
    one_epoch = Recipe.from_settings({"train": "a", "num_train_epochs": 1})
    assert "max_steps" not in default_settings(one_epoch, ["Nice."] * 50)


def test_scored_text_reaches_no_training_text_however_it_is_typed(tmp_path):
    texts = [f"Fan number {n} is loud." for n in range(40)]
    shouted = [text.upper().replace(".", " !") for text in texts]
    (tmp_path / "raw.txt").write_text("\n".join([*shouted, *(f"Other review {n}" for n in range(20))]))
    data = read(
        train=labelled_file(tmp_path / "train.jsonl", [*texts, *shouted, "", " "]),
        test=labelled_file(tmp_path / "test.jsonl", texts[:5]),
        exclude=labelled_file(tmp_path / "other.jsonl", texts[5:10]),
        unlabelled=str(tmp_path / "raw.txt"),
    )
    trained, held = (
        {int(row["text"].split()[2]) for row in pooled(part)} for part in (data.train, data.development)
    )
    assert (len(trained), len(held), trained | held) == (27, 3, set(range(10, 40)))
    assert data.counts["empty rows skipped"] == 2
    assert sorted(pooled(data.unlabelled) + pooled(data.checks) + pooled(data.unseen)) == sorted(
        f"Other review {n}" for n in range(20)
    )


def test_train_size_counts_the_development_rows_too(tmp_path):
    data = read(train=labelled_file(tmp_path / "a.jsonl", [f"Fan {n}" for n in range(300)]), train_size=50)
    assert (len(pooled(data.train)), len(pooled(data.development))) == (45, 5)


def test_a_second_sample_of_a_file_is_chosen_from_the_texts_that_are_left(tmp_path):
    (file := tmp_path / "raw.txt").write_text("\n".join(f"Review {n}" for n in range(100)))
    samples = [{"file": str(file), "sample": 10}, {"file": str(file), "sample": 5, "chosen_by": "small"}]
    offered = []
    data = read(
        lambda _, texts, count: offered.extend(texts) or texts[-count:], teacher="t", unlabelled=samples
    )
    chosen = data.to_label["raw.txt"]
    assert (len(set(chosen)), len(offered), chosen[10:]) == (15, 20, offered[-5:])
    assert not set(data.unseen["raw.txt"]) & {*data.unlabelled["raw.txt"], *data.checks["raw.txt"], *offered}


@pytest.mark.parametrize(
    ("settings", "sees"),
    [
        ({"encoder": "e"}, ["last_layer"]),
        ({"encoder": "e", "encoder_layers": [-2, -1]}, None),
        ({"encoder": "e", "attention_heads": 2}, None),
        ({}, None),
    ],
)
def test_a_new_encoder_is_a_plain_classifier_unless_its_fusion_is_set_up(settings, sees):
    recipe = Recipe.from_settings({"train": "a", **settings})
    assert default_settings(recipe, ["Nice."]).get("classifier_sees") == sees
