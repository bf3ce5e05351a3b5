"""Costs, detection and statistics, against values worked on paper and against SciPy."""

import math

import numpy as np
import pytest
import riffle
import scipy.stats
from riffle import costs, detection, stats
from support.made_logs import ORDERER, UPDATER, make_log

TWELVE = [1, 1, 1, 1, 2, 4, 6, 8, 3, 3, 3, 5]


def test_stage_costs_are_exact_with_items_and_pro_rata_without(tmp_path):
    full = riffle.open_log(make_log(tmp_path / "a.h5", TWELVE, window=4, varying=(3, 8)))
    assert list(costs.by_stage(full)["cost"]) == [1, 21 / 5, 14 / 4]
    assert costs.by_stage(full)["exact"].all()
    summary = costs.summarise(full)
    assert (summary["cost"], summary["varying"]) == (38 / 12, 21 / 5)
    assert summary["balanced"] == (21 / 5 + 14 / 4) / 2

    # Items 0 to 5 are the first window (4) and half of the second (20 / 2).
    brief = make_log(tmp_path / "b.h5", TWELVE, window=4, varying=(6, 8), full=False)
    stages = costs.by_stage(riffle.open_log(brief))
    assert list(stages["cost"]) == [14 / 6, 5, 14 / 4]
    assert list(stages["exact"]) == [False, False, True]


def test_a_stage_without_items_has_no_cost(tmp_path):
    to_the_end = costs.summarise(riffle.open_log(make_log(tmp_path / "a.h5", varying=(5, 10))))
    assert to_the_end["varying"] == 1 and math.isnan(to_the_end["stable"])
    assert math.isnan(costs.summarise(riffle.open_log(make_log(tmp_path / "b.h5")))["initial"])


@pytest.mark.parametrize("full", [True, False])
def test_probes_are_charged_to_the_plugin_that_asked(tmp_path, full):
    probes = [(0, ORDERER, 2), (3, UPDATER, 1), (7, UPDATER, 4)]
    log = riffle.open_log(make_log(tmp_path / "a.h5", [5] * 10, probes=probes, full=full))
    paid = costs.probes_by_plugin(log).set_index("plugin")["probe_cost"]
    assert paid.to_dict() == {"greedy": 0.2, "learn": 0.5}


def test_every_signal_and_change_of_a_small_log(tmp_path):
    changes = [(20, 0, 0), (25, 1, 0), (50, 2, 0), (70, 0, 0), (72, 1, 0), (95, 2, 0)]
    signals = [
        (19, "changed", 0, "false"),  # one item early
        (20, "changed", 0, "detection"),
        (22, "changed", 2, "false"),  # the wrong filter
        (26, "suspect", 1, "detection"),  # leaves the alarm below its own detection
        (30, "changed", 0, "duplicate"),  # the horizon's last item
        (31, "changed", 0, "false"),
        (35, "changed", 1, "detection"),
        (61, "changed", 2, "late"),  # so the change at 50 is missed
        (75, "all-changed", -1, "detection"),  # of those at 70 and 72
        (76, "changed", 1, "duplicate"),
        (90, "all-changed", -1, "false"),
    ]
    decisions = [row[:3] for row in signals] + [(96, "cleared", 2), (96, "selectivity", 2)]
    log = riffle.open_log(
        make_log(tmp_path / "a.h5", [1] * 100, changes=changes, decisions=decisions)
    )

    verdicts = detection.classify(log, horizon=10).sort_values("item")["verdict"]
    assert list(verdicts) == [row[3] for row in signals]
    outcomes = detection.outcomes(log, horizon=10).query("signal == 'alarm'")
    assert " ".join(outcomes["outcome"]) == "detected detected missed detected detected censored"
    assert list(outcomes["delay"].dropna()) == [0, 10, 5, 3]

    alarms, suspicions = detection.score(log, horizon=10).to_dict("records")
    expected = {"signals": 10, "duplicates": 2, "false_alarms": 4, "false_alarm_rate": 40}
    expected |= {"changes": 6, "detected": 4, "missed": 1, "censored": 1, "delay": 4.5}
    assert {name: alarms[name] for name in expected} == expected
    assert alarms["miss_rate"] == pytest.approx(1 / 5)
    assert (suspicions["detected"], suspicions["missed"], suspicions["delay"]) == (1, 4, 1)


def test_a_silent_monitor_misses_everything_and_a_quiet_stream_has_only_false_alarms(tmp_path):
    silent = riffle.open_log(make_log(tmp_path / "a.h5", changes=[(2, 0, 0)]))
    (row,) = detection.score(silent, horizon=3).to_dict("records")
    assert (row["signal"], row["missed"], row["miss_rate"]) == ("alarm", 1, 1)
    quiet = riffle.open_log(make_log(tmp_path / "b.h5", changes=[], decisions=[(4, "changed", 0)]))
    (row,) = detection.score(quiet).to_dict("records")
    assert row["false_alarm_rate"] == 100 and math.isnan(row["miss_rate"])
    with pytest.raises(riffle.InputError, match="no /truth/changes"):
        detection.score(riffle.open_log(make_log(tmp_path / "c.h5")))


