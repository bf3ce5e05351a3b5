"""Values are chosen on some seeds and judged on the others."""

import numpy as np
import pandas as pd
import pytest
import riffle
from riffle import stats, tuning
from scipy.stats import ttest_rel
from support.made_logs import make_log
from support.pages import Page

TRIALS, SEEDS, ITEMS = 200, 8, 20


def runs_of(tmp_path, costs):
    """costs: {(name, z): a cost for each seed}."""
    for (name, z), own in costs.items():
        for seed, cost in enumerate(own, start=1):
            config = "" if z is None else f"[strategy.orderer]\nz = {z}"
            path = tmp_path / f"{name}-{z}-{seed}.h5"
            make_log(path, [cost] * (10 + seed), strategy=name, seed=seed, config=config)
    return riffle.open_runs(tmp_path)


LUCKY = {
    ("mine", 1): [1, 1, 12, 14],
    ("mine", 2): [9, 9, 9, 9],
    ("mine", 3): [20, 20, 2, 2],
    ("rival", None): [10, 10, 10, 11],
}


def test_a_choice_that_was_luck_loses_on_the_other_seeds(tmp_path):
    runs = runs_of(tmp_path, LUCKY)
    assert runs.ranking()["strategy"][0] == "mine (z = 1)"
    tuned = runs.tuned()
    assert (tuned.chosen_on, tuned.judged_on, tuned.winner) == ([1, 2], [3, 4], None)
    assert tuned.table[["rank", "strategy", "values", "mean"]].values.tolist() == [
        [1, "rival", 1, 10.5],
        [2, "mine (z = 1)", 3, 13],
    ]
    assert "mine (z = 3)" in repr(runs.tuned(choose_on=[3, 4]))


@pytest.mark.parametrize("seeds", [[], [1, 2, 3, 4], [1, 7]])
def test_the_choosing_seeds_are_some_but_not_all(tmp_path, seeds):
    with pytest.raises(riffle.InputError, match=r"of the seeds \[1, 2, 3, 4\]"):
        runs_of(tmp_path, LUCKY).tuned(choose_on=seeds)


def test_the_report_names_the_winner_of_the_other_seeds(tmp_path):
    page = Page(runs_of(tmp_path, LUCKY).report(tmp_path / "r.html"))
    assert "mine was given 3 values" in page.text
    assert "chosen on seeds 1, 2 and judged on seeds 3, 4" in page.text
    assert "rival costs least: 10.50 an item" in page.text
    assert [row[1] for row in page.rows if row[:1] == ["1"]] == ["rival"]


def test_one_seed_names_no_winner_among_one_strategys_values(tmp_path):
    runs = runs_of(tmp_path, {key: own[:1] for key, own in LUCKY.items()})
    text = Page(runs.report(tmp_path / "r.html")).text
    assert "No winner is named: mine was given 3 values" in text
    assert "costs least" not in text


def test_one_seed_may_show_a_lead_over_every_value_of_a_rival(tmp_path):
    runs = runs_of(tmp_path, {("mine", 1): [5], ("mine", 2): [6], ("rival", None): [4]})
    assert "rival costs least" in Page(runs.report(tmp_path / "r.html")).text


def equals(trials):
    """Tables of 20 strategies that differ only in their random stream, 19 of them of one name. The
    items are independent, so each window of a long run stands for a seed's run."""
    workload = {"plugin": "synthetic", "filters": 8, "queries": 4, "popularity": [1, 3]}
    workload |= {"changed": 0, "items": trials * SEEDS * ITEMS}
    tables = []
    for i in range(20):
        strategy = {"name": f"s{i}", "orderer": {"plugin": "random", "id": f"r{i}"}}
        log = riffle.run(
            {"workload": workload, "strategy": strategy, "window": ITEMS, "log": "windows"}
        )
        table = log.table("windows", ["cost"]).rename_axis("seed").reset_index()
        tables.append(table.assign(strategy=f"s{i}", family="mine" if i else "rival", oracle=False))
    runs = pd.concat(tables, ignore_index=True)
    return [trial for _, trial in runs.groupby(runs["seed"] // SEEDS)]


def test_among_equals_a_winner_is_as_rare_as_the_level_of_the_test(notebook):
    tuned = naive = 0
    for table in equals(TRIALS):
        tuned += tuning.tune(table).winner is not None
        costs = table.pivot(index="seed", columns="strategy", values="cost")
        naive += ttest_rel(costs[costs.drop(columns="s0").mean().idxmin()], costs["s0"])[1] < 0.05
    print(f"of {TRIALS} trials: tuned {tuned}, chosen and tested on the same seeds {naive}")
    # A test at 5% passes 8% of 200 trials in one draw of 40.
    assert tuned <= 0.08 * TRIALS < naive


def test_a_real_gain_is_found(notebook):
    (table,) = equals(1)
    table.loc[table["strategy"] == "s7", "cost"] /= 2
    assert tuning.tune(table).winner == "s7"


def test_tests_that_the_results_picked_are_corrected_for_all_that_they_were_picked_from():
    adjusted = stats.holm([0.01, np.nan, 0.02], among=6)
    assert adjusted == pytest.approx([0.06, np.nan, 0.1], nan_ok=True)
