"""Ray Data gives the rows that one process gives."""

import os
import signal
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import msa_fmf
from msa_fmf.extraction import extract_file

ray = pytest.importorskip("ray")
distributed = pytest.importorskip("msa_fmf.distributed")

REVIEWS = (Path(__file__).parents[1] / "examples/reviews.txt").read_text().splitlines()
ROWS = 1200


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("HOME", str(tmp_path_factory.mktemp("home")))  # where Ray keeps its settings
        with distributed.local_cluster(workers=2):
            yield


@pytest.fixture
def source(tmp_path):
    reviews = [None if row % 100 == 7 else f"{row}. {REVIEWS[row % len(REVIEWS)]}" for row in range(ROWS)]
    table = pa.table({"id": [f"{row:05}" for row in range(ROWS)], "Review": reviews, "aspects": range(ROWS)})
    pq.write_table(table, tmp_path / "reviews.parquet")
    return tmp_path / "reviews.parquet"


def test_the_cluster_is_on_loopback_and_has_no_server_that_looks_outward(cluster):
    assert [node["NodeManagerAddress"] for node in ray.nodes()] == ["127.0.0.1"]
    started = ray._private.worker.global_worker.node.all_processes
    assert "raylet" in started and "dashboard" not in started


def test_ray_gives_the_rows_of_one_process(cluster, source, tmp_path):
    extract_file(msa_fmf.load(dtype="float32"), source, tmp_path / "one.parquet")
    distributed.extract_parquet(source, tmp_path / "many", workers=1, dtype="float32")
    one, many = pq.read_table(tmp_path / "one.parquet"), pq.read_table(tmp_path / "many")
    assert any(one["predicted_aspects"].to_pylist())
    assert many.to_pylist() == one.to_pylist()


def test_a_worker_killed_half_way_loses_and_repeats_nothing(cluster, source, tmp_path):
    def make_extractor():
        with (tmp_path / "loads").open("a") as loads:
            print(os.getpid(), file=loads)

        def extract(texts):
            for text in texts:
                if text and text.startswith(f"{ROWS // 2 + 50}.") and not (tmp_path / "killed").exists():
                    (tmp_path / "killed").touch()
                    os.kill(os.getpid(), signal.SIGKILL)
                number = (text or "").partition(".")[0]
                yield [{"term": number, "start": 0, "end": len(number)}] if number else []

        return extract

    distributed.extract_parquet(source, tmp_path / "many", make_extractor, rows_per_batch=100)
    rows = pq.read_table(tmp_path / "many").to_pylist()
    assert (tmp_path / "killed").exists()
    assert [row["id"] for row in rows] == [f"{row:05}" for row in range(ROWS)]
    assert [[aspect["term"] for aspect in row["predicted_aspects"]] for row in rows] == [
        [] if row % 100 == 7 else [str(row)] for row in range(ROWS)
    ]
    loads = (tmp_path / "loads").read_text().split()
    assert len(loads) == len(set(loads)) == 3  # two workers and one replacement, for twelve batches


def test_a_bad_column_or_a_used_output_is_refused_before_any_work(source, tmp_path):
    with pytest.raises(ValueError, match="no column is named 'body'"):
        distributed.extract_parquet(source, tmp_path / "many", text_column="body")
    with pytest.raises(FileExistsError, match="new folder"):
        distributed.extract_parquet(source, source)
    assert list(tmp_path.iterdir()) == [source]
