"""The real DuckDB on a stream's outcomes: a function for each filter, a WHERE for each query."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass

import duckdb
import numpy as np
from riffle import Log


@dataclass(frozen=True)
class Bill:
    """Mean costs for an item. A cache of the item's outcomes pays for the first call only."""

    plain: float
    cached: float
    calls: float
    misses: float


def bill(everything: Log) -> Bill:
    """`everything` is a full log of the strategy `all`, which holds every outcome and its cost."""
    evaluations = everything.arrays("evaluations", ["item", "filter", "outcome", "cost"])
    items = everything.items
    shape = (int(evaluations["filter"].max()) + 1, items)
    passes, costs = np.zeros(shape, bool), np.zeros(shape)
    passes[evaluations["filter"], evaluations["item"]] = evaluations["outcome"] == 1
    costs[evaluations["filter"], evaluations["item"]] = evaluations["cost"]
    calls = [[0] * items for _ in passes]

    def counted(outcomes: list[bool], counts: list[int]) -> Callable[[int], bool]:
        def evaluate(item: int) -> bool:
            counts[item] += 1
            return outcomes[item]

        return evaluate

    terms = defaultdict(list)
    edges = everything.arrays("edges", ["query", "filter"])
    for query, member in zip(edges["query"], edges["filter"], strict=True):
        terms[query].append(f"f{member}(item)")

    matches = everything.arrays("matches", ["item", "query"])
    with duckdb.connect(config={"threads": 1}) as database:
        database.execute(f"CREATE TABLE stream AS SELECT range AS item FROM range({items})")
        for index, outcomes in enumerate(passes):
            database.create_function(f"f{index}", counted(outcomes.tolist(), calls[index]))
        for query, conjuncts in terms.items():
            rows = database.execute(f"SELECT item FROM stream WHERE {' AND '.join(conjuncts)}")
            found = sorted(item for (item,) in rows.fetchall())
            if found != matches["item"][matches["query"] == query].tolist():
                raise RuntimeError(f"DuckDB and Riffle answer query {query} differently")

    made = np.array(calls)
    missed = made > 0
    totals = (costs * made, costs * missed, made, missed)
    return Bill(*(float(total.sum()) / items for total in totals))
