import pickle
from concurrent.futures import ThreadPoolExecutor
from itertools import count, islice

import numpy as np
import pandas as pd
import pytest
import tiny
import torch
from datasets import Dataset

import msa_fmf
from msa_fmf.batches_msa_fmf import usable_cores
from msa_fmf.pipeline_msa_fmf import AspectExtractionPipeline
from msa_fmf.texts_msa_fmf import MAX_TEXT_LENGTH

TEXTS = ["The fan is loud.", "", "We got a superb battery life here!"]
TERMS = [["fan"], [], ["battery life"]]


@pytest.fixture
def extract(tiny_bilstm):
    return msa_fmf.load(tiny_bilstm)


def terms(results):
    return [[aspect["term"] for aspect in aspects] for aspects in results]


@pytest.mark.parametrize("dtype", ["auto", "float32", torch.bfloat16])
def test_it_gives_what_the_model_learned(tiny_checkpoint, dtype):
    results = msa_fmf.load(tiny_checkpoint, dtype=dtype)([row["text"] for row in tiny.ROWS])
    keys = ("start", "end", "polarity")
    assert [[{key: aspect[key] for key in keys} for aspect in aspects] for aspects in results] == [
        row["aspects"] for row in tiny.ROWS
    ]
    kinds = {"term": str, "start": int, "end": int, "score": float, "polarity": str, "polarity_score": float}
    assert {key: type(value) for key, value in results[0][0].items()} == kinds


@pytest.mark.parametrize(
    "inputs",
    [
        tuple(TEXTS),
        np.array(TEXTS),
        [TEXTS[0], None, TEXTS[2]],
        pd.Series([TEXTS[0], None, TEXTS[2]], index=[7, 3, 5]),
        pd.DataFrame({"stars": [1, 2, 3], "Review": TEXTS}),
        Dataset.from_dict({"text": TEXTS}),
        Dataset.from_dict({"text": TEXTS})["text"],
        Dataset.from_dict({"text": TEXTS}).to_iterable_dataset(),
    ],
    ids=lambda inputs: type(inputs).__name__,
)
def test_kinds_of_input(extract, inputs):
    assert terms(extract(inputs)) == TERMS


def test_nothing_in_gives_nothing_out(extract):
    assert (extract(""), extract([]), extract([""]), extract("fan", spans=[])) == ([], [], [[]], [])


def test_an_endless_iterator_is_read_lazily(extract):
    assert terms(islice(extract(TEXTS[n % 3] for n in count()), 3)) == TERMS


def test_spans_stay_with_their_texts_across_chunks(extract, monkeypatch):
    monkeypatch.setattr("msa_fmf.batches_msa_fmf._CHUNK_TEXTS", 2)
    results = extract(TEXTS, spans=[[(4, 7)], [], [{"start": 16, "end": 28}]])
    assert terms(results) == terms(extract(TEXTS, batch_size=1)) == TERMS
    assert [results[0][0]["polarity"], results[2][0]["polarity"]] == ["negative", "positive"]


def test_min_score_is_a_default_or_an_argument(tiny_bilstm):
    extract = msa_fmf.load(tiny_bilstm, min_score=1)
    extract.model.config.score_calibration = [0.0, np.log(3)]
    assert extract(TEXTS[0]) == extract(TEXTS[0], min_score=None) == extract(TEXTS[0], min_score=0.76) == []
    assert [aspect["score"] for aspect in extract(TEXTS[0], min_score=0.75)] == [0.75]


@pytest.mark.parametrize(
    ("inputs", "options", "message"),
    [
        (["fan", 7], {}, "input 1: expected a text, and got the int 7"),
        (b"fan", {}, "got bytes"),
        (["x" * (MAX_TEXT_LENGTH + 1)], {}, "input 0: .* limit"),
        ("fan", {"min_score": 50}, "from 0 to 1, and is 50"),
        ("fan", {"batch_size": 0}, "at least 1"),
        ("fan", {"truncation": True}, r"unknown options \['truncation'\]"),
        ("fan", {"spans": [(0, 4)]}, "span 0:4 is blank or outside"),
        ("a  b", {"spans": [(1, 3)]}, "span 1:3 is blank or outside"),
        (["a", "b"], {"spans": [[]]}, "2 texts and 1 lists"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_call_is_refused_with_the_cause(extract, inputs, options, message):
    with pytest.raises((ValueError, TypeError), match=message):
        extract(inputs, **options)


@pytest.mark.parametrize("options", [{"device": "gpu"}, {"device": "cuda:99"}, {"dtype": "fp16"}])
def test_a_bad_device_or_precision_is_refused(tiny_bilstm, options):
    with pytest.raises(ValueError, match=next(iter(options.values()))):
        msa_fmf.load(tiny_bilstm, **options)


def test_a_model_without_polarity_leaves_its_keys_out():
    tokenizer = tiny.bilstm_tokenizer()
    model = tiny.new_model(tokenizer, polarity=False)
    model.fusion.classifier.bias.data[1] = 9
    extract = AspectExtractionPipeline(model, tokenizer)
    assert list(extract("fan")[0]) == ["term", "start", "end", "score"]
    with pytest.raises(ValueError, match="no polarity head"):
        extract("fan", spans=[(0, 3)])


def test_it_follows_its_model_through_training(extract):
    assert terms(extract(TEXTS)) == TERMS
    extract.model.train().fusion.classifier.bias.data[0] = 100
    assert extract(TEXTS) == [[], [], []]
    assert extract.model.training and extract.model.dtype == torch.float32


def test_it_can_be_sent_to_another_process_and_shared_by_threads(extract):
    expected = extract(TEXTS)
    sent = pickle.loads(pickle.dumps(extract))
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(sent, [TEXTS] * 16)) == [expected] * 16


@pytest.mark.parametrize(
    ("files", "cores"),
    [
        ({}, 8),
        ({"cpu.max": "max 100000"}, 8),
        ({"cpu.max": "150000 100000"}, 2),
        ({"cpu/cpu.cfs_quota_us": "-1", "cpu/cpu.cfs_period_us": "100000"}, 8),
        ({"cpu/cpu.cfs_quota_us": "300000", "cpu/cpu.cfs_period_us": "100000"}, 3),
    ],
)
def test_a_containers_quota_limits_the_cores(tmp_path, files, cores):
    (tmp_path / "cpu").mkdir()
    for name, content in files.items():
        (tmp_path / name).write_text(content + "\n")
    assert usable_cores(8, tmp_path) == cores
