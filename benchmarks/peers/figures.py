"""One model's figures: its scores, speed, size and memory, and what it learned from."""

import json
from collections.abc import Callable, Iterable
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from msa_fmf.checkpoints import read_config
from msa_fmf.dataset_scripts import Row
from msa_fmf.scoring import span_scores
from msa_fmf.training.cache import cached, digest
from msa_fmf.training.data import Data, pooled
from msa_fmf.training.record import corpus_of, read_record

from .adapters import ours, tags
from .environments import spacy_model_of
from .models import Model
from .running import RECORD, has_bf16, run_job, trained


def measure_peer(model: Model, data: Data, texts: list[str]) -> dict[str, Any]:
    folder, test = trained(model, data), pooled(data.test)
    weights, code = folder / "model", _code_of(model)

    def kept(name: str, key: object, work: Callable[[], Any]) -> Any:
        """Slow peers take minutes over these steps. A change to the adapter must not find old answers."""
        file = f"peers/trained/{folder.name}/{name}-{digest(key, code)}.json"
        return json.loads(cached(file, lambda path: path.write_text(json.dumps(work()))).read_bytes())

    offered = {
        "dtypes": ["float32", "bfloat16"] if has_bf16() else ["float32"],
        "batch_sizes": model.batch_sizes,
    }
    best = kept("options", offered, lambda: run_job(model, "tune", folder=weights, texts=texts, **offered)[0])
    spans = kept("spans", [best["dtype"], test], lambda: predict(model, weights, best, test))
    parts = filter(None, [weights, spacy_model_of(model.environment)])
    return {
        **scores(spans, test),
        **_costs(model, weights, best, texts),
        "runtime": "torch",
        **best,
        "megabytes": _megabytes(file for part in parts for file in part.rglob("*")),
        "gives_polarity": model.gives_polarity,
        "unlabelled_texts": 0,
        "labelled": [corpus.title if (corpus := corpus_of(name)) else name for name in data.train],
        "settings": model.settings,
        "training": json.loads((folder / RECORD).read_bytes()),
    }


def measure_ours(model: Model, folder: Path, data: Data, texts: list[str]) -> dict[str, Any]:
    defaults, test, record = {"dtype": None, "batch_size": None}, pooled(data.test), read_record(folder)
    return {
        **scores(predict(model, folder, defaults, test), test),
        **_costs(model, folder, defaults, texts),
        **ours.runtime_of(folder),
        "megabytes": _megabytes(folder.iterdir()),
        "gives_polarity": read_config(str(folder))["polarity"],
        "unlabelled_texts": sum(record["unlabelled"].values()),
        "labelled": [corpus["name"] for corpus in record["labelled"]],
        "description": record["description"],
        "fingerprint": record.get("fingerprint"),
    }


def predict(model: Model, folder: Path, options: dict[str, Any], rows: list[Row]) -> list[list[list[int]]]:
    result, _ = run_job(model, "predict", folder=folder, texts=[row["text"] for row in rows], **options)
    return result["spans"]


def scores(spans: list[list[list[int]]], rows: list[Row]) -> dict[str, float]:
    found = [[{"start": start, "end": end} for start, end in each] for each in spans]
    shares = span_scores(found, [row["aspects"] for row in rows])
    return {name: round(100 * share, 1) for name, share in shares.items()}


def _costs(model: Model, folder: Path, options: dict[str, Any], texts: list[str]) -> dict[str, Any]:
    packages = [*model.packages, "transformers", "torch"]
    timing, peak = run_job(model, "measure", folder=folder, texts=texts, packages=packages, **options)
    return {"peak_megabytes": peak, **timing}


def _megabytes(paths: Iterable[Path]) -> int:
    return round(sum(path.stat().st_size for path in paths if path.is_file()) / 1e6)


def _code_of(model: Model) -> list[str]:
    """The adapter is read and not imported, since its library is not in our environment."""
    adapter = find_spec(model.adapter)
    return [Path(file).read_text("utf-8") for file in (adapter and adapter.origin, tags.__file__) if file]
