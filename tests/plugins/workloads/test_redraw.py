"""Redrawn streams against counts worked out by hand, and against the rows that they drew."""

import h5py
import numpy as np
import pytest
import riffle
from riffle import costs, detection
from riffle.launch import toml_value
from support.logs import contents
from support.traced import MODELS, write_rows

# Of 100 rows, slow is true in 20 and wet in 24: in 16 of the slow and 8 of the others. `faint`
# is all but independent of slow, `odd` is exactly so, and `crawl` is true only where slow is.
ROADS = """
workload = { plugin = "table", path = "roads.csv" }
[filters]
slow = { test = "n < 20", cost = 1.0 }
wet = { test = "wet == 1", cost = 2.0 }
odd = { test = "odd == 1", cost = 3.0 }
faint = { test = "faint == 1", cost = 1.0 }
crawl = { test = "n < 5", cost = 1.0 }
never = { test = "n < 0", cost = 1.0 }
[queries]
jam = ["slow", "wet"]
rest = ["odd", "faint", "crawl", "never"]
"""
SLOW, WET, ODD, FAINT, CRAWL, NEVER = range(6)


def drift(*entries):
    return [dict(zip(("at", "filter", "selectivity"), entry, strict=True)) for entry in entries]


@pytest.fixture
def redraw(cli, tmp_path):
    rows = (f"{n},{int(4 <= n < 28)},{n % 2},{int(10 <= n < 61)}\n" for n in range(100))
    (tmp_path / "roads.csv").write_text("n,wet,odd,faint\n" + "".join(rows))
    (tmp_path / "roads.toml").write_text(ROADS)
    cli("record", "roads.toml", "-o", "trace.h5", "--column", "n")

    def run(*entries, strategy="all", seed=1, status=0, log="run.h5", more="", **workload):
        given = {"plugin": "redraw", "path": "trace.h5", "items": 6000}
        given |= ({"drift": drift(*entries)} if entries else {}) | workload
        start = f"seed = {seed}\nstrategy = {toml_value(strategy)}\n"
        (tmp_path / "case.toml").write_text(f"{start}workload = {toml_value(given)}\n{more}")
        done = cli("run", "case.toml", "-o", log, "--force", status=status)
        return done.stderr if status else riffle.open_log(tmp_path / log)

    return run


def truth_at(log, item):
    known = log.table("truth/selectivity").query(f"item <= {item}")
    return known.drop_duplicates("filter", keep="last").sort_values("filter")["value"].to_numpy()


def assert_outcomes_follow_the_truth(log, start, stop):
    seen = log.table("evaluations").query(f"{start} <= item < {stop} and outcome < 2")
    rates = seen.groupby("filter")["outcome"].agg(["mean", "size"])
    truth = truth_at(log, start)[rates.index]
    assert np.all(abs(rates["mean"] - truth) <= 4 * np.sqrt(truth * (1 - truth) / rates["size"]))


def test_a_drift_moves_its_filter_and_those_tied_to_it(redraw):
    log = redraw((2000, "slow", 0.8))
    assert truth_at(log, 1999) == pytest.approx([0.2, 0.24, 0.5, 0.51, 0.05, 0])
    wet, faint = 0.8 * 16 / 20 + 0.2 * 8 / 80, 0.8 * 10 / 20 + 0.2 * 41 / 80
    assert truth_at(log, 2000) == pytest.approx([0.8, wet, 0.5, faint, 0.2, 0])
    assert_outcomes_follow_the_truth(log, 0, 2000)
    assert_outcomes_follow_the_truth(log, 2000, 6000)
    changes = log.table("truth/changes", ["item", "filter", "before", "after", "named"])
    expected = [(2000, SLOW, 0.2, 0.8, 1), (2000, WET, 0.24, wet, 0), (2000, CRAWL, 0.05, 0.2, 0)]
    assert changes.to_numpy() == pytest.approx(np.array(expected))
    effective = 1 / (0.8**2 / 20 + 0.2**2 / 80)
    assert list(log.table("truth/weights")["effective_rows"]) == pytest.approx([100, effective])


