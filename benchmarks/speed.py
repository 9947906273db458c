"""Times each interface beside roberta-base in the stock pipeline: `python -m benchmarks.speed FILE...`.

The files hold one review sentence on each line, and a million in all.
"""

import argparse
import random
from collections.abc import Callable
from functools import partial
from itertools import batched
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import torch
from transformers import AutoModelForTokenClassification, AutoTokenizer, pipeline

import msa_fmf
from msa_fmf.checkpoints import open_checkpoint
from msa_fmf.inference_msa_fmf import fastest_dtype
from msa_fmf.modeling_msa_fmf import MsaFmfModel
from msa_fmf.pipeline_msa_fmf import AspectExtractionPipeline
from msa_fmf.scoring import span_scores
from msa_fmf.training.recipe import Recipe
from msa_fmf.training.start import starting_point

from .measuring import run_python, save, seconds

ENCODER = "FacebookAI/roberta-base"
SLOW_TEXTS, SINGLE_TEXTS, FAST_TEXTS = 640, 100, 100_000
COMPARED_TEXTS, TRAINING_STEPS, TRAINING_BATCH = 20_000, 8, 16
AVX2_ONLY = {"ONEDNN_MAX_CPU_ISA": "AVX2", "MKL_ENABLE_INSTRUCTIONS": "AVX2", "ATEN_CPU_CAPABILITY": "avx2"}

REMOTE_CODE = """
import sys, time, pathlib
sys.modules["msa_fmf"] = None
from transformers import pipeline
extract = pipeline("aspect-extraction", model=sys.argv[1], trust_remote_code=True)
texts = pathlib.Path(sys.argv[2]).read_text(encoding="utf-8").split("\\n")
began = time.perf_counter()
extract(texts)
pathlib.Path(sys.argv[3]).write_text(str(len(texts) / (time.perf_counter() - began)))
"""


def rate(job: Callable[[list[str]], object], texts: list[str]) -> float:
    """Texts a second, after one text to warm up."""
    job(texts[:1])
    return len(texts) / seconds(partial(job, texts))


def one_at_a_time(extract: Any) -> Callable[[list[str]], object]:
    return lambda texts: [extract(text) for text in texts]


def stock_pipeline(dtype: torch.dtype) -> Any:
    model = AutoModelForTokenClassification.from_pretrained(
        ENCODER, id2label={0: "O", 1: "B-ASP", 2: "I-ASP"}, dtype=dtype
    )
    model.classifier.bias.data[0] = 100  # an untrained head would make it build a span for most words
    tokenizer = AutoTokenizer.from_pretrained(ENCODER)
    return pipeline("token-classification", model, tokenizer=tokenizer, aggregation_strategy="simple")


def time_baseline(texts: list[str]) -> dict[str, Any]:
    """At its best: the faster precision, then the fastest batch size, on texts sorted by length."""
    pipelines = {dtype: stock_pipeline(dtype) for dtype in (torch.float32, torch.bfloat16)}
    dtype = max(pipelines, key=lambda dtype: rate(partial(pipelines[dtype], batch_size=8), texts[:8]))
    stock = pipelines[dtype]
    by_length = sorted(texts[:SLOW_TEXTS], key=lambda text: len(stock.tokenizer.encode(text)))
    rates = {size: rate(partial(stock, batch_size=size), by_length) for size in (16, 32)}
    return {
        "dtype": str(dtype),
        "batch_size": max(rates, key=rates.__getitem__),
        "batched": round(max(rates.values()), 1),
        "one_at_a_time": round(rate(one_at_a_time(stock), texts[:SINGLE_TEXTS]), 1),
    }


def torch_pipeline() -> AspectExtractionPipeline:
    """The bundled model as remote code runs it."""
    return AspectExtractionPipeline(*open_checkpoint(msa_fmf.BUNDLED_CHECKPOINT))


def encoder_pipeline() -> AspectExtractionPipeline:
    settings = {"train": "none", "encoder": ENCODER, "encoder_layers": [-4, -3, -2, -1], "head": "crf"}
    return AspectExtractionPipeline(*starting_point(Recipe.from_settings(settings), [], {}, MsaFmfModel))


