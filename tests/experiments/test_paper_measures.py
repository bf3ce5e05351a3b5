"""The measures and verdicts behind docs/results/filada.md, on logs worked on paper."""

import importlib
import math

import pandas as pd
import pytest
import riffle
from support.made_logs import make_log


@pytest.fixture
def script(root, monkeypatch):
    monkeypatch.syspath_prepend(root / "experiments" / "filada")
    return importlib.import_module


def test_each_cost_stays_with_its_strategy_setting_and_seed(script, tmp_path):
    expected = {
        (n, w, s): w + s + 100 * len(n) for n in ("na", "mine") for w in (20, 10) for s in (2, 1)
    }
    logs = [
        make_log(tmp_path / f"{cost}.h5", [cost] * 10, strategy=n, seed=s, config=f"window = {w}")
        for (n, w, s), cost in expected.items()
    ]
    table = script("paper_measures").cost(riffle.open_runs(logs), "cost")
    assert {(n, w, s): table.loc[(w, s), n] for n, w, s in expected} == expected


def test_filada_is_measured_on_the_update_that_follows_the_change(script, tmp_path):
    updates = [
        (0, "update-start", -1),
        (1, "update-end", -1),
        (4, "update-start", -1),
        (5, "update-end", -1),
    ]
    costs = [9, 9, 4, 4, 5, 7, 3, 3, 3, 3]
    make_log(tmp_path / "a.h5", costs, strategy="filada", varying=(3, 6), decisions=updates)
    make_log(tmp_path / "b.h5", [4] * 10, strategy="na", varying=(3, 6))
    during, after = script("paper_measures").around_adaption(riffle.open_runs(tmp_path), "na")
    assert (list(during), list(after)) == ([0.5], [-0.25])


@pytest.mark.parametrize(
    ("means", "verdict"),
    [
        ([-5, -9], "holds"),
        ([-5, 0], "holds where decided"),
        ([-5, 5], "holds in part"),
        ([0, 5], "**does not hold**"),
        ([0, 0], "undecided"),
    ],
)
def test_verdicts(script, means, verdict):
    claims = script("paper_claims")
    values = {(case, seed): m + (-1) ** seed for case, m in enumerate(means) for seed in range(10)}
    samples = pd.Series(values).rename_axis(["case", "seed"])
    assert claims.judge(claims.Claim("", "", samples, (-math.inf, 0)))["Verdict"] == verdict
