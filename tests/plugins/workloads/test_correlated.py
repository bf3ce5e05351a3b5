"""The correlated stream has the statistics that it claims."""

import itertools

import pytest
from support.correlated import CORRELATED, everything, truth_at
from support.logs import table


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
