"""Runs the extractor under Ray Data, on one machine or many. Needs the `ray` extra."""

import os
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from unittest.mock import patch

import pyarrow as pa
import pyarrow.dataset
import ray
import ray.data
from ray._private.utils import get_num_cpus

from . import load
from .extraction import Extractor, FilePath
from .tables.layouts import new_column
from .tables.parquet import ASPECTS_TYPE
from .tables.table import SAMPLE_ROWS
from .texts_msa_fmf import find_text_column

_NO_USAGE_STATISTICS = {"RAY_USAGE_STATS_ENABLED": "0", "RAY_DATA_USAGE_DISABLED": "1"}
_ONE_MACHINE = {
    "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",  # keeps Ray on loopback, on Linux too
    "RAY_DATA_PARQUET_FOOTER_NUM_ACTORS": "1",  # each is a process to start
}
_ROWS_PER_FILE = 100_000


def extract_parquet(
    source: FilePath,
    output: FilePath,
    model: FilePath | Callable[[], Extractor] | None = None,
    *,
    text_column: str | None = None,
    workers: int | None = None,
    rows_per_batch: int = 8192,
    **options: Any,
) -> None:
    """Writes the rows of a Parquet file or folder, with their aspects, to the new folder `output`.

    It uses the cluster that `ray.init` or `RAY_ADDRESS` names, and otherwise starts one on this machine.

    Args:
        model: A checkpoint that every machine can reach, or a function that makes an extractor.
        workers: Copies of the model. By default, one for nearly each CPU, or each GPU with `device="cuda"`.
        options: For `msa_fmf.load`, such as `min_score` and `device`.
    """
    make_extractor = partial(model, **options) if callable(model) else partial(load, model, **options)
    uses_gpu = options.get("device") == "cuda"
    sample = pyarrow.dataset.dataset(os.fspath(source), partitioning="hive").head(SAMPLE_ROWS).to_pydict()
    if not any(sample.values()):
        raise ValueError(f"{source}: it holds no rows")
    columns = find_text_column(sample, text_column), new_column("aspects", sample)
    with ExitStack() as stack:
        folder = stack.enter_context(_whole_folder(output))
        stack.enter_context(patch.dict(os.environ, _NO_USAGE_STATISTICS))
        if not ray.is_initialized():
            stack.enter_context(ray.init() if os.environ.get("RAY_ADDRESS") else local_cluster(workers))
        rows = ray.data.read_parquet(os.fspath(source))
        rows.context.execution_options.preserve_order = True
        # Without this, one worker would get the whole of a large file.
        rows = rows.repartition(target_num_rows_per_block=rows_per_batch)
        rows.map_batches(
            _Worker,
            fn_constructor_args=(make_extractor, *columns),
            compute=ray.data.ActorPoolStrategy(size=workers or _usable_workers(uses_gpu)),
            batch_format="pyarrow",
            batch_size=rows_per_batch,
            num_cpus=1,
            num_gpus=int(uses_gpu),
        ).write_parquet(folder, min_rows_per_file=_ROWS_PER_FILE, mode=ray.data.SaveMode.ERROR)


def _usable_workers(uses_gpu: bool) -> int:
    """Some CPUs stay free, or reading and writing would wait for ever."""
    resources = ray.cluster_resources()
    workers = int(resources.get("CPU", 0) * 15 / 16)
    if uses_gpu:
        workers = min(workers, int(resources.get("GPU", 0)))
    if not workers:
        raise ValueError(f"a cluster needs two CPUs, and for cuda a GPU. This one has {resources}")
    return workers


class _Worker:
    """Loads the model once. When a worker dies, Ray starts another and runs its unfinished batches again."""

    def __init__(
        self, make_extractor: Callable[[], Extractor], text_column: str, aspects_column: str
    ) -> None:
        self._extract = make_extractor()
        self._text_column, self._aspects_column = text_column, aspects_column

    def __call__(self, batch: pa.Table) -> pa.Table:
        aspects = list(self._extract(iter(batch[self._text_column].to_pylist())))
        return batch.append_column(self._aspects_column, pa.array(aspects, ASPECTS_TYPE))


@contextmanager
def local_cluster(workers: int | None = None) -> Iterator[None]:
    """A Ray cluster on loopback that contacts no other host, by default for one worker on each core."""
    with (
        patch.dict(os.environ, _NO_USAGE_STATISTICS | _ONE_MACHINE),
        patch("ray._private.ray_constants.ENABLE_RAY_CLUSTER", False),  # read from there at import
        # Even without a dashboard or statistics, this server would query the clouds' metadata addresses.
        patch("ray._private.node.Node.start_api_server"),
        ray.init(address="local", include_dashboard=False, num_cpus=int(workers or get_num_cpus()) + 1),
    ):
        yield


@contextmanager
def _whole_folder(output: FilePath) -> Iterator[str]:
    """Where to write so that a folder appears whole or not at all. An object store has no such move."""
    if "://" in os.fspath(output):
        yield os.fspath(output)
        return
    target = Path(output).absolute()
    if target.exists():
        raise FileExistsError(f"{output} exists, and results go to a new folder")
    with TemporaryDirectory(dir=target.parent, prefix=".msa-fmf-partial-") as folder:
        yield os.fspath(partial_folder := Path(folder, target.name))
        partial_folder.rename(target)
