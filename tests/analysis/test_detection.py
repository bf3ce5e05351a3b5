"""The fair scores of monitors, against values worked on paper and against brute force."""

import math

import numpy as np
import pytest
import riffle
from riffle import chance, detection, equal_rates
from support.made_logs import make_log
from support.threshold_sweeps import sweep


def scored(tmp_path, changes, decisions, horizon=10, items=100):
    path = make_log(tmp_path / "a.h5", [1] * items, changes=changes, decisions=decisions)
    (row,) = detection.score(riffle.open_log(path), horizon).to_dict("records")
    return row


def test_a_miss_counts_as_its_duration_and_the_horizon(tmp_path):
    changes = [(20, 0, 0), (40, 1, 6), (95, 2, 0)]  # the last is censored
    row = scored(tmp_path, changes, [(24, "changed", 0)])
    assert (row["delay"], row["restricted_delay"], row["miss_delay"]) == (4, (4 + 16) / 2, 13)
    # Of 100 rotations, ten save 10, 9, ... 1 items on the first change.
    assert row["skill"] == pytest.approx(1 - 20 / (10 - 55 / 100 + 16))


@pytest.mark.parametrize(
    ("alarms", "skill"), [([20], 1), ([], 0), (range(100), 0), (range(3, 100, 5), -0.5)]
)
def test_skill_is_one_at_once_and_nothing_for_silence_or_din(tmp_path, alarms, skill):
    row = scored(tmp_path, [(20, 0, 0)], [(item, "all-changed", -1) for item in alarms])
    assert row["skill"] == pytest.approx(skill)


@pytest.mark.parametrize("seed", range(30))
def test_chance_is_the_mean_over_every_rotation(seed):
    draw = np.random.default_rng(seed)
    count, lowest, highest = draw.integers(1, 25), *[(-1, 0), (0, 4), (-1, 4)][seed % 3]
    items, filters = draw.integers(0, 60, count), draw.integers(lowest, highest, count)
    begins, changed, limits = (draw.integers(0, top, 6) for top in (30, 5, 30))
    delays = [
        [
            min([limit, *(at - begin for at in (items[mine] + offset) % 60 if at >= begin)])
            for offset in range(60)
        ]
        for begin, about, limit in zip(begins, changed, limits, strict=True)
        for mine in [np.isin(filters, (-1, about))]
    ]
    found = chance.rotated_delays(items, filters, changed, limits, 60)
    np.testing.assert_allclose(found, np.mean(delays, axis=1), atol=1e-12)


@pytest.mark.parametrize("period", [1, 8, 400, 2000])
def test_the_clocks_line_is_that_of_a_real_clock(period):
    rings = np.arange(0, 4000, period)
    real = chance.rotated_delays(rings, 0 * rings - 1, np.array([0]), np.array([400]), 4000)
    assert chance.clock_delay(1000 / period, 400) == pytest.approx(real[0])
    assert chance.clock_delay(0, 400) == 400


def test_delays_are_interpolated_and_never_extrapolated(tmp_path):
    runs = sweep(tmp_path, [(5, 20, 20), (1, 300, 300), (1, 100, 100)])
    found = runs.delays_at([0.5, 1, 2, 6])
    assert list(found["status"]) == [
        "always more false alarms",
        "reached",
        "reached",
        "always fewer false alarms",
    ]
    np.testing.assert_allclose(found["restricted_delay"], [math.nan, 100.5, 80.5, math.nan])
    assert list(found["rank"].fillna(0)) == [0, 1, 1, 0]
    between = found.iloc[2]
    assert (between["rate_below"], between["rate_above"]) == (1, 5)
    assert between["restricted_delay_high"] == pytest.approx(80.5 + 12.706 / 2, abs=0.001)
    assert between["clock_delay"] == pytest.approx(400 - 400 * 401 / 2 / 500)
    with pytest.raises(riffle.InputError, match="at least 0"):
        runs.delays_at(-1)


def test_false_alarms_among_changes_give_no_rank(tmp_path):
    found = sweep(tmp_path, [(0, 20, 20)], quiet=False).delays_at(0)
    assert list(found["status"]) == ["no runs without a change"] and found["rank"].isna().all()


def test_runs_without_truth_have_no_delays(tmp_path):
    make_log(tmp_path / "a.h5")
    assert riffle.open_runs(tmp_path).delays_at().empty


def test_a_single_threshold_is_met_at_its_own_rate(tmp_path):
    sweep(tmp_path, [(3, 50, 50)], family="single")
    runs = sweep(tmp_path, [(1, 90, 90), (5, 30, 30)], family="swept")
    assert runs.delays_at().query("family == 'single'")["restricted_delay"].isna().all()
    met = runs.delays_at(None).query("rate == 3")
    assert list(met["family"]) == ["single", "swept"]
    assert (list(met["restricted_delay"]), met["behind"].iloc[1]) == ([50.5, 60.5], 10)
    seeds = equal_rates.by_seed(runs.detection(), runs.setting_axes, [0.1, 3])
    assert list(seeds["restricted_delay"]) == [51, 50, 61, 60]


def test_only_the_first_alarm_after_a_miss_is_late(tmp_path):
    changes = [(10, 0, 0), (10, 1, 0), (10, 2, 0), (60, 2, 0)]
    signals = [
        (12, "changed", 1, "detection"),
        (30, "all-changed", -1, "false"),  # names no filter
        (31, "changed", 0, "late"),
        (32, "changed", 0, "false"),
        (33, "changed", 1, "false"),  # its change was found already
        (61, "changed", 2, "detection"),  # of the second change, and so not late for the first
        (80, "changed", 2, "false"),
    ]
    row = scored(tmp_path, changes, [signal[:3] for signal in signals])
    found = detection.classify(riffle.open_log(tmp_path / "a.h5"), 10)
    assert list(found["verdict"]) == [signal[3] for signal in signals]
    assert (row["late"], row["false_alarms"], row["missed"], row["all_changed"]) == (1, 4, 2, 1)


@pytest.mark.parametrize("log", ["full", "windows"])
def test_hardly_observed_changes_are_those_with_few_evaluations(notebook, log):
    workload = {"plugin": "synthetic", "items": 900, "timing": "synchronous", "changed": 0.5}
    experiment = {"window": 50, "workload": workload, "strategy": {"monitors": ["cusum"]}}
    made = riffle.run(experiment).table("evaluations").query("300 <= item <= 399")
    run = riffle.run(experiment | {"log": log})
    counts = [(made["filter"] == about).sum() for about in run.table("truth/changes")["filter"]]
    few = sum(count < 10 for count in counts)
    assert 0 < few < len(counts)
    assert list(detection.score(run, horizon=99)["hardly_observed"]) == [few]


def test_a_clock_has_no_skill_at_any_period(notebook):
    periods = [10, 25, 50, 100, 200, 300, 350, 400]
    clocks = [{"plugin": "periodic", "id": f"p{n}", "every": n, "shadow": True} for n in periods]
    # The changes must span several periods, or the clock is in or out of step with them.
    experiment = {
        "log": "windows",
        "workload": {"plugin": "synthetic", "items": 6000, "queries": 2, "popularity": [1, 1]},
        "strategy": {"updater": "frozen", "monitors": clocks},
        "matrix": {"seed": list(range(1, 21))},
    }
    means = riffle.batch(experiment, "out", jobs=1).detection().groupby("monitor")
    assert len(means) == len(periods) and (means["missed"].sum() == 0).all()
    assert means["skill"].mean().abs().max() < 0.1
