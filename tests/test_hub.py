"""Checkpoints as the Hugging Face tools meet them, and as `msa_fmf.load` does."""

import ast
import json
import os
import shutil
import subprocess
import sys
import tomllib
from importlib.metadata import packages_distributions, requires
from pathlib import Path

import pytest
import torch
from fake_hub import serving_hub
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name
from transformers import Trainer, TrainingArguments, pipeline

import msa_fmf
from msa_fmf.checkpoints import open_checkpoint

ROOT = Path(__file__).parents[1]
TRAVELLING = sorted(path.name for path in ROOT.glob("*_msa_fmf.py"))
TEXT = "The battery life is superb."
PROVIDERS = packages_distributions()


def run_python(*arguments, **options):
    command = [sys.executable, *map(str, arguments)]
    done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stderr
    return done


def terms(aspects):
    return [aspect["term"] for aspect in aspects]


@pytest.fixture
def copy(tiny_bilstm, tmp_path):
    return shutil.copytree(tiny_bilstm, tmp_path / "copy")


def change_config(folder, **values):
    path = folder / "config.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | values))


class TestWithoutOurPackage:
    """A new process for each backbone, since classes already registered win over a checkpoint's own."""

    @pytest.fixture(scope="class", params=["tiny_bilstm", "tiny_encoder"])
    @classmethod
    def seen(cls, request, tmp_path_factory):
        checkpoint, home = request.getfixturevalue(request.param), tmp_path_factory.mktemp("user")
        extract = msa_fmf.load(checkpoint)
        with serving_hub(home):
            extract.push_to_hub("me/tiny")
            run_python(ROOT / "tests/stock_user.py", checkpoint, "me/tiny", TEXT, cwd=home)
        return {"ours": extract, "home": home, **json.loads((home / "seen.json").read_text())}

    def test_auto_classes_run_the_checkpoints_code(self, seen):
        logits = seen["ours"].model(**seen["ours"].tokenizer(TEXT, return_tensors="pt")).logits
        assert seen["module"].startswith("transformers_modules.")
        assert seen["tags"] == logits[0].argmax(-1).tolist()

    def test_the_pipeline_gives_our_results(self, seen):
        assert terms(seen["from folder"]) == ["battery life"]
        assert seen["from folder"] == seen["from hub"] == seen["ours"](TEXT)

    def test_the_stock_pipeline_finds_the_same_span(self, seen):
        assert seen["stock spans"] == [[4, 16]]

    def test_the_stock_trainer_fine_tunes_it(self, seen):
        assert seen["accuracy before"] < seen["accuracy after"] == 1

    def test_the_fine_tuned_model_loads_again(self, seen):
        assert "loud" in terms(seen["tuned"])
        assert seen["tuned"] == seen["me/tuned"] == msa_fmf.load(seen["home"] / "tuned")("The wi-fi is loud.")

    @pytest.mark.parametrize("saved", ["tuned", "copy"])
    def test_what_it_saves_stands_alone(self, seen, saved):
        folder = seen["home"] / saved
        assert sorted(path.name for path in folder.glob("*.py")) == TRAVELLING
        assert "me/tiny" not in (folder / "config.json").read_text()


def test_a_saved_pipeline_holds_copies_of_its_code_and_no_pickle(tiny_checkpoint, tmp_path):
    msa_fmf.load(tiny_checkpoint).save_pretrained(tmp_path)
    data = ["README.md", "config.json", "model.safetensors", "tokenizer.json", "tokenizer_config.json"]
    assert sorted(path.name for path in tmp_path.iterdir()) == sorted(data + TRAVELLING)
    for name in TRAVELLING:
        assert not (tmp_path / name).is_symlink()
        assert (tmp_path / name).read_bytes() == (ROOT / name).read_bytes()
    assert not any(str(tiny_checkpoint) in (tmp_path / name).read_text() for name in data[:2] + data[3:])
    # The pipeline runs a folded form in lower precision, and must save the trainable one.
    saved, original = open_checkpoint(tmp_path)[0], open_checkpoint(tiny_checkpoint)[0]
    torch.testing.assert_close(saved.state_dict(), original.state_dict(), atol=0, rtol=0)


def test_a_checkpoint_can_be_saved_over_itself(copy):
    (copy / "README.md").write_text("Our card")
    extract = msa_fmf.load(copy)
    expected = extract(TEXT)
    extract.save_pretrained(copy)
    assert (msa_fmf.load(copy)(TEXT), msa_fmf.load(copy).card) == (expected, "Our card")


def test_a_pipeline_can_be_saved_after_its_folder_has_gone(copy, tmp_path):
    extract = msa_fmf.load(copy)
    copy.rename(tmp_path / "elsewhere")
    extract.save_pretrained(tmp_path / "saved")
    assert msa_fmf.load(tmp_path / "saved")(TEXT) == extract(TEXT)


def test_push_and_pull_keep_the_card(copy, hub):
    (copy / "README.md").write_text("Our card")
    extract = msa_fmf.load(copy)
    extract.push_to_hub("aspects", private=True)
    assert hub.private == {"me/aspects"}
    assert set(TRAVELLING) < hub.repos["me/aspects"].keys()
    pulled = msa_fmf.load("me/aspects", revision=hub.commit_of("me/aspects"))
    assert (pulled(TEXT), pulled.card) == (extract(TEXT), "Our card")


def test_an_absent_repository_is_named(hub):
    with pytest.raises(OSError, match="me/absent"):
        msa_fmf.load("me/absent")


