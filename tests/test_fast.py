"""The stored graph gives what the modeling file gives, and is used only where it fits."""

import json
import os
import pickle
import shutil
import subprocess
import sys
from itertools import count
from pathlib import Path

import numpy as np
import pytest
import tiny
import torch

import msa_fmf
from msa_fmf.batches_msa_fmf import _CHUNK_TEXTS
from msa_fmf.cli import main
from msa_fmf.fast import graph, standalone
from msa_fmf.fast.runner import GraphRunner
from msa_fmf.inference_msa_fmf import TorchRunner
from msa_fmf.pipeline_msa_fmf import AspectExtractionPipeline

REVIEWS = (Path(__file__).parents[1] / "examples/reviews.txt").read_text(encoding="utf-8").splitlines()
TEXTS = [*REVIEWS, "", "?", "fan", "A qzxj [PAD] Crème brûlée ½ 電池 👍", "the zesty bouillabaisse and " * 90]


@pytest.fixture(scope="module")
def bundled():
    return msa_fmf.load(device="cpu")


@pytest.fixture(scope="module")
def same_shape(tmp_path_factory):
    """A checkpoint of the bundled one's shape, with another vocabulary and random weights."""
    tokenizer, folder = tiny.bilstm_tokenizer(), tmp_path_factory.mktemp("same-shape")
    model = tiny.new_model(tokenizer, **json.loads(graph.SHAPE.read_text())["settings"])
    for weight in model.parameters():
        torch.nn.init.normal_(weight, std=0.1)
    AspectExtractionPipeline(model, tokenizer).save_pretrained(folder)
    return folder


@pytest.fixture(params=["bundled", "same_shape"])
def checkpoint(request, same_shape):
    return same_shape if request.param == "same_shape" else msa_fmf.BUNDLED_CHECKPOINT


@pytest.mark.parametrize("batch_size", [None, 1, 100])
def test_the_graph_gives_the_modeling_files_logits(checkpoint, batch_size):
    advice = "run python -m msa_fmf.fast.tracing"
    extract = msa_fmf.load(checkpoint, device="cpu")
    assert isinstance(extract.runner, GraphRunner), advice
    words = extract.preprocess(TEXTS)
    expected = TorchRunner(extract.model, extract.tokenizer, torch.float32)(words)
    assert np.allclose(extract.runner(words, batch_size), expected, atol=1e-4), advice


def test_tracing_gives_a_graph_that_works(same_shape, tmp_path, monkeypatch):
    from msa_fmf.fast import tracing

    stored = graph.SHAPE.read_text()
    for module in (graph, tracing):
        monkeypatch.setattr(module, "GRAPH", tmp_path / "graph.onnx")
        monkeypatch.setattr(module, "SHAPE", tmp_path / "graph.json")
    tracing.main()
    assert graph.SHAPE.read_text() == stored
    test_the_graph_gives_the_modeling_files_logits(same_shape, None)


def test_torch_runs_another_shape_or_a_named_precision(tiny_checkpoint, same_shape):
    cast = msa_fmf.load(same_shape)
    cast.model.bfloat16()
    for extract in (msa_fmf.load(tiny_checkpoint), msa_fmf.load(same_shape, dtype="float32"), cast):
        assert isinstance(extract.runner, TorchRunner)


def test_it_follows_its_model_through_training_and_to_another_process():
    extract = msa_fmf.load(device="cpu")
    assert pickle.loads(pickle.dumps(extract))(REVIEWS[0]) == extract(REVIEWS[0]) != []
    extract.model.fusion.classifier.bias.data[0] = 100
    assert extract(REVIEWS[0]) == []


@pytest.mark.parametrize("cores", [1, 3])
def test_results_keep_their_order_across_chunks_and_cores(bundled, monkeypatch, cores):
    def spans(aspects):
        return [(aspect["start"], aspect["end"], aspect["polarity"]) for aspect in aspects]

    monkeypatch.setattr("msa_fmf.batches_msa_fmf._CHUNK_TEXTS", 6)
    monkeypatch.setattr("msa_fmf.fast.runner.usable_cores", lambda _: cores)
    texts = ["", "", "", *TEXTS]
    assert list(map(spans, bundled(texts, batch_size=2))) == [spans(bundled(text)) for text in texts]


def test_working_ahead_reads_no_further_than_one_whole_chunk(bundled):
    numbers = count()
    results = bundled("" for _ in numbers)
    assert next(results) == []
    assert next(numbers) == _CHUNK_TEXTS


def test_the_standalone_extractor_gives_what_the_pipeline_gives(checkpoint):
    extract = standalone.open_standalone(checkpoint, "cpu", 0.2, None)
    expected = msa_fmf.load(checkpoint, device="cpu")(TEXTS, min_score=0.2)
    assert list(extract(iter(TEXTS))) == expected
    assert any(expected)


def test_a_gpu_or_another_shape_is_left_to_the_pipeline(same_shape, tiny_checkpoint, monkeypatch):
    monkeypatch.setattr(standalone, "_has_cuda_driver", lambda: True)
    for folder, device in ((same_shape, None), (same_shape, "cuda"), (tiny_checkpoint, "cpu")):
        assert standalone.open_standalone(folder, device, 0, None) is None


@pytest.mark.parametrize(
    ("file", "change", "message"),
    [
        ("config.json", {"format_version": 99}, "Upgrade"),
        ("config.json", {"model_type": "bert"}, "not an MSA-FMF checkpoint"),
        ("config.json", {"window": 1}, "at least 32"),
        ("config.json", {"polarity_temperature": -1.0}, "must be positive"),
        ("config.json", {"vocab_size": 5000}, "do not fit"),
        ("config.json", {"ngram_buckets": 7}, "do not fit"),
        ("model.safetensors", "cut short", "weights are damaged"),
        ("tokenizer.json", "cut short", "tokenizer is damaged"),
        ("tokenizer_config.json", "absent", "not a checkpoint"),
    ],
)
def test_the_command_says_what_is_wrong_with_a_checkpoint(
    same_shape, tmp_path, capsys, file, change, message
):
    path = shutil.copytree(same_shape, tmp_path / "copy") / file
    if change == "absent":
        path.unlink()
    elif change == "cut short":
        path.write_bytes(path.read_bytes()[:100])
    else:
        path.write_text(json.dumps(json.loads(path.read_text()) | change))
    assert main(["extract", "--text", "fan", "--model", str(path.parent), "--device", "cpu"]) == 1
    assert message in capsys.readouterr().err


def test_the_command_imports_no_torch_and_turns_telemetry_off(tmp_path):
    script = """if True:
        import os, sys
        from msa_fmf.cli import main
        def check(event, arguments):
            if event == "import" and arguments[0].startswith("onnxruntime"):
                assert os.environ["ORT_DISABLE_TELEMETRY"] == "1"
        sys.addaudithook(check)  # stops the import before it could report anything
        assert main(["extract", "--text", "The fan is loud.", "--device", "cpu"]) == 0
        assert "torch" not in sys.modules
    """
    unset = ("ORT_DISABLE_TELEMETRY", "XDG_CACHE_HOME")
    variables = {name: value for name, value in os.environ.items() if name not in unset}
    done = subprocess.run(
        [sys.executable, "-c", script],
        env=variables | {"HOME": str(tmp_path)},
        capture_output=True,
        text=True,
    )
    assert (done.returncode, done.stderr, list(tmp_path.iterdir())) == (0, "", [])
    assert json.loads(done.stdout)["aspects"][0]["term"] == "fan"
