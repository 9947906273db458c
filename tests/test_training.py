"""Whole runs, on tiny models and made-up sentences."""

import json
import random
import signal
import socket
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest
import tiny
import torch
from huggingface_hub import ModelCard
from safetensors.torch import load_file

import msa_fmf
from msa_fmf.cli import main
from msa_fmf.training.calibration import calibrate
from msa_fmf.training.noise import add_noise
from msa_fmf.training.run import train
from msa_fmf.training.teacher import Teacher
from msa_fmf.words_msa_fmf import split_words

TRAIN_PY = str(Path(__file__).parents[1] / "train.py")
SMALL = {"domain_vector_size": 16, "lstm_size": 16, "attention_size": 8, "ngram_buckets": 200}
QUICK = {
    "num_train_epochs": 12,
    "learning_rate": 0.02,
    "dropout": 0.0,
    "bf16": False,
    "freeze_vectors": False,
}


def write_rows(path, rows):
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return str(path)


def flags(settings):
    return [str(part) for key, value in settings.items() for part in (f"--{key}", value)]


def weights(folder):
    return torch.cat(
        [weight.float().flatten() for weight in load_file(folder / "model.safetensors").values()]
    )


def found(folder, text="The battery life is loud."):
    return [(aspect["term"], aspect.get("polarity")) for aspect in msa_fmf.load(folder)(text)]


