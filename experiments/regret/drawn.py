"""Workloads drawn at random. Each trait has a chance of its own, so they come in all mixtures."""

from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.random import Generator
from scipy.special import ndtri

from experiments.regret.workload import ERROR, Floats, Outcomes, Workload, names

ITEMS = (5000, 10_000)
FILTERS = (2, 200)
QUERIES = (2, 150)
SELECTIVITIES = [(0, 0.25), (0, 1), (0, 1), (0.3, 0.7), (0.75, 1), (0.9, 1)]
COST_SPREADS = [1, 1.25, 10, 10, 1000]  # the dearest over the cheapest
DEAD = 20  # errors in a row
CHANCES = {
    "one query": 0.25,
    "skewed sharing": 0.3,
    "well written": 0.5,
    "told": 0.5,
    "unstated costs": 0.4,
    "drift": 0.5,
    "runs": 0.15,
    "correlation": 0.3,
    "errors": 0.15,
    "outages": 0.15,
    "guards": 0.2,
    "features": 0.2,
    "formulas": 0.2,
    "spans": 0.1,
    "batches": 0.15,
}
CHANCES_IF_UNSTATED = {"noisy costs": 0.4, "outliers": 0.25, "cost drift": 0.25}


def draw(seed: int) -> Workload:
    random = np.random.default_rng(seed)
    traits = [trait for trait, chance in CHANCES.items() if random.random() < chance]
    if "unstated costs" in traits:
        traits += [trait for trait, odds in CHANCES_IF_UNSTATED.items() if random.random() < odds]
    items, filters = _size(random, *ITEMS), _size(random, *FILTERS)
    low, high = SELECTIVITIES[random.integers(len(SELECTIVITIES))]
    start = random.uniform(low, high, filters)
    prices = random.choice(COST_SPREADS) ** random.random(filters)
    workload = Workload(
        _outcomes(random, _selectivities(random, start, items, traits), traits),
        prices[None],
        [],
        stated="unstated costs" not in traits,
        told=start if "told" in traits else None,
    )
    if "guards" in traits:
        guarded = _some(random, filters - 1, 0.5) + 1
        workload.guards = [(int(each), int(random.integers(each))) for each in guarded]
    whole_prices = _add_features(random, workload) if "features" in traits else prices
    workload.queries = _queries(random, whole_prices / (1 - start), items, traits)
    if "batches" in traits:
        workload.settings = _batches(random, workload)
    workload.costs = _payments(random, workload.costs[0], items, traits)
    workload.feature_costs = _payments(random, workload.feature_costs[0], items, traits)
    sizes = f"{filters} filters of {low} to {high}, {len(workload.queries)} queries"
    workload.traits = [sizes, *(trait for trait in traits if trait != "one query")]
    return workload


def _size(random: Generator, low: int, high: int) -> int:
    """Evenly spread in its logarithm."""
    size: float = low * (high / low) ** random.random()
    return round(size)


def _some(random: Generator, count: int, most_share: float) -> Any:
    """At least one index, if there is any."""
    return random.permutation(count)[: 1 + int(count * most_share * random.random())]


