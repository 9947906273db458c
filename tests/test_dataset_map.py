import signal
from pathlib import Path

import pytest
import torch
from datasets import Dataset

import msa_fmf


@pytest.fixture
def threads_that_a_fork_loses():
    """A child that waits for its parent's threads would hang, so each child has a minute to live."""
    before = torch.get_num_threads()
    torch.set_num_threads(2)
    torch.ones(1 << 20).sum()
    yield
    torch.set_num_threads(before)


@pytest.mark.parametrize("dtype", ["auto", "float32"], ids=["onnxruntime", "torch"])
def test_map_with_two_processes_gives_the_rows_of_one(threads_that_a_fork_loses, dtype):
    extract = msa_fmf.load(dtype=dtype)
    texts = (Path(__file__).parents[1] / "examples/reviews.txt").read_text().splitlines()
    reviews = Dataset.from_dict({"review": texts})
    expected = extract(reviews)

    def add_aspects(batch):
        signal.alarm(60)
        return {"aspects": extract(batch["review"])}

    assert any(expected)
    assert list(reviews.map(add_aspects, batched=True, num_proc=2)["aspects"]) == expected
