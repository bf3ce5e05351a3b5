"""The comparison behind docs/results/change-odds.md, on scores worked on paper."""

import importlib

import pandas as pd
import pytest


@pytest.fixture
def delays(root, monkeypatch):
    monkeypatch.syspath_prepend(root)
    monkeypatch.syspath_prepend(root / "experiments" / "change-odds")
    return importlib.import_module("odds_delays")


def scores(family, monitor, stable_rate, delay, amid_changes=0):
    same = {"family": family, "plugin": family, "monitor": monitor, "strategy": "shadows"}
    same |= {"signal": "alarm", "signals": 9, "all_changed": 0, "items": 6000, "miss_delay": 400}
    same |= {"delay": 1, "miss_rate": 0, "skill": 0}
    stable = same | {"seed": 1, "changes": 0, "false_alarm_rate": stable_rate}
    changing = same | {"changes": 30, "false_alarm_rate": amid_changes}
    return [stable] + [
        changing | {"seed": seed, "restricted_delay": delay + noise}
        for seed, noise in ((2, -3), (3, 1), (4, 2))
    ]


def test_each_rival_stands_at_its_best_within_the_rate(delays):
    rows = scores("change-odds", "odds-2_0", 1.9, 60, amid_changes=2.8)
    rows += scores("cusum, slack 0.25", "strict", 1, 120)
    rows += scores("cusum, slack 0.25", "loose", 3, 80)
    rows += scores("adwin", "never so many", 0.1, 150)
    rows += scores("wilson", "always too many", 9, 5)
    rows += scores("cusum", "slow", 1, 200) + scores("page-hinkley", "slower", 1, 300)
    contest = delays.contest({}, pd.DataFrame(rows), 2.0)
    assert contest.row["best rival"] == "cusum, slack 0.25"
    assert (contest.row["raised"], contest.row["ratio"]) == ("1.90", "0.60")
    found = {name: each.mean() for name, each in contest.rivals.items()}
    assert found == pytest.approx({"tuned": 100, "defaults": 150, "matched": 84})


def test_the_summary_is_the_geometric_mean_of_the_ratios_of_means(delays):
    contests = [
        delays.Contest({}, pd.Series(own), {"tuned": pd.Series([100, 110, 90])})
        for own in ([20, 30, 25], [90, 105, 105])
    ]
    found = delays.summary(contests, "tuned")
    assert (found["geometric mean"], found["worst"]) == ("0.500", "1.000")