def time_processes(texts: list[str], folder: Path) -> tuple[dict[str, Any], dict[str, float]]:
    """Whole commands, start-up included, and the rates of the pipeline from remote code."""
    command = ["-m", "msa_fmf"]
    runs = {"help": run_python([*command, "--help"])}
    runs["first_result"] = run_python([*command, "extract", "--text", texts[0]])
    source = folder / "reviews.txt"
    for rows in (len(texts), FAST_TEXTS):
        source.write_text("\n".join(texts[:rows]), encoding="utf-8")
        runs[f"{rows}_rows"] = run_python([*command, "extract", source, "--output", folder / f"{rows}.jsonl"])
    msa_fmf.load().save_pretrained(folder / "model")
    rates = {}
    for name, variables in (("remote_code", {}), ("remote_code_on_avx2", AVX2_ONLY)):
        run_python(["-c", REMOTE_CODE, folder / "model", source, folder / "rate"], **variables)
        rates[name] = float((folder / "rate").read_text())
    return runs, rates


def changed_terms(texts: list[str]) -> dict[str, float]:
    """What the fast paths change: 1 - F1 against torch's fp32, and against the texts in other batches."""
    fast, remote, plain = msa_fmf.load(), torch_pipeline(), msa_fmf.load(dtype=torch.float32)
    found, found_remotely, exact = fast(texts), remote(texts), plain(texts)
    pairs = {
        "by_runtime": (found, exact),
        "by_precision": (found_remotely, exact),
        "by_batch": (found, fast(texts, batch_size=7)),
        "by_batch_in_torch": (found_remotely, remote(texts, batch_size=7)),
        "by_batch_in_fp32": (exact, plain(texts, batch_size=7)),
    }
    return {name: round(1 - span_scores(*pair)["f1"], 5) for name, pair in pairs.items()}


def training_rate(extract: Any, texts: list[str]) -> float:
    """Texts a second through forward, backward and AdamW, in the precision that training picks."""
    model = extract.model.train().requires_grad_()
    optimizer = torch.optim.AdamW(model.parameters(), fused=True)
    mixed = fastest_dtype(model.device) == torch.bfloat16

    def train(texts: list[str]) -> None:
        for batch in batched(texts, TRAINING_BATCH, strict=False):
            inputs = extract.tokenizer(list(batch), padding=True, return_tensors="pt")
            with torch.autocast("cpu", enabled=mixed):
                loss = model(**inputs, labels=torch.zeros_like(inputs["input_ids"])).loss
            loss.backward()
            optimizer.step()
            optimizer.zero_grad()

    return rate(train, texts[: TRAINING_STEPS * TRAINING_BATCH])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="+", type=Path)
    lines = {line for file in parser.parse_args().files for line in file.read_text("utf-8").splitlines()}
    texts = random.Random(0).sample(sorted(lines), min(len(lines), 1_000_000))

    with TemporaryDirectory() as folder:
        processes, remote_code = time_processes(texts, Path(folder))
    baseline, extract = time_baseline(texts), msa_fmf.load(progress=False)
    rates = {
        "list": rate(extract, texts[:FAST_TEXTS]),
        "command": len(texts) / processes[f"{len(texts)}_rows"]["seconds"],
        **remote_code,
        "encoder_with_crf": rate(encoder_pipeline(), texts[:SLOW_TEXTS]),
        "one_at_a_time": rate(one_at_a_time(msa_fmf.load()), texts[: 30 * SINGLE_TEXTS]),
        "one_at_a_time_in_torch": rate(one_at_a_time(torch_pipeline()), texts[: 10 * SINGLE_TEXTS]),
    }
    joined = " ".join(texts[-20_000:])
    figures = {
        "words_in_a_text": round(sum(len(text.split()) for text in texts) / len(texts), 1),
        "baseline": baseline,
        "texts_a_second": {name: round(value, 1) for name, value in rates.items()},
        "times_the_baseline": {
            name: round(value / baseline["one_at_a_time" if name.startswith("one_") else "batched"], 2)
            for name, value in rates.items()
        },
        "processes": processes,
        "share_of_terms_changed": changed_terms(texts[:COMPARED_TEXTS]),
        "training_texts_a_second": {
            "stock": round(training_rate(stock_pipeline(torch.float32), texts), 1),
            "encoder_with_crf": round(training_rate(encoder_pipeline(), texts), 1),
        },
        "seconds_for_one_text_of_characters": {
            size: round(seconds(partial(extract, joined[:size])), 3) for size in (10_000, 100_000, 1_000_000)
        },
    }
    save("speed", figures)


if __name__ == "__main__":
    main()
