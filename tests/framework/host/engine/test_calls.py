"""`calls`, `budget` and `remember`, through the program."""

import select
import shutil
import sqlite3
import subprocess
from pathlib import Path

import h5py
import pytest
from support import metered
from support.logs import contents, table
from support.metered import matches, sets, start, take_receipts

SIXTHS = [0, 6, 12, 18, 24]
RUN = ("run", "case.toml", "--force")
REMEMBER = "--set=remember=paid.db"


@pytest.fixture(autouse=True)
def case(tmp_path, monkeypatch):
    metered.set_up(tmp_path, monkeypatch)


def test_retries_are_charged_and_logged(cli):
    calls = "filters.even.calls={retries=2, backoff=0, overhead=0.5}"
    summary = cli(*RUN, *sets(calls), env={"DOWN": "[4]"}).stdout
    assert take_receipts().count(("even", 4)) == 3
    logged = table("case.h5", "calls")
    assert logged["attempts"].tolist() == [3 if n == 4 else 1 for n in range(30)]
    assert logged["cost"][[3, 4]].tolist() == [1.5, 4.5]
    assert "32 for 30 evaluations" in summary
    assert "agree for all" in cli("verify", "case.h5").stdout


@pytest.mark.parametrize(("column", "value"), [("cost", 9), ("errors", 1), ("attempts", 0)])
def test_verify_catches_a_forged_call(cli, column, value):
    cli(*RUN, *sets("filters.even.calls={overhead=0.5}"))
    with h5py.File("case.h5", "r+") as log:
        log["calls"][column][3] = value
    assert "call" in cli("verify", "case.h5", status=1).stderr


def test_a_filter_that_always_fails_stops_the_run_early(cli):
    rows = "".join(f"{n},x\n" for n in range(1000))
    Path("rows.csv").write_text(f"n,other\n,x\n{rows}")  # A missing value is false without a call.
    down = {"DOWN": "range(1000)"}
    failed = cli(*RUN, *sets("filters.even.calls={}"), env=down, status=1)
    assert "the server is down" in failed.stderr.splitlines()[-1]
    assert len(take_receipts()) < 50


@pytest.mark.parametrize("changes", [[], ["in_flight=8", "filters.even.calls={concurrent=4}"]])
def test_the_budget_is_never_passed(cli, changes):
    stopped = cli(*RUN, *sets("budget=20.5", *changes), status=1)
    assert "budget of 20.5" in stopped.stderr
    assert len(take_receipts()) == 20
    with h5py.File("case.h5") as log:
        assert log.attrs["status"] == "interrupted"
        assert log.attrs["committed_items"] > 0
    cli("verify", "case.h5")


def test_remembered_results_do_not_count_against_the_budget(cli):
    for status in (1, 1, 0):
        cli(*RUN, REMEMBER, *sets("budget=20"), status=status)
    paid = take_receipts()
    assert len(paid) == len(set(paid)) == 45
    assert matches() == SIXTHS


def test_only_what_is_new_or_failed_is_called_again(cli):
    cli(*RUN, REMEMBER, env={"DOWN": "[6]"})
    take_receipts()
    cli(*RUN, REMEMBER)
    assert take_receipts() == [("even", 6), ("third", 6)]
    shutil.copy("case.h5", "paid.h5")
    cli(*RUN, REMEMBER)
    assert contents("case.h5") == contents("paid.h5")
    cli(*RUN, REMEMBER, *sets("filters.even.cost=7"))
    assert take_receipts() == []
    assert table("case.h5", "items")["cost"][1] == 7
    metered.write_rows(31)
    cli(*RUN, REMEMBER, *sets("queries.thirds=['third']"))
    odd = [("third", n) for n in range(1, 30, 2)]
    assert take_receipts() == [*odd, ("even", 30), ("third", 30)]


def test_several_processes_share_the_file(cli):
    runs = [start(*RUN, REMEMBER, "-o", f"{n}.h5", stdout=subprocess.DEVNULL) for n in range(3)]
    assert [run.wait() for run in runs] == [0, 0, 0]
    assert [matches(f"{n}.h5") for n in range(3)] == [SIXTHS] * 3
    take_receipts()
    cli(*RUN, REMEMBER)
    assert take_receipts() == []


