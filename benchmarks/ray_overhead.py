"""Measures what Ray Data adds to one process, from Parquet to Parquet on one machine, start-up included.

python -m benchmarks.ray_overhead REVIEWS... [--rows 1000000]
"""

import argparse
from importlib.metadata import version
from itertools import chain, cycle, islice
from pathlib import Path
from tempfile import TemporaryDirectory

import pyarrow as pa
import pyarrow.parquet as pq

from msa_fmf.tables import read_texts

from .measuring import run_python, save

# Each runs in a new process, so that both pay for their imports and for loading the model.
PROGRAMS = {
    "one_process": "import msa_fmf, msa_fmf.extraction as e; e.extract_file(msa_fmf.load(), *sys.argv[1:])",
    "ray": "from msa_fmf.distributed import extract_parquet; extract_parquet(*sys.argv[1:])",
}
START_UP_ROWS = 100


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("reviews", nargs="+", help="files of reviews, which are repeated if they are too few")
    parser.add_argument("--rows", type=int, default=1_000_000)
    arguments = parser.parse_args()
    texts = list(islice(cycle(chain.from_iterable(map(read_texts, arguments.reviews))), arguments.rows))
    start_up, _ = measure(texts[:START_UP_ROWS])
    seconds, differing = measure(texts)
    results = {
        "rows": len(texts),
        "distinct_texts": len(set(texts)),
        "seconds": seconds,
        "start_up_seconds": start_up,
        "ray_time_over_one_process": round(seconds["ray"] / seconds["one_process"], 2),
        "rows_with_other_terms": differing,
        "ray": version("ray"),
    }
    save("ray", results)


def measure(texts: list[str]) -> tuple[dict[str, float], int]:
    """The seconds that each program takes, and the number of rows in which their terms differ."""
    seconds, terms = {}, []
    with TemporaryDirectory() as folder:
        source = Path(folder, "reviews.parquet")
        pq.write_table(pa.table({"text": texts}), source, row_group_size=100_000)
        for name, program in PROGRAMS.items():
            output = Path(folder, f"{name}.parquet")
            seconds[name] = run_python(["-c", f"import sys; {program}", source, output])["seconds"]
            results = pq.read_table(output)
            if results["text"].to_pylist() != texts:
                raise SystemExit(f"{name} lost, repeated or moved rows")
            terms.append([[aspect["term"] for aspect in row.as_py()] for row in results["aspects"]])
    return seconds, sum(ours != rays for ours, rays in zip(*terms, strict=True))


if __name__ == "__main__":
    main()
