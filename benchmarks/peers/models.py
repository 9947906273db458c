"""What is compared: each model's environment, its settings, and how those depart from its makers' advice."""

from dataclasses import dataclass, field
from typing import Any

from .environments import Environment


@dataclass(frozen=True)
class Model:
    title: str
    adapter: str
    packages: tuple[str, ...] = ()  # whose versions are recorded, beside torch and transformers
    environment: Environment | None = None
    settings: dict[str, Any] = field(default_factory=dict)
    batch_sizes: tuple[int, ...] = (32, 16, 64)  # the first is used to compare precisions
    gives_polarity: bool = False
    cut_short: bool = False
    notes: tuple[str, ...] = ()


_ADAPTERS = f"{__package__}.adapters"
_TRANSFORMERS = Environment("3.14", ("transformers[torch]==5.27.1", "torch==2.16.0", "seqeval"))
_FINE_TUNING = {
    "per_device_train_batch_size": 16,
    "warmup_steps": 0.1,
    "weight_decay": 0.01,
    "train_sampling_strategy": "group_by_length",
}

_STOCK = (
    "A B/I/O classifier, fine-tuned with the `Trainer` of transformers, and kept at its best epoch on the "
    "development sentences. It is timed in the stock pipeline, on sentences sorted by length.",
    "**Departure:** the token classification guide of transformers has two epochs at 2e-5, with the same "
    "batch size and weight decay. This has more epochs at a higher rate, with warm-up, and in "
    "batches of like length. They were set once, without a search.",
)

OURS = {
    "bundled": Model(
        "MSA-FMF, bundled",
        f"{_ADAPTERS}.ours",
        ("onnxruntime",),
        notes=("The `bilstm` backbone, distilled from a teacher that labelled review sentences for it.",),
    ),
    "encoder": Model(
        "MSA-FMF, encoder",
        f"{_ADAPTERS}.ours",
        notes=("The `encoder` backbone, as given by `--encoder`.",),
    ),
}

PEERS = {
    "roberta": Model(
        "roberta-base",
        f"{_ADAPTERS}.stock",
        environment=_TRANSFORMERS,
        settings={
            "encoder": "FacebookAI/roberta-base",
            "tokenizer": {"add_prefix_space": True},
            "training": {"learning_rate": 4e-5, "num_train_epochs": 3, **_FINE_TUNING},
        },
        notes=_STOCK,
    ),
    "minilm": Model(
        "MiniLM-L6",
        f"{_ADAPTERS}.stock",
        environment=_TRANSFORMERS,
        settings={
            "encoder": "sentence-transformers/all-MiniLM-L6-v2",
            "training": {"learning_rate": 1e-4, "num_train_epochs": 8, **_FINE_TUNING},
        },
        notes=_STOCK,
    ),
    "setfit": Model(
        "SetFit ABSA",
        f"{_ADAPTERS}.setfit",
        ("setfit", "sentence-transformers", "spacy"),
        Environment("3.14", ("setfit[absa]==1.2.0", "torch==2.16.0"), spacy_model=True),
        {
            "encoder": "sentence-transformers/all-MiniLM-L6-v2",
            "training": {"batch_size": 16, "max_steps": 400},
        },
        batch_sizes=(32, 128),
        cut_short=True,
        notes=(
            "The encoder and spaCy's small model are those of the first example in its ABSA guide.",
            "**Departure:** the guide trains on a few labels, for five epochs over their pairs, in batches "
            "of 128, with early stopping. All our labels make millions of pairs, so it gets a fixed number "
            "of steps at the library's default batch size. That is 6,400 pairs, half as many as the "
            "guide's best checkpoint had seen, so it is under-trained. Its classifier is fitted on all "
            "labels.",
            "It can find only whole runs of nouns, which limits its recall. Its data format has no place "
            "for a sentence without aspects, so it learns from none.",
            "Its second model, for polarity, is neither trained nor counted in its speed, size and memory.",
        ),
    ),
    "spanmarker": Model(
        "SpanMarker",
        f"{_ADAPTERS}.span_marker",
        ("span-marker",),
        Environment("3.14", ("span-marker==1.8.1", "transformers==4.57.6", "torch==2.16.0")),
        {
            "encoder": "sentence-transformers/all-MiniLM-L6-v2",
            "model": {"model_max_length": 96, "marker_max_length": 128, "entity_max_length": 4},
            "training": {
                "learning_rate": 1e-4,
                "per_device_train_batch_size": 8,
                "num_train_epochs": 2,
                "weight_decay": 0.01,
                "warmup_ratio": 0.1,
                "group_by_length": True,
                "length_column_name": "num_spans",
            },
        },
        batch_sizes=(4, 16),
        cut_short=True,
        notes=(
            "The warm-up and weight decay are those of its README's example.",
            "**Departure:** that example's encoder is bert-base-cased, which would take hours on a CPU. This "
            "one has an eighth of the work in its layers. That makes it several times faster to run, and "
            "probably less accurate.",
            "**Departure:** that example trains for three epochs at 5e-5, in batches of 32. Here it has two, "
            "so it is under-trained. They are in batches of 8 and of like length, at the rate of MiniLM-L6 "
            "above. These were set once, without a search.",
            "**Departure:** it reads 96 tokens of text, not 256, which also makes it faster to run.",
            "**Departure:** terms have at most four words, not eight. About 1% of training terms are longer.",
        ),
    ),
    "pyabsa": Model(
        "PyABSA",
        f"{_ADAPTERS}.pyabsa",
        ("pyabsa",),
        Environment("3.10", ("pyabsa==2.4.3", "safetensors", "torch==2.13.0"), spacy_model=True),
        {
            "encoder": "google-bert/bert-base-uncased",
            "model": "FAST_LCF_ATEPC",
            "training": {"num_epoch": 1, "max_seq_len": 56, "log_step": -1, "cache_dataset": False},
        },
        batch_sizes=(32, 8),
        gives_polarity=True,
        cut_short=True,
        notes=(
            "It has its English configuration, with the faster model that its training example uses.",
            "**Departure:** that configuration's encoder, deberta-v3-base, could not be downloaded where "
            "this was measured. Its stand-in is older, and probably less accurate.",
            "**Departure:** that configuration trains for ten epochs, on 80 tokens. Here it has one, at the "
            "same constant rate, so it is badly under-trained. It trains on 56 tokens, which cuts the end "
            "off about 4% of examples, and predicts on 80. It keeps its best checkpoint for terms on the "
            "development sentences.",
            "It learns from one copy of a sentence for each aspect, and so from no sentence without aspects.",
            "It is timed with polarity, which takes a further pass for each term, because "
            "`pred_sentiment=False` misaligns its results.",
            "On loading, it also reads the original encoder, which is not counted in its size.",
            "Its online checks for updates are switched off. One of them stops a fresh install on import.",
        ),
    ),
}

MODELS = OURS | PEERS