def test_another_file_is_refused_and_left_alone(cli):
    with sqlite3.connect("notes.db") as notes:
        notes.execute("CREATE TABLE notes (text)")
    for name, cause in (("notes.db", "another program"), ("rows.csv", "not a database")):
        before = Path(name).read_bytes()
        assert cause in cli(*RUN, f"--set=remember={name}", status=2).stderr
        assert Path(name).read_bytes() == before


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ("in_flight=0", "in_flight"),
        ("budget=-1", "budget"),
        ("filters.even.calls=32", "batch = 32"),
        ("filters.even.calls={bacth=2}", '"batch"'),
        ("filters.even.calls={concurrent=5000}", "1024"),
        ("filters.even.calls={rate=0}", "calls a second"),
        ("filters.even.calls={timeout='soon'}", '"30s"'),
    ],
)
def test_a_bad_setting_is_refused(cli, change, cause):
    assert cause in cli(*RUN, *sets(change), status=2).stderr


def test_a_row_from_a_quiet_pipe_does_not_wait_for_a_batch():
    changes = sets(
        "workload.path='-'",
        "in_flight=64",
        "filters={small={test='n < 5', calls={batch=32}}}",
        "queries={small=['small']}",
    )
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with start(*RUN, "--answers=-", *changes, **pipes) as run:
        run.stdin.write("n\n")
        for n in (3, 7, 4):
            print(n, file=run.stdin, flush=True)
            assert ("small" in run.stdout.readline()) == (n < 5)
    assert run.returncode == 0


@pytest.mark.parametrize("strategy", ["gt", "optimal", "clairvoyant", "riffle", "a-filada"])
def test_strategies_cost_in_flight_about_what_they_cost_alone(cli, strategy):
    Path("case.toml").write_text(
        "[workload]\nplugin = 'synthetic'\nitems = 2000\nfilters = 8\nqueries = 6\n"
        "popularity = [1, 4]\nselectivity = [0.1, 0.7]\n[filters]\n"
        + "".join(f"f{n} = {{ calls = {{ batch = 8 }} }}\n" for n in range(1, 8))
    )
    costs = []
    for in_flight in (1, 64):
        cli(*RUN, "--strategy", strategy, "-o", "case.h5", f"--set=in_flight={in_flight}")
        cli("verify", "case.h5")
        costs.append(table("case.h5", "items")["cost"].mean())
    assert costs[1] == pytest.approx(costs[0], rel=0.03)
    if strategy != "clairvoyant":  # Its peeks cannot wait for a batch.
        assert table("case.h5", "calls")["items"].mean() > 5


def test_a_flight_does_not_rush_to_a_model_whose_price_is_not_known_yet(cli):
    metered.write_rows(400)
    filters = "{model={python='functions:even', calls={concurrent=2}}, few={test='n < 20'}}"
    changes = (
        "strategy=riffle",
        "in_flight=256",
        f"filters={filters}",
        "queries={q=['model','few']}",
    )
    cli(*RUN, *sets(*changes))
    assert len(take_receipts()) < 40


def test_a_trickle_of_rows_does_not_wait_for_a_batch():
    changes = sets("workload.path='-'", "in_flight=5000")
    changes += sets("filters.third={test='n < 5', calls={batch=5000}}", "queries={q=['third']}")
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with start(*RUN, "--answers=-", *changes, **pipes) as run:
        print("n", file=run.stdin)
        sent = 0
        while sent < 1000 and not select.select([run.stdout], [], [], 0.01)[0]:
            print(sent := sent + 1, file=run.stdin, flush=True)
        run.communicate()
    assert sent < 1000


def test_remembered_results_do_not_hide_a_dead_filter(cli):
    metered.write_rows(1000)
    command = (*RUN, REMEMBER, *sets("filters.even.calls={}"))
    cli(*command, "--set=limit=3")
    cli(*command, env={"DOWN": "range(1000)"}, status=1)
    assert len(take_receipts()) < 250


def test_a_dead_batch_is_not_split_to_the_end(cli):
    metered.write_rows(1000)
    Path("dead.py").write_text("def f(n): raise OSError(open('tries', 'a').write('x'))")
    cli(*RUN, *sets("in_flight=512", "filters.even={python='dead:f', calls={batch=512}}"), status=1)
    assert len(Path("tries").read_text()) < 30


def test_a_budget_goes_to_whole_items_and_each_repeat_gets_further(cli):
    changes = sets("in_flight=64", "budget=20", "filters.even.calls={}")
    changes += sets("filters.third={test='n > 3', cost=1}")
    cli(*RUN, REMEMBER, *changes, status=1)
    assert len(table("case.h5", "items")["cost"]) >= 10
    for status in (1, 0):
        cli(*RUN, REMEMBER, *changes, status=status)
