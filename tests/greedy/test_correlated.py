"""The correlated stream has the statistics that it claims, and A-Greedy settles on it."""

import itertools

import numpy as np
import pytest
from support.logs import table

CORRELATED = "[workload]\nplugin = 'correlated'\n"


def everything(run, workload, seed=1):
    """The log, and each item's outcomes and costs by filter."""
    log = run(f"seed = {seed}\nstrategy = 'all'\n{CORRELATED}{workload}")
    made = table(log, "evaluations")
    passed = np.zeros((made["item"].max() + 1, made["filter"].max() + 1), bool)
    costs = np.zeros(passed.shape)
    passed[made["item"], made["filter"]] = made["outcome"] == 1
    costs[made["item"], made["filter"]] = made["cost"]
    return log, passed, costs


def truth_at(log, name, item, column="value"):
    rows = table(log, f"truth/{name}")
    latest = {
        f: v
        for i, f, v in zip(rows["item"], rows["filter"], rows[column], strict=True)
        if i <= item
    }
    return np.array([latest[f] for f in sorted(latest)])


@pytest.mark.parametrize("drift", ["selectivity", "cost", "correlation"])
def test_the_stream_is_as_its_truth_says_and_only_one_thing_drifts(run, drift):
    log, passed, costs = everything(run, f"items = 40000\ndrift = '{drift}'")
    for start in (0, 20000):
        half = passed[start : start + 20000]
        s = truth_at(log, "selectivity", start)
        group = truth_at(log, "groups", start, "group")
        agreement = truth_at(log, "groups", start, "agreement")
        assert half.mean(axis=0) == pytest.approx(s, abs=0.015)
        assert (costs[start : start + 20000] == truth_at(log, "cost", start)).all()
        for a, b in itertools.combinations(range(8), 2):
            by_chance = s[a] * s[b] + (1 - s[a]) * (1 - s[b])
            expected = agreement[a] if group[a] == group[b] else by_chance
            assert (half[:, a] == half[:, b]).mean() == pytest.approx(expected, abs=0.015)

    def moved(name, column="value"):
        return (truth_at(log, name, 0, column) != truth_at(log, name, 20000, column)).any()

    assert truth_at(log, "groups", 0, "agreement") == pytest.approx(0.8)
    assert moved("selectivity") == (drift == "selectivity")
    assert moved("cost") == (drift == "cost")
    assert moved("groups", "group") == (drift == "correlation")
    assert len(table(log, "truth/changes")["item"]) == (8 if drift == "selectivity" else 0)


def test_an_oracle_is_told_the_marginals(run):
    log = run(f"strategy = 'gt'\n{CORRELATED}items = 800\ntold = false\ndrift = 'all'")
    estimates = table(log, "windows")["selectivity"]
    assert estimates[0] == pytest.approx(truth_at(log, "selectivity", 0))
    assert estimates[-1] == pytest.approx(truth_at(log, "selectivity", 400))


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
