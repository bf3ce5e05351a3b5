"""The baselines on tables, features and logs. baselines_test.cpp has the rest."""

import numpy as np
import pytest
import riffle
from support.logs import table


def test_a_missing_value_ends_the_query_under_every_orderer(run, orderers, tmp_path):
    (tmp_path / "rows.csv").write_text("x,y\n" + ",1\n1,1\n" * 200)
    for orderer in orderers:
        log = run(
            f"strategy.orderer = '{orderer}'\n[workload]\nplugin = 'table'\npath = 'rows.csv'\n"
            "[filters]\nx = { test = 'x > 0', cost = 1 }\ny = { test = 'y > 0', cost = 9 }\n"
            "[queries]\nq = ['x', 'y']"
        )
        made = table(log, "evaluations")
        missing = (made["item"] % 2 == 0) & (made["purpose"] == 0)
        last = np.append(np.diff(made["item"][missing]) > 0, True)
        assert (made["filter"][missing][last] == 0).all(), orderer
        assert (made["outcome"][missing][last] == 0).all(), orderer


def test_false_alarms_after_the_last_drift_are_counted(run):
    log = run(
        "strategy.monitors = [{ plugin = 'cusum', threshold = 3 }]\n[workload]\n"
        "plugin = 'correlated'\nfilters = 1\nitems = 4000\ndrift = 'selectivity'"
    )
    alarms = table(log, "decisions")["item"]
    early, late = (alarms < 2000).sum(), (alarms > 2100).sum()
    assert late > 0
    score = riffle.detection.score(riffle.open_log(log), horizon=100)
    assert score["false_alarms"].tolist() == [early + late]


@pytest.mark.parametrize(
    "orderer",
    [
        "{ plugin = 'optimal', model = 'independent' }",
        "{ plugin = 'optimal', model = 'joint' }",
        "{ plugin = 'a-greedy', probability = 1 }",
    ],
)
def test_a_feature_that_is_paid_for_makes_its_other_filters_cheap(run, tmp_path, orderer):
    rows = [f"{x},{y}\n" for x in range(8) for y in range(2)]
    (tmp_path / "rows.csv").write_text("x,y\n" + "".join(rows) * 50)
    (tmp_path / "model.py").write_text("def value(x: int):\n    return x\n")
    log = run(
        f"window = 160\nstrategy.orderer = {orderer}\n"
        "[workload]\nplugin = 'table'\npath = 'rows.csv'\n"
        "[features]\nv = { python = 'model:value', cost = 10 }\n[filters]\n"
        "y = { test = 'y == 1', cost = 8, selectivity = 0.5 }\n"
        "low = { test = 'v < 2', cost = 1, selectivity = 0.25 }\n"
        "some = { test = 'v > 0', cost = 2, selectivity = 0.5 }\n"
        "[queries]\nq = ['y', 'low', 'some']"
    )
    made = table(log, "evaluations")
    assert made["filter"][made["item"] == 800 - 13].tolist() == [1, 2, 0]