@pytest.mark.parametrize("seed", range(20))
def test_matching_agrees_with_the_rule_applied_pair_by_pair(seed):
    draw = np.random.default_rng(seed)
    items, filters = np.sort(draw.integers(0, 200, 40)), draw.integers(-1, 4, 40)
    changes = {"item": draw.integers(0, 200, 8), "filter": draw.integers(0, 4, 8)}
    changes["duration"] = draw.choice([0, 0, 9], 8)
    verdicts, delays = ["false"] * 40, []
    for begins, changed, duration in zip(*changes.values(), strict=True):
        answers = [
            s
            for s in range(40)
            if filters[s] in (-1, changed) and begins <= items[s] <= begins + duration + 12
        ]
        delays.append(items[answers[0]] - begins if answers else math.nan)
        for s in answers:
            first = s == answers[0] or verdicts[s] == "detection"
            verdicts[s] = "detection" if first else "duplicate"
    for begins, changed, delay in zip(changes["item"], changes["filter"], delays, strict=True):
        named = [s for s in range(40) if filters[s] == changed and items[s] >= begins]
        if math.isnan(delay) and named and verdicts[named[0]] == "false":
            verdicts[named[0]] = "late"
    found = detection.match(items, filters, changes, 12)
    assert [detection.VERDICTS[v] for v in found.verdicts] == verdicts
    np.testing.assert_array_equal(found.delays, delays)


def test_thresholds_are_chosen_on_separate_quiet_seeds(tmp_path):
    def run(z, changed, seed, alarms):
        config = (
            f"workload.changed = {changed}\nstrategy.monitors = [{{plugin = 'watch', z = {z}}}]"
        )
        make_log(
            tmp_path / f"{z}-{changed}-{seed}.h5",
            [1] * 100,
            seed=seed,
            config=config,
            changes=[(50, 0, 0)] * changed,
            decisions=[(item, "changed", 0) for item in alarms],
        )

    for z, false_alarms, delay in [(1, [5, 6, 7], 1), (2, [5], 4), (3, [], 9)]:
        run(z, 1, 1, [50 + delay])
        run(z, 0, 1, range(50))  # the same seed as the change, so it must not count
        run(z, 0, 2, false_alarms)
    runs = riffle.open_runs(tmp_path)
    curve = runs.tradeoff(horizon=10)
    assert list(zip(curve["false_alarm_rate"], curve["delay"], strict=True)) == [
        (30, 1),
        (10, 4),
        (0, 9),
    ]
    assert set(curve["false_alarms_from"]) == {"separate seeds"}
    assert list(runs.tradeoff(horizon=10, rate=15)["strategy"]) == ["mine (z = 2)"]


def runs_with(folder, costs_by_strategy, config=""):
    for strategy, each in costs_by_strategy.items():
        for seed, cost in enumerate(each):
            if cost is not None:
                path = folder / f"{strategy}-{seed}-{len(config)}.h5"
                make_log(path, [cost] * 10, strategy=strategy, seed=seed, config=config)
    return riffle.open_runs(folder)


def test_paired_comparison_agrees_with_scipy(tmp_path):
    each = {"gt": [10, 20, 30, 45], "x": [11, 23, 32, 49], "y": [12, 19, 33, 44]}
    runs = runs_with(tmp_path, each)
    found = runs.compare("gt").set_index("strategy")
    for name in "xy":
        test = scipy.stats.ttest_rel(each[name], each["gt"])
        assert found.loc[name, "p"] == pytest.approx(test.pvalue)
        assert tuple(found.loc[name, ["low", "high"]]) == pytest.approx(test.confidence_interval())
    assert found.loc["x", "p_holm"] == pytest.approx(2 * found.loc["x", "p"])
    assert found.loc["x", "relative"] == pytest.approx((1 / 10 + 3 / 20 + 2 / 30 + 4 / 45) / 4)
    assert list(runs.summary().query("strategy == 'y'")["regret"]) == [2, -1, 3, -1]


def test_holm():
    adjusted = stats.holm([0.01, 0.04, math.nan, 0.03, 0.005])
    np.testing.assert_allclose(adjusted, [0.03, 0.06, math.nan, 0.06, 0.02])
    assert list(stats.holm([0.6, 0.7])) == [1, 1]


def test_pairs_share_a_setting_and_settings_do_not_count_as_seeds(tmp_path):
    runs_with(tmp_path, {"gt": [10, 20], "x": [11, 23]}, "window = 5")
    runs = runs_with(tmp_path, {"gt": [100, None], "x": [105, 999]}, "window = 50")
    assert list(runs.compare("gt")["difference"].sort_values()) == [2, 5]
    (pooled,) = runs.compare("gt", by=[]).to_dict("records")
    assert (pooled["seeds"], pooled["difference"]) == (2, ((1 + 5) / 2 + 3) / 2)


def test_a_strategy_gains_no_rank_by_failing_on_the_costly_seeds(tmp_path):
    each = {
        "gt": [1, 1, 1, 90],
        "steady": [2, 2, 2, 100],
        "fragile": [3, 3, 3, None],
        "hopeless": [0.5, None, None, None],
    }
    ranking = runs_with(tmp_path, each).ranking()
    assert list(ranking["strategy"]) == ["gt", "steady", "fragile", "hopeless"]
    assert list(ranking["rank"].fillna(0)) == [0, 1, 2, 0]
    assert list(ranking["mean"]) == [1, 2, 3, 0.5]
