"""Workloads that are made to mislead an adaptive strategy. Each is one query."""

from collections.abc import Callable
from functools import partial

import numpy as np
from numpy.random import Generator
from numpy.typing import ArrayLike

from experiments.regret.workload import ERROR, Workload, names

ITEMS = 10_000


def _query(
    random: Generator, selectivities: ArrayLike, costs: ArrayLike, items: int = ITEMS
) -> Workload:
    chances = np.asarray(selectivities)
    outcomes = (random.random((items, len(chances))) < chances).astype(np.uint8)
    return Workload(outcomes, np.array([costs], float), [names(range(len(chances)))])


def outage(random: Generator) -> Workload:
    workload = _query(random, [0.3, 0.25, 0.25, 0.25, 0.25], [1] * 5)
    workload.outcomes[ITEMS // 10 :, 1:] = ERROR
    return workload


def errors(share: float, random: Generator) -> Workload:
    workload = _query(random, [0.3, 0.2], [1, 1])
    workload.outcomes[random.random(ITEMS) < share, 1] = ERROR
    return workload


def short_stream(dear: int, random: Generator) -> Workload:
    workload = _query(random, [0.01] + [0.5] * dear, [1] + [1000] * dear, items=200)
    workload.stated = False
    return workload


def outliers(random: Generator) -> Workload:
    workload = _query(random, [0.3, 0.3], [5, 1])
    workload.costs = np.tile(workload.costs, (ITEMS, 1))
    workload.costs[random.random(ITEMS) < 0.01, 1] = 1000
    workload.stated = False
    return workload


def weak_filters(told: bool, random: Generator) -> Workload:
    selectivities, costs = random.uniform(0.9, 1, 200), random.uniform(8, 10, 200)
    workload = _query(random, selectivities, costs)
    workload.told = selectivities if told else None
    return workload


# With the most that `riffle` may cost, over the better of `na` and `written`.
CASES: dict[str, tuple[Callable[[Generator], Workload], float]] = {
    "Five filters, four of which go down": (outage, 1.03),
    "One of two filters gives errors on 30% of the items": (partial(errors, 0.3), 1.03),
    "The same, on 90%": (partial(errors, 0.9), 1.03),
    "200 items; unstated costs of 1 and 1,000; the first filter settles 99%": (
        partial(short_stream, 1),
        1.25,
    ),
    "The same, with four dear filters": (partial(short_stream, 4), 1.25),
    "A cost of 1 that is 1,000 on one item in a hundred": (outliers, 1.03),
    "200 filters with selectivities of 0.9 to 1, told": (partial(weak_filters, True), 1.03),
    "The same, not told": (partial(weak_filters, False), 1.03),
}
