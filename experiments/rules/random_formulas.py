"""Costs over the exact optimum's, on small random formulas that share their filters."""

from argparse import Namespace
from collections.abc import Iterator
from typing import Any

import pandas as pd
import riffle

TARGET = 1.03
STREAM = {
    "plugin": "synthetic",
    "formulas": 1,
    "items": 3000,
    "selectivity": [0, 1],
    "cost": [1, 10],
    "changed": 0,
}
SIZES: list[dict[str, Any]] = [
    {"filters": 6, "queries": 3, "popularity": [1, 3]},
    {"filters": 9, "queries": 4, "popularity": [1, 3]},
    {"filters": 12, "queries": 3, "popularity": [1, 2]},
    {"filters": 12, "queries": 8, "popularity": [2, 4]},
]
# A strategy, and whether it is told the selectivities.
COLUMNS = {
    "`riffle`": ("riffle", True),
    "`riffle`, not told": ("riffle", False),
    "`query-greedy`": ("query-greedy", True),
    "`na`": ("na", True),
    "`written`": ("written", True),
}


def ratios(size: dict[str, Any], seed: int) -> dict[str, float]:
    def cost(strategy: str, told: bool) -> float:
        experiment = {"seed": seed, "log": "windows", "workload": STREAM | size | {"told": told}}
        log = riffle.run(experiment, strategy=strategy)
        return float(log.arrays("windows", ["cost"])["cost"].sum())

    least = cost("optimal", True)
    return {name: cost(*run) / least for name, run in COLUMNS.items()}


def against_optimal(options: Namespace) -> Iterator[tuple[str, pd.DataFrame]]:
    seeds = range(options.first_seed, options.first_seed + options.seeds)
    tables = {
        "{filters} filters, {queries} queries".format(**size): pd.DataFrame(
            [ratios(size, seed) for seed in seeds]
        )
        for size in SIZES
    }
    everything = pd.concat(tables.values())
    rows = [
        [name, *(f"{table[each].mean():.3f} ({table[each].max():.3f})" for each in COLUMNS)]
        for name, table in (tables | {f"all {len(everything)} problems": everything}).items()
    ]
    verdict = f"{TARGET}: {'met' if everything['`riffle`'].mean() <= TARGET else 'missed'}"
    rows.append(["target for the mean", verdict, *["-"] * (len(COLUMNS) - 1)])
    yield "random", pd.DataFrame(rows, columns=["problems", *COLUMNS])
