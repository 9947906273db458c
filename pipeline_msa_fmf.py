"""The `aspect-extraction` pipeline: texts in, aspect terms out."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence, Sized
from contextlib import suppress
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import torch
from huggingface_hub import HfApi
from transformers import Pipeline
from transformers.utils import cached_file

from .batches_msa_fmf import Runner, chunks
from .inference_msa_fmf import TorchRunner
from .spans_msa_fmf import Aspect, add_polarity, find_aspects, words_touched
from .texts_msa_fmf import as_text, find_text_column
from .words_msa_fmf import Words

# What a checkpoint learned from. Models that are built on it inherit its terms of use from here.
RECORD = "training.json"

_DTYPES = {"auto": None, "float32": torch.float32, "bfloat16": torch.bfloat16, "float16": torch.float16}

_PLAIN_CARD = """---
library_name: transformers
pipeline_tag: token-classification
tags: [msa-fmf, aspect-extraction]
---
An MSA-FMF aspect extractor: `pipeline("aspect-extraction", model=..., trust_remote_code=True)`.
"""


class AspectExtractionPipeline(Pipeline):
    """Finds the aspect terms in whole reviews.

    >>> extract("The battery life is superb.")
    [{'term': 'battery life', 'start': 4, 'end': 16, 'score': ..., 'polarity': 'positive', ...}]

    The three stages below each take a chunk of many texts, where a stock pipeline's take one.
    """

    model: Any
    _load_tokenizer: Any = True
    _load_processor = _load_image_processor = _load_feature_extractor = False  # type: ignore[assignment]

    def __init__(self, model: Any, tokenizer: Any, dtype: Any = "auto", **kwargs: Any) -> None:
        """`dtype` is the precision to compute in. By default it is the fastest that the machine has."""
        if dtype not in (*_DTYPES, *_DTYPES.values()):
            raise ValueError(f"dtype must be one of {list(_DTYPES)}, and is {dtype!r}")
        if isinstance(device := kwargs.get("device"), str | torch.device):
            _check_device(device)
        super().__init__(model=model, tokenizer=tokenizer, **{"task": "aspect-extraction", **kwargs})
        self._dtype = _DTYPES.get(dtype, dtype)
        self._runner: tuple[Any, Runner] | None = None

    def __call__(  # type: ignore[override]
        self, inputs: Any, *, spans: Any = None, text_column: str | None = None, **options: Any
    ) -> Any:
        """Gives a list of aspects for a text, and a list of those for several. An iterator is read lazily.

        Args:
            inputs: A text, texts, or a `Dataset` or DataFrame. A missing text has no aspects.
            spans: `(start, end)` pairs or aspects, for each text. They get a polarity, and none are sought.
            text_column: The column to read, where a table leaves doubt.
            min_score: Leaves out the terms that score less.
            batch_size: Sentences in a batch. By default it suits their length and the device.
            progress: Whether to show a progress bar. By default, a long call shows one on a terminal.
        """
        _, forward, finish = self._sanitize_parameters(**options)
        forward, finish = {**self._forward_params, **forward}, {**self._postprocess_params, **finish}
        progress = forward.pop("progress", None)
        forward.setdefault("batch_size", self._batch_size)
        if spans is not None and not self.model.config.polarity:
            raise ValueError(
                "this checkpoint has no polarity head, so it has nothing to say about given spans"
            )
        if isinstance(inputs, str):
            output = self._forward(self.preprocess([as_text(inputs, "input")]), **forward)
            return (
                self.postprocess(output, **finish)
                if spans is None
                else self._judge_spans(output, iter([spans]))
            )[0]
        texts = _texts_of(inputs, text_column)
        results = self._stream(texts, spans, progress, forward, finish)
        return list(results) if isinstance(texts, Sized) else results

    def _sanitize_parameters(self, **options: Any) -> tuple[dict[str, Any], dict[str, Any], dict[str, Any]]:
        if unknown := options.keys() - {"min_score", "batch_size", "progress"}:
            raise TypeError(
                f"unknown options {sorted(unknown)}; the known ones are min_score, batch_size, progress"
            )
        options = {name: value for name, value in options.items() if value is not None}
        if not 0 <= options.get("min_score", 0) <= 1:
            raise ValueError(f"min_score must be from 0 to 1, and is {options['min_score']}")
        if options.get("batch_size", 1) < 1:
            raise ValueError(f"batch_size must be at least 1, and is {options['batch_size']}")
        finish = {"min_score": options.pop("min_score")} if "min_score" in options else {}
        return {}, options, finish

    def _stream(
        self,
        texts: Iterable[Any],
        spans: Any,
        progress: bool | None,
        forward: dict[str, Any],
        finish: dict[str, Any],
    ) -> Iterator[list[Aspect]]:
        if spans is not None:
            texts, spans = list(texts), list(spans)
            if len(texts) != len(spans):
                raise ValueError(f"there are {len(texts)} texts and {len(spans)} lists of spans")
            spans = iter(spans)
        runner = self.runner
        words = map(self.preprocess, chunks(texts, progress, runner.chunks_at_once))
        for output in runner.over(words, **forward):
            yield from (
                self.postprocess(output, **finish) if spans is None else self._judge_spans(output, spans)
            )

    @property
    def runner(self) -> Runner:
        """The fast form of the model, made again whenever the model has been trained or moved."""
        classifier = self.model.fusion.classifier
        state = (
            id(self.model),
            classifier.weight.device,
            classifier.weight.sum().item(),
            classifier.bias.tolist(),
        )
        if self._runner is None or self._runner[0] != state:
            self._runner = state, self._new_runner()
        return self._runner[1]

    def _new_runner(self) -> Runner:
        return TorchRunner(self.model, self.tokenizer, self._dtype)

    def __getstate__(self) -> dict[str, Any]:
        return {**self.__dict__, "_runner": None}

    def preprocess(self, texts: Sequence[str]) -> Words:  # type: ignore[override]
        return self.runner.splitter.split(texts)

    def _forward(self, words: Words, batch_size: int | None = None) -> tuple[Words, np.ndarray]:  # type: ignore[override]
        return words, self.runner(words, batch_size)

    def postprocess(self, output: tuple[Words, np.ndarray], min_score: float = 0) -> list[list[Aspect]]:  # type: ignore[override]
        return find_aspects(*output, self.model.config, min_score)

    def _judge_spans(self, output: tuple[Words, np.ndarray], spans: Iterator[Any]) -> list[list[Aspect]]:
        """Takes one list of spans for each text."""
        words, logits = output
        results: list[list[Aspect]] = [[] for _ in words.texts]
        touched = []
        for index, text in enumerate(words.texts):
            for span in next(spans):
                start, stop = map(int, (span["start"], span["end"]) if isinstance(span, Mapping) else span)
                touched.append(words_touched(words, index, start, stop))
                if not 0 <= start < stop <= len(text) or touched[-1][0] >= touched[-1][1]:
                    raise ValueError(f"the span {start}:{stop} is blank or outside its text, {text!r:.60}")
                results[index].append({"term": text[start:stop], "start": start, "end": stop})
        first, end = np.array(touched, dtype=int).reshape(-1, 2).T
        aspects = [aspect for aspects in results for aspect in aspects]
        add_polarity(aspects, logits, first, end, self.model.config.polarity_temperature)
        return results

    @property
    def card(self) -> str:
        """The model card of the checkpoint that the model came from, or else a plain one."""
        return companion_text(self.model.name_or_path, "README.md", self.model.revision) or _PLAIN_CARD

    def save_pretrained(self, save_directory: str | os.PathLike[str], **kwargs: Any) -> None:
        """Writes the trainable model, its tokenizer, its code, and its checkpoint's card and record."""
        Path(save_directory).mkdir(parents=True, exist_ok=True)  # given a file, the stock method only logs
        super().save_pretrained(save_directory, **kwargs)
        Path(save_directory, "README.md").write_text(self.card, encoding="utf-8")
        if record := companion_text(self.model.name_or_path, RECORD, self.model.revision):
            Path(save_directory, RECORD).write_text(record, encoding="utf-8")

    def push_to_hub(  # type: ignore[override]
        self, repo_id: str, *, private: bool | None = None, token: str | bool | None = None, **commit: Any
    ) -> Any:
        """Uploads what `save_pretrained` writes. The stock method would upload an empty card."""
        api = HfApi(token=token)
        with TemporaryDirectory() as folder:
            self.save_pretrained(folder)
            repo_id = api.create_repo(repo_id, private=private, exist_ok=True).repo_id
            return api.upload_folder(repo_id=repo_id, folder_path=folder, **commit)


def companion_text(checkpoint: str, name: str, revision: str | None = None) -> str | None:
    """The file `name` of a folder or Hub repository, if it has one."""
    with suppress(OSError):
        if checkpoint and (path := cached_file(checkpoint, name, revision=revision)):
            return Path(path).read_text(encoding="utf-8")
    return None


def _check_device(device: str | torch.device) -> None:
    try:
        torch.empty(0, device=device)
    except (RuntimeError, AssertionError, ImportError) as error:  # which one depends on torch's build
        raise ValueError(f"the device '{device}' cannot be used: {error}") from error


def _texts_of(inputs: Any, text_column: str | None) -> Iterable[Any]:
    if isinstance(inputs, bytes | Mapping) or not (
        isinstance(inputs, Iterable) or hasattr(inputs, "__getitem__")
    ):
        raise TypeError(f"expected a text, several texts or a table, and got {type(inputs).__name__}")
    columns = getattr(inputs, "column_names", getattr(inputs, "columns", None))
    if columns is None or getattr(inputs, "ndim", 2) == 1:
        return inputs
    sample = {name: list(islice(inputs[name], 200)) for name in columns}
    return inputs[find_text_column(sample, text_column)]
