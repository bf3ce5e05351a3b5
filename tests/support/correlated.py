"""Runs the workload `correlated`, and reads its truth."""

import numpy as np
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
