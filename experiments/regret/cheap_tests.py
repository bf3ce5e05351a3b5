"""Tests of a table that take less time than choosing among them. Their costs are measured."""

import resource
from pathlib import Path

import numpy as np
import pandas as pd
import riffle
from numpy.random import Generator

from experiments.regret.workload import Experiment, names

COLUMNS = 3
ROUNDS = 3
MOST = 1.2
# The numbers of tests, of queries, of tests in a query, and of rows.
SHAPES = {
    "100 cheap tests in 150 queries": (100, 150, 4, 50_000),
    "100 cheap tests in one query": (100, 1, 100, 300_000),
    "3 cheap tests in one query": (3, 1, 3, 300_000),
}


def experiment(shape: tuple[int, int, int, int], random: Generator, table: Path) -> Experiment:
    """Writes the table that the experiment reads."""
    tests, queries, length, rows = shape
    values = random.integers(100, size=(rows, COLUMNS))
    pd.DataFrame(values).add_prefix("x").to_csv(table, index=False)
    return {
        "log": "windows",
        "workload": {"plugin": "table", "path": table.absolute()},
        "filters": {
            name: {"test": f"x{index % COLUMNS} {random.choice(['<', '>'])} {random.integers(100)}"}
            for index, name in enumerate(names(range(tests)))
        },
        "queries": {
            f"q{index}": names(random.choice(tests, length, replace=False))
            for index in range(queries)
        },
    }


def processor_seconds(experiment: Experiment, strategies: list[str], log: Path) -> dict[str, float]:
    """Of the whole program. The strategies take turns, and each one's least time counts."""

    def seconds(strategy: str) -> float:
        before = resource.getrusage(resource.RUSAGE_CHILDREN)
        riffle.run(experiment, log, strategy=strategy, force=True)
        after = resource.getrusage(resource.RUSAGE_CHILDREN)
        return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime

    rounds = [[seconds(strategy) for strategy in strategies] for _ in range(ROUNDS)]
    return dict(zip(strategies, np.min(rounds, axis=0), strict=True))