def _selectivities(random: Generator, start: Floats, items: int, traits: list[str]) -> Floats:
    values = np.tile(start, (items, 1))
    if "drift" not in traits:
        return values
    duration = random.choice([1, 1, items // 5])
    anywhere, together = random.random(2) < 0.5
    for at in np.sort(random.integers(items, size=random.choice([1, 1, 3, 8]))):
        for each in _some(random, len(start), 1):
            first = at if together else random.integers(items)
            target = random.random() if anywhere else random.choice(start)
            done = np.minimum(np.arange(1, items - first + 1) / duration, 1)
            values[first:, each] += done * (target - values[first:, each])
    return values


def _outcomes(random: Generator, selectivities: Floats, traits: list[str]) -> Outcomes:
    """A filter is true where a normal score is low, so that ties between scores keep its rate."""
    items, filters = selectivities.shape
    scores = random.standard_normal((items, filters))
    if "correlation" in traits:
        groups = _size(random, 1, max(filters // 2, 1))
        causes = random.standard_normal((items, groups))[:, random.integers(groups, size=filters)]
        loading = random.uniform(0.6, 1, filters) * random.choice([1, 1, 1, -1], filters)
        scores = loading * causes + np.sqrt(1 - loading**2) * scores
    if "runs" in traits:
        renewed = random.random((items, random.choice([1, filters]))) < 1 / _size(random, 2, 100)
        latest = np.maximum.accumulate(renewed * np.arange(items)[:, None])
        scores = np.take_along_axis(scores, latest, axis=0)
    outcomes: Outcomes = (scores < ndtri(selectivities)).astype(np.uint8)
    if "errors" in traits:
        for each in _some(random, filters, 0.5):
            outcomes[random.random(items) < random.choice([0.02, 0.1, 0.3, 0.9]), each] = ERROR
    if "outages" in traits:
        for each in _some(random, filters, 0.8):
            outcomes[random.integers(items) :, each][: _size(random, 30, items)] = ERROR
    return outcomes


def _add_features(random: Generator, workload: Workload) -> Floats:
    """Some filters become cheap tests of a dear feature. Returns their costs with it."""
    prices = workload.costs[0]
    users = _some(random, len(prices), 1)
    count = _size(random, 1, max(len(users) // 2, 1))
    features = random.integers(count, size=len(users))
    workload.feature_costs = (random.choice(prices, count) * _size(random, 1, 30))[None]
    workload.needs = list(zip(users.tolist(), features.tolist(), strict=True))
    prices[users] /= 100
    whole: Floats = prices.copy()
    whole[users] += workload.feature_costs[0, features]
    return whole


def _queries(random: Generator, ranks: Floats, items: int, traits: list[str]) -> list[Any]:
    filters = len(ranks)
    if "one query" in traits:
        members = [random.permutation(filters)]
    else:
        weights = 1 / (1 + random.permutation(filters)) ** float("skewed sharing" in traits)
        longest = _size(random, 2, min(filters, 30))
        members = [
            random.choice(filters, length, replace=False, p=weights / weights.sum())
            for length in random.integers(longest // 2, longest + 1, _size(random, *QUERIES))
        ]
    if "well written" in traits:
        members = [own[np.argsort(ranks[own])] for own in members]
    queries: list[Any] = [names(own) for own in members]
    if "formulas" in traits:
        for each in _some(random, len(queries), int(random.choice([0, 1, 2]))):
            queries[each] = _formula(random, queries[each])
    if "spans" in traits:
        for each in _some(random, len(queries), 1):
            first, stop = np.sort(random.choice(items, 2, replace=False))
            if each > 0:  # One query stays, so that every item is asked about.
                queries[each] = {"formula": queries[each], "from": first, "until": stop}
    return queries


def _formula(random: Generator, leaves: list[str]) -> str:
    sign = "not " if random.random() < 0.15 else ""
    if len(leaves) == 1:
        return sign + leaves[0]
    count = random.integers(2, min(len(leaves), 4) + 1)
    parts = [_formula(random, part.tolist()) for part in np.array_split(leaves, count)]
    if count > 2 and random.random() < 0.25:
        return f"{sign}atleast({random.integers(2, count)}, {', '.join(parts)})"
    return f"{sign}({str(random.choice([' and ', ' or '])).join(parts)})"


def _batches(random: Generator, workload: Workload) -> dict[str, Any]:
    """A call's overhead is nothing, or the cost of up to a whole batch of items."""
    prices = workload.costs[0]
    # The host stops a run if such a filter's first calls all fail.
    failing = sliding_window_view(workload.outcomes == ERROR, DEAD, axis=0).all(2).any(0)
    batch = int(random.choice([8, 32]))
    overhead = batch * random.choice([0, 0.1, 0.5, 1])
    return {
        "in_flight": batch * random.choice([4, 8, 32]),
        "filters": {
            f"f{each}": {"calls": {"batch": batch, "overhead": overhead * prices[each]}}
            for each in _some(random, len(prices), 2)
            if not failing[each]
        },
    }


def _payments(random: Generator, prices: Floats, items: int, traits: list[str]) -> Floats:
    costs = np.tile(prices, (items, 1))
    if "noisy costs" in traits:
        costs *= random.lognormal(0, random.uniform(0.1, 1), costs.shape)
    if "outliers" in traits:
        for each in _some(random, len(prices), 0.5):
            costs[random.random(items) < 0.01, each] *= _size(random, 30, 1000)
    if "cost drift" in traits:
        for each in _some(random, len(prices), 0.5):
            costs[random.integers(items) :, each] *= 10 ** random.uniform(-1, 1)
    return costs
