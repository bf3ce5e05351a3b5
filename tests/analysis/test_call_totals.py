"""/calls in the tables, the report, comparisons and bundles."""

import tarfile

import pytest
import riffle
from riffle import calls

pytestmark = [
    pytest.mark.usefixtures("notebook"),
    pytest.mark.filterwarnings("ignore:.*(had its first error|gets one item at a time)"),
]

ITEMS = 100
MODELS = """
import time

def double(x: list[int]) -> list[int]:
    return [2 * own for own in x]

def is_odd(x: list[int]) -> list[bool]:
    return [own % 2 == 1 for own in x]

def is_third(x: int) -> bool:
    time.sleep(x % 4 / 1000)
    if x == 7:
        raise ValueError("seven")
    return x % 3 == 0
"""
EXPERIMENT = """
in_flight = 50
window = 25
strategy = "written"
workload = { plugin = "table", path = "rows.csv" }
features.doubled = { python = "models:double", cost = 0.1, calls = { batch = 10, overhead = 0.7 } }
queries = { large = ["big", "odd"], thirds = ["third"] }

[filters]
big = { test = "doubled >= 100", cost = 1 }
odd = { python = "models:is_odd", cost = 0.3, calls = { batch = 25 } }
third = { python = "models:is_third", cost = 3, calls = { retries = 1, backoff = 0 } }
"""
REMEMBER = {"remember": "paid.db"}
CONCURRENT = {"filters.third.calls.concurrent": 4}


@pytest.fixture
def run(tmp_path):
    (tmp_path / "rows.csv").write_text("x\n" + "".join(f"{x}\n" for x in range(ITEMS)))
    (tmp_path / "models.py").write_text(MODELS)
    (tmp_path / "e.toml").write_text(EXPERIMENT)
    return lambda name, overrides=None: riffle.run("e.toml", f"{name}.h5", overrides=overrides)


def report(*logs):
    return riffle.open_runs(*(log.path for log in logs)).report("report.html").read_text()


def test_totals(run):
    log = run("a")
    found = calls.totals(log).set_index("name")
    assert found["kind"].to_dict() == {"odd": "filter", "third": "filter", "doubled": "feature"}
    assert found["items"].to_dict() == {"odd": 50, "third": ITEMS, "doubled": ITEMS}
    assert found.loc["doubled", ["calls", "mean_batch"]].tolist() == [10, 10]
    assert found.loc["third", ["calls", "attempts", "errors"]].tolist() == [ITEMS, ITEMS + 1, 1]
    assert found["cost"].sum() + ITEMS == pytest.approx(log.table("items")["cost"].sum())
    page = report(log)
    assert "Mean batch" in page and "wall times" not in page


def test_a_run_without_calls_has_no_totals():
    log = riffle.run({"workload": {"plugin": "synthetic", "items": 20}, "strategy": "written"})
    assert calls.totals(log).empty
    assert "Mean batch" not in report(log)


def test_calls_for_unfinished_items_are_counted(cli, run):
    cli("run", "e.toml", "-o", "cut.h5", "--set", "budget=2", status=1)
    log = riffle.Log("cut.h5")
    assert log.items == 0
    assert calls.totals(log)["items"].sum() >= 1


def test_what_was_remembered_makes_no_difference(run):
    plain, first, again = run("plain"), run("first", REMEMBER), run("again", REMEMBER)
    spared = calls.totals(again).set_index("name")
    assert spared["remembered"].to_dict() == {"odd": 50, "third": ITEMS - 1, "doubled": ITEMS}
    assert riffle.first_difference(plain, first) is None
    assert riffle.first_difference(plain, again) is None
    assert riffle.open_runs(plain.path, again.path).axes == []
    page = report(plain, again)
    assert "remembered in 1 run" in page and "Remembered: 249 of 250 results" in page


@pytest.mark.parametrize(
    ("overrides", "note"),
    [
        ({"in_flight": 1}, None),
        ({"filters.odd.calls.batch": 5}, None),
        ({"budget": 1e6, **REMEMBER}, None),
        ({"features.doubled.calls.overhead": 2}, "different overheads"),
        (CONCURRENT, "B made concurrent calls"),
    ],
)
def test_runs_that_call_differently_are_paired(run, overrides, note):
    notes = riffle.diff(run("a"), run("b", overrides)).notes
    others = [own for own in notes if "ended in error" not in own]
    assert [note in own for own in others] == ([True] if note else [])


def test_as_axes_of_a_matrix(run, tmp_path):
    (tmp_path / "e.toml").write_text(
        EXPERIMENT.replace('strategy = "written"', 'remember = "paid.db"')
        + '[matrix]\nstrategy = ["written", "na"]\nin_flight = [5, 50]\nbudget = [1e6, 1e7]\n'
        + '"filters.odd.calls.batch" = [2, 25]\n'
    )
    with pytest.warns(UserWarning, match="error"):
        runs = riffle.batch("e.toml", "out", jobs=2)
    assert set(runs.axes) == {"in_flight", "budget", "filters.odd.calls.batch"}
    assert not runs.summary()["flag"].any()
    assert len(runs.compare("written").query("strategy == 'na'")) == 8
    assert "Mean batch" in runs.report("report.html").read_text()


def test_a_reproduction_does_the_work_again(cli, run, tmp_path):
    (tmp_path / "kept").mkdir()
    for name in ("first", "again"):
        run(name, {"remember": "kept/paid.db"})
    before = (tmp_path / "kept/paid.db").read_bytes()
    cli("bundle", "again.h5", "-o", "s.tar.gz", "--include", "kept")
    with tarfile.open(tmp_path / "s.tar.gz") as archive:
        assert not [name for name in archive.getnames() if "paid.db" in name]
    assert "again: the same\n" in cli("reproduce", "s.tar.gz", "-o", "new", "--yes").stdout
    assert not calls.totals(riffle.Log("new/runs/again.h5"))["remembered"].any()
    assert not [*(tmp_path / "new").rglob("paid.db*")]
    assert (tmp_path / "kept/paid.db").read_bytes() == before


@pytest.mark.parametrize(("log", "place"), [("full", "at item 30"), ("windows", "items 25 to 49")])
def test_with_concurrency_the_answers_are_compared(cli, run, tmp_path, log, place):
    run("a", CONCURRENT | {"log": log})
    cli("bundle", "a.h5", "-o", "s.tar.gz", "--hashes-only")
    assert "the same in its answers" in cli("reproduce", "s.tar.gz", "-o", "new", "--yes").stdout
    rows = tmp_path / "rows.csv"
    rows.write_text(rows.read_text().replace("\n30\n", "\n32\n"))
    printed = cli("reproduce", "s.tar.gz", "-o", "other", "--yes", status=1).stdout
    assert place in printed and " differ; " in printed
