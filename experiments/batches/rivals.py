"""Answers a job without Riffle: by DuckDB, by Polars, or by a loop that is written for it.
Each holds the whole table, fills its batches as far as it can, and never repeats an evaluation."""

import argparse
import csv
import gzip
import json
import re
import threading
from collections import defaultdict
from collections.abc import Callable
from functools import partial
from itertools import groupby, islice
from pathlib import Path
from typing import Any

from jobs import JOBS, Job, Queries

Matches = dict[str, list[int]]  # each query's items


class CachedModels:
    def __init__(self, job: Job) -> None:
        self._job = job
        self._known: dict[str, dict[str, Any]] = defaultdict(dict)
        self._lock = threading.Lock()  # A model serves one call at a time, as it does for Riffle.

    def fetch(self, model: str, texts: list[str]) -> dict[str, Any]:
        function, size = getattr(self._job.functions, f"{model}_of_each"), self._job.batch
        with self._lock:
            known = self._known[model]
            new = [text for text in dict.fromkeys(texts) if text not in known]
            for start in range(0, len(new), size):
                batch = new[start : start + size]
                known.update(zip(batch, function(batch), strict=True))
        return known

    def outcomes(self, name: str, texts: list[str]) -> list[bool]:
        test = self._job.tests[name]
        known = self.fetch(test.model, texts)
        return [test.passes(known[text]) for text in texts]


def by_loop(job: Job, queries: Queries, items: int) -> Matches:
    """Each model in turn gets all the items for which a query that needs it is still open."""
    with gzip.open(job.path, "rt", encoding="utf-8", newline="") as file:
        texts = [row["text"] for row in islice(csv.DictReader(file), items)]
    models = CachedModels(job)
    still_open = {query: set(range(len(texts))) for query in queries}

    def needing(names: list[str]) -> list[int]:
        users = (query for query in queries if set(names) & set(queries[query]))
        return sorted(set().union(*(still_open[query] for query in users)))

    for model, group in groupby(job.good_order, lambda n: n in job.tests and job.tests[n].model):
        names = list(group)
        if model:
            models.fetch(model, [texts[item] for item in needing(names)])
        for name in names:
            rows = needing([name])
            if model:
                passes = models.outcomes(name, [texts[item] for item in rows])
            else:
                pattern = re.compile(job.patterns[name], re.ASCII)
                passes = [bool(pattern.search(texts[item])) for item in rows]
            passed = {item for item, outcome in zip(rows, passes, strict=True) if outcome}
            for query in queries:
                if name in queries[query]:
                    still_open[query] &= passed
    return {query: sorted(rows) for query, rows in still_open.items()}


def by_duckdb(job: Job, queries: Queries, items: int) -> Matches:
    import duckdb
    import pyarrow as pa

    models = CachedModels(job)

    def vectorised(name: str) -> Callable[[Any], Any]:
        return lambda texts: pa.array(models.outcomes(name, texts.to_pylist()), pa.bool_())

    database: Any = duckdb.connect()
    database.execute(
        "CREATE TABLE stream AS SELECT text FROM read_csv(?, all_varchar = true) LIMIT ?",
        [str(job.path), items],
    )
    terms = {name: f"regexp_matches(text, '{own}')" for name, own in job.patterns.items()}
    for name in job.tests:
        database.create_function(f"is_{name}", vectorised(name), [str], bool, type="arrow")
        terms[name] = f"is_{name}(text)"
    matches = {}
    for query, names in queries.items():
        # CASE keeps the order. With AND, DuckDB may try a dearer one.
        failures = " ".join(f"WHEN NOT {terms[name]} THEN false" for name in names)
        found = database.execute(f"SELECT rowid FROM stream WHERE CASE {failures} ELSE true END")
        matches[query] = sorted(item for (item,) in found.fetchall())
    return matches


def by_polars(job: Job, queries: Queries, items: int) -> Matches:
    import polars as pl

    models = CachedModels(job)

    def outcomes(name: str, texts: Any) -> Any:
        return pl.Series(models.outcomes(name, texts.to_list()), dtype=pl.Boolean)

    text = pl.col("text")
    # In RE2, which Riffle and DuckDB use, the letters of a word are ASCII's.
    terms = {
        name: text.str.contains(re.sub(r"\\[bw]", r"(?-u:\g<0>)", pattern))
        for name, pattern in job.patterns.items()
    }
    terms |= {name: text.map_batches(partial(outcomes, name), pl.Boolean) for name in job.tests}
    stream = pl.read_csv(job.path, columns=["text"], n_rows=items, infer_schema=False)
    stream = stream.with_row_index()
    matches = {}
    for query, names in queries.items():
        # Eagerly, since a lazy plan may join the filters and give every row to each.
        rows = stream
        for name in names:
            rows = rows.filter(terms[name])
        matches[query] = rows["index"].to_list()
    return matches


RIVALS = {"loop": by_loop, "duckdb": by_duckdb, "polars": by_polars}


def warm_up(rival: str) -> None:
    """Before the clock starts. A library imports more of itself when a function is first used."""
    if rival == "duckdb":
        import duckdb

        database: Any = duckdb.connect()
        database.create_function("same", lambda texts: texts, [str], str, type="arrow")
        database.execute("SELECT same(?)", ["text"]).fetchall()
    elif rival == "polars":
        import polars as pl

        pl.DataFrame({"passes": [True]}).filter(pl.col("passes").map_batches(pl.Series, pl.Boolean))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("job", choices=JOBS)
    parser.add_argument("rival", choices=RIVALS)
    parser.add_argument("answers", type=Path)
    parser.add_argument("--items", type=int, required=True)
    parser.add_argument("--seed", type=int, required=True)
    parser.add_argument("--good-order", action="store_true", help="put each query in the loop's")
    options = parser.parse_args()

    job = JOBS[options.job](options.seed)
    queries = job.queries
    if options.good_order:
        queries = {query: sorted(own, key=job.good_order.index) for query, own in queries.items()}
    warm_up(options.rival)
    job.functions.load()
    options.answers.write_text(json.dumps(RIVALS[options.rival](job, queries, options.items)))


if __name__ == "__main__":
    main()