def test_least_change_decides_what_is_scored_and_not_what_is_logged(redraw):
    for least, scored in ((0, [SLOW, WET, FAINT, CRAWL]), (0.2, [SLOW, WET]), (1, [SLOW])):
        log = redraw((2000, "slow", 0.8), least_change=least, items=2001)
        assert list(detection.true_changes(log)["filter"]) == scored
        moved = log.table("truth/selectivity").query("item > 0")["filter"]
        assert list(moved) == [SLOW, WET, FAINT, CRAWL]


def test_the_change_comes_at_its_very_item(redraw):
    log = redraw((0, "slow", 0), (1500, "slow", 1), (1501, "slow", 0), items=3000)
    slow = log.table("evaluations").query(f"filter == {SLOW} and outcome == 1")
    assert list(slow["item"]) == [1500]
    assert list(log.table("truth/changes").query("named == 1")["item"]) == [1500, 1501]


def test_tied_filters_all_hit_their_targets_and_keep_their_odds_ratio(redraw):
    log = redraw((4000, "slow", 0.1), (2000, "slow", 0.7), (2000, "wet", 0.3))
    for start, targets in ((2000, [0.7, 0.3]), (4000, [0.1, 0.3])):
        assert truth_at(log, start)[:2] == pytest.approx(targets, abs=1e-9)
        assert_outcomes_follow_the_truth(log, start, start + 2000)
        # crawl is 4 of the 4 slow dry rows and 1 of the 16 slow wet ones, which gives P(both).
        slow, wet = targets
        both = (slow - truth_at(log, start)[CRAWL]) * 16 / 15
        ratio = both * (1 - slow - wet + both) / ((slow - both) * (wet - both))
        assert ratio == pytest.approx(16 * 72 / (4 * 8))
    assert costs.stages(log)["varying"] == (2000, 4000)


def test_targets_at_the_edge_of_the_possible_are_met(redraw):
    log = redraw((10, "slow", 0.5), (10, "crawl", 0.5), items=20)
    assert truth_at(log, 10)[[SLOW, CRAWL]] == pytest.approx([0.5, 0.5], abs=1e-4)


def test_without_drift_nothing_changes(redraw):
    strategy = {"monitors": [{"plugin": "periodic", "every": 1000}]}
    log = redraw(strategy=strategy)
    score = detection.score(log).iloc[0]
    assert (score["changes"], score["false_alarm_rate"]) == (0, 1)
    assert costs.stages(log) == {"initial": (0, 6000)}
    counts = np.bincount(log.table("truth/draws")["row"])
    assert len(counts) == 100 and 60 < ((counts - 60) ** 2 / 60).sum() < 150  # chi-squared


def test_the_seed_decides_the_rows_and_a_drift_leaves_those_before_it(redraw):
    def rows(*entries, **options):
        return redraw(*entries, items=500, **options).table("truth/draws")["row"].to_numpy()

    assert (rows() == rows(strategy="random")).all()
    assert (rows() != rows(seed=2)).mean() > 0.9
    assert (rows()[:300] == rows((300, "wet", 0.9))[:300]).all()
    once = contents(redraw((300, "wet", 0.9), items=500).path)
    assert once == contents(redraw((300, "wet", 0.9), items=500).path)


def test_the_oracle_follows_the_truth_and_others_may_be_told_its_start(redraw):
    log = redraw((2000, "slow", 0.8), strategy="gt")
    estimates = log.by_filter("selectivity")
    assert estimates.loc[2000].to_numpy() == pytest.approx(truth_at(log, 1999))
    assert estimates.loc[6000].to_numpy() == pytest.approx(truth_at(log, 2000))
    assert set(log.table("filters")["selectivity"]) == {0.5}
    told = redraw((0, "slow", 0.4), told=True, items=1)
    assert told.table("filters")["selectivity"].to_numpy() == pytest.approx(truth_at(told, 0))


def test_a_kept_column_comes_with_its_row(redraw):
    more = '[filters]\nlast = { test = "n >= 90", cost = 1.0 }\n[queries]\nlast = ["last"]\n'
    log = redraw((100, "slow", 0.5), items=3000, more=more)
    drawn = log.table("truth/draws")
    assert list(log.table("matches")["item"]) == list(drawn.query("row >= 90")["item"])