def test_load_runs_no_code_that_a_checkpoint_holds_or_names(tiny_checkpoint, tmp_path, hub):
    folder = shutil.copytree(tiny_checkpoint, tmp_path / "copy")
    for name in TRAVELLING:
        (folder / name).write_text("raise SystemExit")
    change_config(folder, attn_implementation="me/kernel")
    extract = msa_fmf.load(folder)
    assert terms(extract(TEXT)) == ["battery life"]
    assert not extract.model.use_kernels


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda folder: change_config(folder, format_version=2), "format version 2.* up to 1. Upgrade"),
        (lambda folder: change_config(folder, model_type="bert"), "copy: not an MSA-FMF checkpoint"),
        (lambda folder: change_config(folder, lstm_size=32), "copy: its weights do not fit its config"),
        (lambda folder: change_config(folder, head="crf"), "copy: its weights do not fit .* crf"),
        (
            lambda folder: (folder / "model.safetensors").write_text("version 1"),
            "copy: its weights are damaged",
        ),
        (lambda folder: (folder / "model.safetensors").rename(folder / "pytorch_model.bin"), "safetensors"),
        (lambda folder: (folder / "tokenizer.json").write_text("{"), "copy: its tokenizer is damaged"),
        (lambda folder: (folder / "tokenizer_config.json").unlink(), "copy: .* with tokenizer_config.json"),
        (shutil.rmtree, "copy: not a checkpoint"),
    ],
)
def test_a_checkpoint_that_cannot_work_is_refused_with_the_cause(copy, damage, message):
    damage(copy)
    with pytest.raises((ValueError, OSError), match=message):
        msa_fmf.load(copy)


def test_the_base_encoders_tokenizer_is_refused(tiny_encoder, tiny_base_encoder, tmp_path):
    folder = shutil.copytree(tiny_encoder, tmp_path / "copy")
    for path in tiny_base_encoder.glob("tokenizer*"):
        shutil.copy(path, folder)
    with pytest.raises(ValueError, match="not the one that this model was trained with"):
        msa_fmf.load(folder)(TEXT)


def test_a_moved_folder_loads_in_silence_without_a_network_or_a_cache(tiny_encoder, tmp_path):
    """Nor does importing the package print, write or connect."""
    shutil.copytree(tiny_encoder, tmp_path / "first").rename(tmp_path / "moved")
    (home := tmp_path / "home").mkdir()
    script = f"""
import json, os, sys
sys.addaudithook(lambda event, _: event in ("socket.connect", "socket.getaddrinfo") and os._exit(3))
import msa_fmf
print(json.dumps(msa_fmf.load("../moved")({TEXT!r})))
"""
    inherited = {name: value for name, value in os.environ.items() if not name.startswith(("HF_", "XDG_"))}
    done = run_python("-c", script, cwd=home, env=inherited | {"HOME": str(home)})
    assert json.loads(done.stdout) == msa_fmf.load(tiny_encoder)(TEXT)
    assert (done.stderr, list(home.iterdir())) == ("", [])


def test_the_stock_pipeline_needs_a_stride_for_long_text_and_ours_does_not(tiny_encoder):
    ours, text = msa_fmf.load(tiny_encoder), "The fan is loud. " * 20
    ours.tokenizer.model_max_length = 32
    stock = pipeline(
        "token-classification", ours.model, tokenizer=ours.tokenizer, aggregation_strategy="simple"
    )
    assert (
        len(stock(text)) < len(stock(text, stride=10, aggregation_strategy="simple")) == len(ours(text)) == 20
    )


def train_one_step(checkpoint, folder, **settings):
    model, tokenizer = open_checkpoint(checkpoint, dropout=0.0)
    for module in model.modules():
        if isinstance(module, torch.nn.Dropout):
            module.p = 0
    input_ids = tokenizer.encode(TEXT)
    rows = [{"input_ids": input_ids, "labels": [1] * len(input_ids)}] * 4
    arguments = TrainingArguments(
        folder, max_steps=1, optim="sgd", learning_rate=0.1, max_grad_norm=0, save_strategy="no", **settings
    )
    Trainer(model, arguments, train_dataset=rows).train()
    return model.state_dict()


@pytest.mark.parametrize(
    "settings",
    [
        {"per_device_train_batch_size": 1, "gradient_accumulation_steps": 4},
        {"activation_checkpointing": True},
    ],
)
def test_the_trainers_ways_to_save_memory_take_the_same_step(tiny_encoder, tmp_path, settings):
    plain = train_one_step(tiny_encoder, tmp_path, use_cpu=True)
    torch.testing.assert_close(train_one_step(tiny_encoder, tmp_path, use_cpu=True, **settings), plain)


@pytest.mark.parametrize("name", TRAVELLING)
def test_a_travelling_file_needs_only_transformers_torch_and_pytorch_crf(name):
    needed = map(Requirement, requires("transformers"))
    installed = {"transformers", "torch", "pytorch-crf"} | {need.name for need in needed if not need.marker}
    for node in ast.walk(ast.parse((ROOT / name).read_text(encoding="utf-8"), feature_version=(3, 11))):
        if isinstance(node, ast.ImportFrom) and node.level:
            assert node.level == 1 and f"{node.module}.py" in TRAVELLING
        elif isinstance(node, ast.Import | ast.ImportFrom):
            package = getattr(node, "module", node.names[0].name).partition(".")[0]
            assert package in sys.stdlib_module_names or canonicalize_name(PROVIDERS[package][0]) in installed


def test_the_wheel_gets_a_copy_of_every_linked_file():
    wheel = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["hatch"]["build"]["targets"]["wheel"]
    assert wheel["force-include"] == {name: f"msa_fmf/{name}" for name in [*TRAVELLING, "dataset_scripts"]}