@pytest.fixture(scope="module", autouse=True)
def cache(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("MSA_FMF_CACHE", str(folder := tmp_path_factory.mktemp("cache")))
        yield folder


@pytest.fixture(scope="module")
def labelled(tmp_path_factory):
    return write_rows(
        tmp_path_factory.mktemp("data") / "mine.jsonl", [*tiny.ROWS, {"text": "", "aspects": []}]
    )


@pytest.fixture(scope="module")
def settings(labelled):
    return {"train": labelled, **SMALL, **QUICK, "per_device_train_batch_size": 8}


@pytest.fixture(scope="module")
def trained(settings, tmp_path_factory):
    train({**settings, "output_dir": (folder := tmp_path_factory.mktemp("trained"))})
    return folder


def test_a_run_leaves_a_working_checkpoint_and_no_pickles(trained):
    assert found(trained) == [("battery life", "negative")]
    assert {path.suffix for path in trained.iterdir()} == {".py", ".json", ".md", ".safetensors"}
    assert (trained / "model.safetensors").stat().st_mode == (trained / "config.json").stat().st_mode


def test_the_card_gives_data_settings_and_scores_but_no_folder(trained, labelled):
    card = ModelCard.load(trained / "README.md")
    assert {result.metric_type: result.metric_value for result in card.data.eval_results}["f1"] == 1
    assert all(
        fact in card.text
        for fact in ("| mine.jsonl | 43 |", "Empty rows skipped: 1", "lstm_size: 16", "Chen")
    )
    assert not any(
        str(Path(labelled).parent.parent).encode() in path.read_bytes() for path in trained.iterdir()
    )


def test_the_seed_decides_the_weights(trained, settings, tmp_path):
    for seed in (42, 1):
        train({**settings, "seed": seed, "output_dir": tmp_path / str(seed)})
    assert torch.equal(weights(trained), weights(tmp_path / "42"))
    assert not torch.equal(weights(trained), weights(tmp_path / "1"))


def test_a_finished_run_is_neither_repeated_nor_overwritten(trained, settings):
    written = (trained / "model.safetensors").stat().st_mtime_ns
    train({**settings, "output_dir": trained})
    with pytest.raises(FileExistsError, match="Choose another --output_dir"):
        train({**settings, "seed": 1, "output_dir": trained})
    assert (trained / "model.safetensors").stat().st_mtime_ns == written


def test_a_run_from_weights_that_have_changed_is_not_taken_for_done(trained, labelled, tmp_path):
    msa_fmf.load(trained).save_pretrained(start := tmp_path / "start")
    settings = {"checkpoint": start, "train": labelled, "max_steps": 1, "output_dir": tmp_path / "tuned"}
    train(settings)
    msa_fmf.load(tmp_path / "tuned").save_pretrained(start)
    with pytest.raises(FileExistsError):
        train(settings)


@pytest.mark.parametrize("name", ["out", "out/notes.txt", "out/progress/notes.txt"])
def test_a_users_own_files_are_left_alone(name, settings, tmp_path):
    (own := tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
    own.write_text("mine")
    with pytest.raises(FileExistsError, match="Choose another --output_dir"):
        train({**settings, "output_dir": tmp_path / "out"})
    assert own.read_text() == "mine"


def test_the_card_gives_a_recipes_command_only_where_that_repeats_the_run(settings, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("recipes").mkdir()
    Path("recipes/mine.yaml").write_text(json.dumps({**settings, "num_train_epochs": 1}))
    for folder, changes in (("same", []), ("changed", ["--seed", "1"])):
        assert main(["train", "recipes/mine.yaml", "--output_dir", folder, *changes]) == 0
        assert ("train.py recipes/mine.yaml" in Path(folder, "README.md").read_text()) == (not changes)


def test_polarity_is_neither_made_up_nor_dropped_in_silence(settings, tmp_path):
    rows = [{**row, "aspects": [{**row["aspects"][0], "polarity": None}]} for row in tiny.ROWS]
    plain = {**settings, "train": write_rows(tmp_path / "plain.jsonl", rows), "num_train_epochs": 1}
    with pytest.raises(ValueError, match="have a polarity to learn"):
        train({**plain, "polarity": True, "output_dir": tmp_path / "plain"})
    train({**plain, "output_dir": tmp_path / "plain"})
    tuned = {"checkpoint": tmp_path / "plain", "train": settings["train"], "max_steps": 1}
    counts = train({**tuned, "output_dir": tmp_path / "tuned"})["counts"]
    assert counts["polarity labels left unused, as the model has no polarity head"] == 43


def test_the_best_checkpoint_on_development_text_is_kept(settings, tmp_path, monkeypatch):
    scores = iter([0.2, 0.9, 0.3])
    monkeypatch.setattr("msa_fmf.training.trainer.span_scores", lambda *_: {"f1": next(scores, 0.9)})
    steady = {**settings, "polarity": False, "lr_scheduler_type": "constant"}
    for epochs in (3, 2):
        train({**steady, "num_train_epochs": epochs, "output_dir": tmp_path / str(epochs)})
    assert torch.equal(weights(tmp_path / "3"), weights(tmp_path / "2"))


def test_a_killed_run_resumes_to_the_weights_of_an_unbroken_one(settings, tmp_path, capsys):
    settings = {**settings, "dropout": 0.1, "noise": 0.1, "num_train_epochs": 20}
    command = [*flags(settings), "--output_dir", str(tmp_path / "killed")]
    with subprocess.Popen([sys.executable, TRAIN_PY, *command], stderr=subprocess.DEVNULL) as process:
        while not any(tmp_path.glob("killed/progress/*/checkpoint-??/trainer_state.json")):
            assert process.poll() is None
            time.sleep(0.01)
        process.send_signal(signal.SIGKILL)
    [progress] = tmp_path.glob("killed/progress/*")
    (progress / "checkpoint-999").mkdir()
    (progress / "checkpoint-999/trainer_state.json").write_text('{"half": ')
    assert main(["train", *command]) == 0
    assert "'epoch': '1'" not in capsys.readouterr().out
    train({**settings, "output_dir": tmp_path / "whole"})
    assert "'epoch': '1'" in capsys.readouterr().out
    assert torch.allclose(weights(tmp_path / "killed"), weights(tmp_path / "whole"), atol=1e-4)


def test_two_processes_score_as_one_does(trained, settings, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as server:
        port = server.getsockname()[1]
    launch = f"-m accelerate.commands.launch --multi_gpu --num_processes 2 --main_process_port {port}".split()
    halved = {**settings, "per_device_train_batch_size": 4, "use_cpu": True, "output_dir": tmp_path / "two"}
    done = subprocess.run([sys.executable, *launch, TRAIN_PY, *flags(halved)], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    one, two = (json.loads((folder / "training.json").read_text()) for folder in (trained, tmp_path / "two"))
    assert (one["processes"], two["processes"]) == (1, 2)
    assert two["scores"][0]["f1"] == one["scores"][0]["f1"] == 1


@pytest.mark.parametrize("family", tiny.FAMILIES)
def test_an_encoder_of_each_family_learns(family, base_encoders, labelled, tmp_path):
    settings = {
        "train": labelled,
        "encoder": base_encoders[family],
        "head": "crf",
        **QUICK,
        "learning_rate": 0.01,
    }
    assert main(["train", *flags({**settings, "num_train_epochs": 20, "output_dir": tmp_path})]) == 0
    assert [term for term, _ in found(tmp_path)] == ["battery life"]
    assert str(base_encoders[family]) not in (tmp_path / "config.json").read_text()


def test_terms_are_learned_inside_unspaced_chinese(tmp_path):
    def row(opening, term, ending):
        return {
            "text": opening + term + ending,
            "aspects": [{"start": len(opening), "end": len(opening + term)}],
        }

    openings, terms = ("", "我觉得", "这家的", "说实话，"), ("电池", "屏幕", "服务员", "牛肉面")
    rows = [row(a, b, c) for a in openings for b in terms for c in ("很好。", "太差了！", "还不错")]
    train({"train": write_rows(tmp_path / "zh.jsonl", rows), **SMALL, **QUICK, "output_dir": tmp_path / "zh"})
    aspects = msa_fmf.load(tmp_path / "zh")("我觉得屏幕很好。这家的服务员太差了！")
    assert [(aspect["term"], aspect["start"], aspect["end"]) for aspect in aspects] == [
        ("屏幕", 3, 5),
        ("服务员", 11, 14),
    ]
    assert "polarity" not in aspects[0]


def test_fine_tuning_learns_corrections_and_pushes_them(trained, tmp_path, hub):
    rows = [{**row, "aspects": [{**row["aspects"][0], "polarity": "neutral"}]} for row in tiny.ROWS]
    msa_fmf.load(trained).push_to_hub("me/start")
    settings = {"checkpoint": "me/start", "train": write_rows(tmp_path / "corrected.jsonl", rows), **QUICK}
    assert main(["train", *flags(settings), "--output_dir", str(tmp_path / "tuned"), "--push_to_hub"]) == 0
    assert found("me/tuned") == [("battery life", "neutral")]
    assert b"| mine.jsonl |" in hub.repos["me/tuned"]["README.md"]
    assert not [path for path in hub.repos["me/tuned"] if path.endswith((".bin", ".pt", ".pth"))]


def test_a_setting_that_a_checkpoint_cannot_take_is_refused(trained, labelled, tmp_path):
    with pytest.raises(ValueError, match="lstm_size=64 disagrees with the checkpoint's 16"):
        train({"checkpoint": str(trained), "train": labelled, "lstm_size": 64, "output_dir": tmp_path})


@pytest.fixture
def distilling(tiny_encoder, tmp_path):
    openings = ("", "Well, ", "Sadly, ", "Wow! ")
    (tmp_path / "raw.txt").write_text(
        "\n".join(opening + row["text"] for opening in openings for row in tiny.ROWS)
    )
    settings = {"teacher": tiny_encoder, "unlabelled": tmp_path / "raw.txt", **SMALL, **QUICK}
    settings |= {"num_train_epochs": 40, "noise": 0}
    return [
        "distill",
        *flags({**settings, "per_device_train_batch_size": 16, "output_dir": tmp_path / "student"}),
    ]


@pytest.mark.parametrize("with_gold", [False, True])
def test_a_student_learns_terms_and_polarity_from_its_teacher(with_gold, distilling, labelled, tmp_path):
    assert main([*distilling, *(["--train", labelled] if with_gold else [])]) == 0
    assert found(tmp_path / "student") == [("battery life", "negative")]
    card = (tmp_path / "student/README.md").read_text()
    assert all(fact in card for fact in ("model-labelled", "| Size, MB |", "texts a second", "| `raw.txt` |"))


def test_interrupted_labelling_goes_on_where_it_stopped(distilling, tmp_path, monkeypatch):
    monkeypatch.setenv("MSA_FMF_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr("msa_fmf.training.teacher._SHARD_TEXTS", 20)
    write, shards = Teacher._write_shard, []

    def interrupted_once(self, texts, path):
        write(self, texts, path)
        shards.append(texts)
        if len(shards) == 4:
            raise KeyboardInterrupt

    monkeypatch.setattr(Teacher, "_write_shard", interrupted_once)
    assert (main(distilling), main(distilling)) == (130, 0)
    assert [index for index, shard in enumerate(shards) if shards.count(shard) > 1] == [3, 4]


def test_the_least_sure_texts_are_unlike_those_that_were_learned(trained):
    texts = ["The fan is loud.", "pasta screen life life battery", "We got a lovely pasta here!"]
    assert Teacher(str(trained)).least_sure(texts, 1) == [texts[1]]


def test_calibration_brings_scores_to_how_often_they_are_right(tiny_bilstm):
    extract = msa_fmf.load(tiny_bilstm)
    wrong_polarity = [{**row, "aspects": [{**row["aspects"][0], "polarity": "neutral"}]} for row in tiny.ROWS]
    unlabelled = [{**row, "aspects": []} for row in tiny.ROWS]
    calibrate(extract, [*tiny.ROWS * 2, *wrong_polarity, *unlabelled] * 5)
    aspects = [aspect for aspects in extract([row["text"] for row in tiny.ROWS]) for aspect in aspects]
    assert np.mean([aspect["score"] for aspect in aspects]) == pytest.approx(3 / 4, abs=0.03)
    assert np.mean([aspect["polarity_score"] for aspect in aspects]) == pytest.approx(2 / 3, abs=0.1)


@pytest.mark.parametrize("seed", range(30))
def test_noise_keeps_each_word_with_its_target(seed):
    sentences = [split_words(text) for text in ("It isn't Bo's crème brûlée.", "!", "The waiter sulked")]
    clean = [word for sentence in sentences for word in sentence]
    rows = np.split(np.arange(len(clean)), np.cumsum(list(map(len, sentences)))[:-1])
    for words, row in zip(*add_noise(sentences, rows, 0.5, random.Random(seed)), strict=True):
        assert split_words(" ".join(words)) == words != []
        assert all(len(set(clean[index]) - set(word)) <= 1 for word, index in zip(words, row, strict=True))
        assert all(
            clean[index] == "." for word, index in zip(words, row, strict=True) if word in (",", "but")
        )
