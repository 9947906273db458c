"""Runs batches on the stored graph, on every core."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from typing import Any

import numpy as np

from ..batches_msa_fmf import Map, Runner, usable_cores
from ..words_msa_fmf import Words
from .graph import Network

_BATCH_WORDS = 512  # as many as stay in a core's cache


class GraphRunner(Runner):
    chunks_at_once = 2

    def __init__(
        self, config: Any, tokenizer: Any, weights: Mapping[str, np.ndarray], threads: Callable[[], int]
    ) -> None:
        """`threads` says how many it may use, which can change between calls."""
        super().__init__(config, tokenizer, weights["piece_roles"], _BATCH_WORDS)
        self._network, self._threads = Network(weights), threads

    def _word_logits(self, input_ids: np.ndarray, attention_mask: np.ndarray) -> np.ndarray:
        return self._network(input_ids, attention_mask)

    def over(self, chunks: Iterable[Words], batch_size: int | None) -> Iterator[tuple[Words, np.ndarray]]:
        """Keeps a chunk ahead, so that the cores work while Python reads texts and writes results."""
        started: deque[tuple[Words, list[np.ndarray], Iterable[np.ndarray]]] = deque()

        def finish() -> tuple[Words, np.ndarray]:
            return started[0][0], self._join(*started.popleft())

        with ExitStack() as stack:
            map_: Map = map
            for words in chunks:
                batches = self._batches(words, batch_size)
                if map_ is map:
                    map_ = stack.enter_context(self._streams(len(batches)))
                started.append((words, batches, self._start(words, batches, map_)))
                if len(started) > 1:
                    yield finish()
            if started:
                yield finish()

    @contextmanager
    def _streams(self, batches: int) -> Iterator[Map]:
        if batches < 2 or (cores := usable_cores(self._threads())) == 1:
            yield map
            return
        pool = ThreadPoolExecutor(cores)
        try:
            yield pool.map
        finally:
            pool.shutdown(cancel_futures=True)
