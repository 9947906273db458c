"""Measures the time, peak memory and page size of `msa-fmf report` on made-up results.

    python -m benchmarks.report_size

They are hard on purpose: 5,000 products, three years of timestamps, and one term in ten never seen before.
"""

import argparse
import json
import random
from collections.abc import Iterator
from datetime import datetime, timedelta
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from .measuring import run_python, save

PRODUCTS, COMMON_TERMS = 5000, 3000
WORDS = {"positive": "better than I had hoped", "negative": "a real letdown", "neutral": "much as described"}


def made_up_results(rows: int) -> Iterator[dict[str, Any]]:
    rng = random.Random(0)

    def word() -> str:
        return "".join(rng.choice("bdfgklmnprtv") + rng.choice("aeiou") for _ in range(5))

    terms = [word() for _ in range(COMMON_TERMS)]
    for _ in range(rows):
        text, aspects = "", []
        for polarity in rng.choices(list(WORDS), weights=(6, 3, 1), k=rng.randint(1, 4)):
            term = word() if rng.random() < 0.1 else terms[int(COMMON_TERMS ** rng.random()) - 1]
            text += f"After {rng.randint(2, 90)} days with it, I can say that the "
            span = {"term": term, "start": len(text), "end": len(text) + len(term), "score": 0.9}
            aspects.append({**span, "polarity": polarity, "polarity_score": round(rng.uniform(0.5, 1), 4)})
            text += f"{term} is {WORDS[polarity]}. "
        yield {
            "product": f"Product {int(PRODUCTS ** rng.random())}",
            "date": (datetime(2023, 1, 1) + timedelta(seconds=rng.randrange(1095 * 86400))).isoformat(),
            "text": text,
            "aspects": aspects,
        }


def measure(rows: int) -> dict[str, float]:
    with TemporaryDirectory() as folder:
        results, page = Path(folder, "results.jsonl"), Path(folder, "report.html")
        with results.open("w", encoding="utf-8") as file:
            file.writelines(json.dumps(row) + "\n" for row in made_up_results(rows))
        arguments = ["report", str(results), "--output", str(page), "--by", "product", "--date", "date"]
        return {
            "rows": rows,
            "input_megabytes": round(results.stat().st_size / 1e6),
            **run_python(["-m", "msa_fmf", *arguments]),
            "page_megabytes": round(page.stat().st_size / 1e6, 2),
        }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, nargs="+", default=[200_000, 1_000_000])
    save("report", {"runs": list(map(measure, parser.parse_args().rows))})


if __name__ == "__main__":
    main()
