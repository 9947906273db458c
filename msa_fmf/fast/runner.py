"""Runs batches on the stored graph, on every core."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import Any

import numpy as np

from ..batches_msa_fmf import Map, Runner, usable_cores
from ..words_msa_fmf import Words
from .graph import Network

_BATCH_WORDS = 768  # as many as stay in a core's cache


class GraphRunner(Runner):
    def __init__(
        self, config: Any, tokenizer: Any, weights: Mapping[str, np.ndarray], threads: Callable[[], int]
    ) -> None:
        """`threads` says how many it may use, which can change between calls."""
        super().__init__(config, tokenizer, weights["piece_roles"], _BATCH_WORDS)
        self._network, self._threads = Network(weights), threads

    def _word_logits(self, input_ids: np.ndarray, attention_mask: np.ndarray) -> np.ndarray:
        return self._network(input_ids, attention_mask)

    @contextmanager
    def _streams(self, batches: int) -> Iterator[Map]:
        if batches < 2:
            yield map
            return
        pool = ThreadPoolExecutor(usable_cores(self._threads()))
        try:
            yield pool.map
        finally:
            pool.shutdown(cancel_futures=True)
