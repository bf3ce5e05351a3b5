"""A-Greedy settles on long correlated streams."""

import itertools

import numpy as np
import pytest
from support.correlated import CORRELATED, everything, truth_at
from support.logs import table


def best_fixed_order(passed, costs):
    """The least mean cost of any permutation."""
    filters = range(passed.shape[1])
    reaching = np.array(
        [
            passed[:, [f for f in filters if s >> f & 1]].all(axis=1).mean()
            for s in range(1 << len(filters))
        ]
    )
    orders = np.array(list(itertools.permutations(filters)))
    before = np.cumsum(1 << orders, axis=1) - (1 << orders)
    return (reaching[before] * costs[0][orders]).sum(axis=1).min()


def test_a_greedy_and_sweep_settle_within_a_tenth_of_the_best_fixed_order(run):
    ratios = {"a-greedy": [], "sweep": [], "optimal": []}
    for seed, (filters, group) in enumerate([(4, 2), (6, 3), (8, 2), (8, 4)]):
        workload = f"filters = {filters}\ngroup = {group}\ntold = false\n"
        best = best_fixed_order(*everything(run, workload + "items = 30000", seed)[1:])
        head = f"seed = {seed}\nlog = 'windows'\nwindow = 100000\n{CORRELATED}"
        for strategy, found in ratios.items():
            log = run(head + workload, "--strategy", strategy)
            found.append(table(log, "windows")["answer_cost"][-1] / 100000 / best)
    assert np.mean(ratios["a-greedy"]) < 1.1
    assert np.mean(ratios["sweep"]) < 1.1
    assert ratios["optimal"] == pytest.approx([1] * 4, abs=0.02)


def test_a_greedy_follows_a_drift_in_cost(run):
    # Both filters drop half the items, so the cheaper must come first.
    swaps = 0
    for seed in range(6):
        log = run(
            f"seed = {seed}\nlog = 'windows'\nwindow = 10000\n"
            f"strategy.orderer = {{ plugin = 'a-greedy', probability = 0.1 }}\n{CORRELATED}"
            "items = 60000\nfilters = 2\nselectivity = 0.5\ndrift = 'cost'"
        )
        before, after = truth_at(log, "cost", 0), truth_at(log, "cost", 30000)
        if after.max() > 1.3 * after.min():
            assert table(log, "windows")["observations"][-1][after.argmin()] == 10000
            swaps += before.argmin() != after.argmin()
    assert swaps > 0