def test_guards_features_errors_and_costs_are_those_of_the_rows(
    redraw, cli, tmp_path, build, monkeypatch
):
    monkeypatch.setenv("RIFFLE_PLUGIN_PATH", str(tmp_path))
    (tmp_path / "model.so").symlink_to(build / "tests/fixtures/model.so")
    write_rows(tmp_path / "rows.csv", 9000)  # more than one batch of a replay
    (tmp_path / "live.toml").write_text(MODELS)
    cli("record", "live.toml", "-o", "trace.h5", "--force")
    cli("run", "live.toml", "--strategy", "all", "-o", "live.h5")
    live = riffle.open_log(tmp_path / "live.h5")
    log = redraw((3000, "low", 0.1))
    rows = log.table("truth/draws")["row"].to_numpy()
    for table, columns in (
        ("evaluations", ["filter", "outcome", "cost"]),
        ("matches", ["query"]),
        ("query_errors", ["query"]),
    ):
        recorded = live.table(table).set_index("item")
        expected = recorded.loc[rows[np.isin(rows, recorded.index)], columns]
        assert len(expected) > 0
        np.testing.assert_array_equal(log.table(table, columns), expected)

    low, third = log.filters.index("low"), log.filters.index("third")
    assert truth_at(log, 3000)[[low, third]] == pytest.approx([0.1, 2 / 3])  # its guard stays
    assert_outcomes_follow_the_truth(log, 3000, 6000)

    (tmp_path / "turns.toml").write_text('workload.plugin = "turns"\n')
    cli("record", "turns.toml", "-o", "trace.h5", "--force")
    log = redraw(items=200)
    assert list(log.table("applicable")["query"]) == list(log.table("truth/draws")["row"] % 2)


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        (drift((10, "never", 0.1)), '"never" the selectivity 0.1, since it is true in none'),
        (drift((10, "slow", 0.3), (10, "crawl", 0.31)), '10 needs: "slow" 0.3, "crawl" 0.31'),
        (drift((10, "slow", 0), (20, "crawl", 0.1)), '20 needs: "slow" 0, "crawl" 0.1'),
        (drift((10, "slwo", 0.5)), 'no filter "slwo" to drift; name one of "slow", "wet"'),
        (drift((6000, "slow", 0.5)), "item 6000 is past the end of the 6000 items"),
        (drift((5, "slow", 0.5), (5, "slow", 0.6)), '"slow" has two drifts at item 5'),
        (drift((5, "slow", 1.5)), '"selectivity" in "drift" must be a number from 0 to 1, not 1.5'),
        (drift((-1, "slow", 0.5)), '"at" in "drift" must be a whole number of at least 0'),
        ([{"at": 5, "filter": "slow"}], 'must be a table with "at", "filter", "selectivity"'),
        ([{"at": 5, "filter": "slow", "selectivty": 0.5}], 'did you mean "selectivity"'),
        ("slow", 'must be a table with "at"'),
    ],
)
def test_a_drift_that_cannot_be_is_refused_before_the_run(redraw, tmp_path, given, cause):
    said = redraw(drift=given, status=2)
    assert cause in said and "case.toml:3" in said
    assert not (tmp_path / "run.h5").exists()


def test_an_empty_or_unfinished_trace_is_refused(redraw, cli, tmp_path):
    with h5py.File(tmp_path / "trace.h5", "r+") as trace:
        trace.attrs["status"] = "interrupted"
    assert "is unfinished" in redraw(status=2)
    assert redraw(partial=True, items=7).items == 7
    cli("record", "roads.toml", "-o", "trace.h5", "--force", "--set", "limit=0")
    assert "has no items to draw" in redraw(status=2)


def test_a_batch_takes_its_false_alarms_from_the_runs_without_drift(redraw, cli, tmp_path):
    drifts = toml_value([[], drift((2000, "slow", 0.8))])
    redraw(strategy="cusum", more=f'[matrix]\nseed = [1, 2]\n"workload.drift" = {drifts}\n')
    cli("batch", "case.toml", "-o", "runs", "-j", "1")
    curves = riffle.open_runs(tmp_path / "runs").tradeoff()
    assert list(curves["false_alarms_from"]) == ["same seeds"]
    assert curves["delay"][0] < 200
