"""Finds a model's fastest options, and times it. Like the worker, it runs on the peers' Pythons."""

from collections.abc import Callable, Mapping, Sequence
from time import perf_counter, process_time
from typing import Any

from .adapters import Extract

WARM_UP_TEXTS, FEWEST_TRIAL_TEXTS, FEWEST_TIMED_TEXTS = 8, 64, 200
TIMED_SECONDS = 8


def fastest(by_dtype: Mapping[str, Extract], sizes: Sequence[int], texts: list[str]) -> dict[str, Any]:
    """The faster precision, and then the fastest batch size."""
    # As long as the timing itself: among few texts, large batches hold more padding.
    count = max(_texts_for(extract, texts, sizes[0]) for extract in by_dtype.values())
    trial = texts[: max(count, FEWEST_TRIAL_TEXTS)]

    def cost(dtype: str, size: int) -> float:
        # The choice is kept, so other work on the machine must not sway it.
        return _seconds(by_dtype[dtype], trial, size, process_time)

    costs = {(dtype, sizes[0]): cost(dtype, sizes[0]) for dtype in by_dtype}
    dtype, _ = min(costs, key=costs.__getitem__)
    costs |= {(dtype, size): cost(dtype, size) for size in sizes[1:]}
    return dict(zip(("dtype", "batch_size"), min(costs, key=costs.__getitem__), strict=True))


def speed(extract: Extract, batch_size: int, texts: list[str]) -> dict[str, Any]:
    """Warms up on the second half of the texts and is timed on the first, which no cache has seen."""
    half = len(texts) // 2
    count = _texts_for(extract, texts[half:], batch_size)
    timed = texts[: min(max(count, FEWEST_TIMED_TEXTS), half)]
    used = process_time()
    took = _seconds(extract, timed, batch_size, perf_counter)
    return {
        "texts_a_second": round(len(timed) / took, 1),
        "timed_texts": len(timed),
        "cores_used": round((process_time() - used) / took, 1),
    }


def _seconds(extract: Extract, texts: list[str], batch_size: int, clock: Callable[[], float]) -> float:
    began = clock()
    extract(texts, batch_size)
    return clock() - began


def _texts_for(extract: Extract, texts: list[str], batch_size: int) -> int:
    """Warms a model up, and estimates how many texts it reads in `TIMED_SECONDS`."""
    count = WARM_UP_TEXTS
    extract(texts[:count], batch_size)
    while (took := _seconds(extract, texts[:count], batch_size, perf_counter)) < 1 and count < len(texts):
        count *= 4
    return round(TIMED_SECONDS * min(count, len(texts)) / took)
