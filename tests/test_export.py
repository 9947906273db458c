import re

import pytest
import tiny
from tokenizers import Tokenizer

import msa_fmf
from msa_fmf.cli import main
from msa_fmf.configuration_msa_fmf import POLARITIES
from msa_fmf.fast.runtime import onnxruntime
from msa_fmf.training.tokenizers import encoder_tokenizer

SENTENCES = [
    "The battery life is superb.",
    "We got a lovely pasta here, a zesty fan and dreadful coffee, " * 5,
    "",
    "[PAD] <s> waiter",
]


def export(checkpoint, output):
    return main(["export", "--model", str(checkpoint), "--output", str(output)])


def onnx_aspects(folder, sentences):
    """Uses neither torch nor transformers."""
    tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
    tokenizer.encode_special_tokens = True
    tokenizer.enable_padding()
    encodings = tokenizer.encode_batch(sentences)
    inputs = {
        "input_ids": [e.ids for e in encodings],
        "attention_mask": [e.attention_mask for e in encodings],
    }
    logits, *polarity_logits = onnxruntime.InferenceSession(folder / "model.onnx").run(None, inputs)
    for row, (sentence, encoding) in enumerate(zip(sentences, encodings, strict=True)):
        aspects = []
        for term in re.finditer("[BI]I*", "".join("OBI"[tag] for tag in logits[row].argmax(-1))):
            start, end = encoding.offsets[term.start()][0], encoding.offsets[term.end() - 1][1]
            if any(map(str.isalnum, sentence[start:end])):
                polarity = [POLARITIES[found[row, term.start()].argmax()] for found in polarity_logits]
                aspects.append((start, end, *polarity))
        yield aspects


@pytest.mark.parametrize(
    ("family", "head", "polarity"),
    [
        (None, "softmax", True),
        (None, "crf", False),
        (None, "constrained", True),
        ("roberta", "crf", True),
        ("bert", "softmax", False),
        ("xlm-roberta", "softmax", False),
    ],
)
def test_onnx_runtime_gives_the_pipelines_spans(base_encoders, tmp_path, family, head, polarity):
    base = base_encoders.get(family)
    tokenizer = encoder_tokenizer(str(base)) if base else tiny.bilstm_tokenizer()
    model = tiny.new_model(tokenizer, base, head=head, polarity=polarity, window=400)
    checkpoint = tiny.save_trained(model, tokenizer, tmp_path / "checkpoint")
    assert export(checkpoint, tmp_path / "onnx") == 0
    extract = msa_fmf.load(checkpoint, dtype="float32")
    for sentences in (SENTENCES, ["fan"], SENTENCES[:1] * 70):
        found = list(onnx_aspects(tmp_path / "onnx", sentences))
        expected = [
            [(aspect["start"], aspect["end"]) for aspect in aspects] for aspects in extract(sentences)
        ]
        assert [[aspect[:2] for aspect in aspects] for aspects in found] == expected
    assert found[0] == [(4, 16, "positive") if polarity else (4, 16)]


def test_an_empty_folder_is_filled_in_silence(tiny_bilstm, tmp_path, capfd):
    capfd.readouterr()
    assert export(tiny_bilstm, tmp_path) == 0
    files = ["README.md", "config.json", "model.onnx", "tokenizer.json", "tokenizer_config.json"]
    assert sorted(path.name for path in tmp_path.iterdir()) == files
    assert capfd.readouterr() == ("", "")


def test_a_folder_with_files_is_left_alone(tiny_bilstm, tmp_path, capsys):
    (tmp_path / "README.md").write_text("Mine")
    assert export(tiny_bilstm, tmp_path) == 1
    assert "exists already" in capsys.readouterr().err
    assert [path.read_text() for path in tmp_path.iterdir()] == ["Mine"]


def test_a_graph_that_disagrees_with_the_model_is_not_written(tiny_bilstm, tmp_path, monkeypatch, capsys):
    other = tiny.new_model(tiny.bilstm_tokenizer())
    monkeypatch.setattr("msa_fmf.export.inference_form", lambda *_: other)
    assert export(tiny_bilstm, tmp_path / "onnx") == 1
    assert "does not give the model's own logits" in capsys.readouterr().err
    assert list(tmp_path.iterdir()) == []
