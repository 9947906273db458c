"""What a run learned from and how it scored: the `training.json` that its card is generated from."""

import json
import time
from dataclasses import asdict
from pathlib import Path
from typing import Any

from ..dataset_scripts import CORPORA, Corpus
from ..evaluation import evaluate_pipeline
from ..pipeline_msa_fmf import RECORD, AspectExtractionPipeline, companion_text
from ..scoring import span_scores
from ..tables import whole_file
from .card import render_card
from .data import Data, pooled
from .recipe import Recipe
from .teacher import Teacher


def corpus_of(source: str) -> Corpus | None:
    return CORPORA.get(source.partition(":")[0].lower())


def read_record(folder: str | Path) -> dict[str, Any]:
    """Empty unless `folder` holds a finished run."""
    path = Path(folder, RECORD)
    return json.loads(path.read_bytes()) if path.is_file() else {}


def write_record(folder: Path, record: dict[str, Any]) -> None:
    """Writes the card, and then the record, which marks the run as finished."""
    (folder / "README.md").write_text(render_card(record), encoding="utf-8")
    with whole_file(folder / RECORD) as temporary:
        temporary.write_text(json.dumps(record, indent=2, default=str) + "\n", encoding="utf-8")


def describe_run(
    recipe: Recipe, data: Data, extract: AspectExtractionPipeline, folder: Path, teacher: Teacher | None
) -> dict[str, Any]:
    """Files are named without their folders, since a card gets published."""
    config = extract.model.config
    earlier = {role: name for role in ("encoder", "checkpoint", "teacher") if (name := getattr(recipe, role))}
    records = {role: {} if role == "encoder" else _published_record(name) for role, name in earlier.items()}
    labelled = {
        source["name"]: source for record in records.values() for source in record.get("labelled", [])
    }
    labelled |= {
        (source := _labelled_source(name, len(rows)))["name"]: source for name, rows in data.train.items()
    }
    inherited = [credit for record in records.values() for credit in record.get("credits", [])]
    record = {
        "name": recipe.name or folder.resolve().name,
        "description": recipe.description,
        "limits": recipe.limits,
        "credits": list(dict.fromkeys([*recipe.credits, *inherited])),
        "language": config.language,
        "backbone": config.backbone,
        "built_on": {role: records[role].get("name") or _public_name(name) for role, name in earlier.items()},
        "labelled": list(labelled.values()),
        "unlabelled": {name: len(texts) for name, texts in data.unlabelled.items()},
        "model_labelled": {name: len(texts) for name, texts in data.to_label.items()},
        "counts": dict(+data.counts),
        "settings": _settings(recipe),
        "megabytes": round(sum(file.stat().st_size for file in folder.iterdir() if file.is_file()) / 1e6, 1),
        "scores": _scores(extract, data),
    }
    if teacher:
        record["comparison"] = _compare(extract, teacher, data)
    return record


def _published_record(checkpoint: str) -> dict[str, Any]:
    return json.loads(companion_text(checkpoint, RECORD) or "{}")


def _public_name(checkpoint: str) -> str:
    return Path(checkpoint).resolve().name if Path(checkpoint).exists() else checkpoint


def _labelled_source(name: str, rows: int) -> dict[str, Any]:
    if corpus := corpus_of(name):
        return {"name": corpus.title, "rows": rows, "credit": corpus.credit, "terms": corpus.terms}
    return {
        "name": Path(name).name,
        "rows": rows,
        "credit": "supplied by whoever trained it",
        "terms": "theirs",
    }


def _settings(recipe: Recipe) -> dict[str, Any]:
    own = {key: value for key, value in asdict(recipe).items() if isinstance(value, int | float)}
    if recipe.encoder or recipe.checkpoint:
        del own["vocabulary_size"], own["lowercase"]
    if not recipe.masked_lm_epochs:
        del own["masked_lm_epochs"], own["masked_lm_batch_size"]
    given = {key: value for key, value in recipe.training.items() if not key.endswith("_dir")}
    return {**recipe.model, **own, **given}


def _scores(extract: AspectExtractionPipeline, data: Data) -> list[dict[str, Any]]:
    return [
        {
            "data": corpus.title if (corpus := corpus_of(name)) else Path(name).name,
            "split": (corpus and name.partition(":")[2]) or split,
            "texts": len(rows),
            **evaluate_pipeline(extract, rows),
        }
        for split, sources in (("development", data.development), ("test", data.test))
        for name, rows in sources.items()
        if rows
    ]


def _compare(student: AspectExtractionPipeline, teacher: Teacher, data: Data) -> dict[str, Any]:
    unseen = pooled(data.unseen)
    taught = {row["text"]: row["aspects"] for row in teacher.label(unseen)}
    return {
        "texts_a_second": {
            "student": _speed(student, unseen),
            "teacher": _speed(teacher.extract, unseen[::10]),
        },
        "teacher_megabytes": round(teacher.extract.model.get_memory_footprint() / 1e6, 1),
        "teacher_scores": _scores(teacher.extract, data),
        "agreement": {
            name: span_scores(student(texts), [taught[text] for text in texts])["f1"]
            for name, texts in data.unseen.items()
        },
    }


def _speed(extract: AspectExtractionPipeline, texts: list[str]) -> int:
    extract(texts[0])
    began = time.perf_counter()
    extract(texts, progress=False)
    return round(len(texts) / (time.perf_counter() - began))
