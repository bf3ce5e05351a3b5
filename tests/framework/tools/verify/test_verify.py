"""riffle verify, and riffle run LOG.h5."""

import shutil
import tomllib
from pathlib import Path

import h5py
import numpy as np
import pytest
from support.logs import contents, table

CASE = """
calibrate = 5
[workload]
plugin = "table"
path = "rows.csv"
[filters]
a = { test = "a < 0.7", cost = 1 }
b = { test = "b < 0.6", cost = 2, after = ["a"] }
c = { test = "c < 0.5", cost = 3 }
d = { test = "d < 0.8", cost = { column = "a" } }
[queries]
p = ["b", "c"]
q = ["c", "d"]
r = ["a", "d"]
"""


@pytest.fixture(autouse=True)
def case(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("case.toml").write_text(CASE)
    rows = np.random.default_rng(1).random((700, 4)).round(3).tolist()
    lines = [
        f"{a},{b},{c if i % 9 else 'broken'},{d},word{i % 7}" for i, (a, b, c, d) in enumerate(rows)
    ]
    Path("rows.csv").write_text("a,b,c,d,text\n" + "\n".join(lines))


def test_it_passes_on_a_log_of_every_shipped_strategy(cli, root):
    entries = tomllib.loads((root / "plugins/strategies.toml").read_text())
    strategies = {name: entry for name, entry in entries.items() if isinstance(entry, dict)}
    assert strategies
    for name, entry in strategies.items():
        changes = []
        if "shedder" in entry:
            changes = ["overload={window=100, deadline=200, text='text'}"]
        elif name == "gt":  # It needs a workload that knows the truth.
            changes = [
                "workload={plugin='synthetic', items=300}",
                "filters={}",
                "queries={q=['f1','f2']}",
            ]
        cli("run", "case.toml", "--strategy", name, *(f"--set={change}" for change in changes))
        assert "agree for all" in cli("verify", f"case-{name}.h5").stdout, name
    assert table("case-shed-random.h5", "items")["status"].any()
    assert len(table("case-na.h5", "query_errors")["item"]) > 0


def test_it_knows_which_queries_apply_in_a_join(cli):
    Path("join.toml").write_text("strategy = 'a-greedy'\nlimit = 500\nworkload.plugin = 'mjoin'")
    cli("run", "join.toml")
    assert len(table("join.h5", "applicable")["item"]) == 500
    assert "agree for all 500 items" in cli("verify", "join.h5").stdout


def delete_row(group, row):
    for column in group.values():
        column[row:-1] = column[row + 1 :]
        column.resize(len(column) - 1, axis=0)
    group.attrs["committed_rows"] -= 1


def drop_a_match(log):
    item = log["matches/item"][100]
    delete_row(log["matches"], 100)
    return item, "gives its matches"


def change_an_answer(log):
    log["matches/query"][100] = (log["matches/query"][100] + 1) % 3
    return log["matches/item"][100], "gives its matches"


def drop_an_evaluation_and_its_cost(log):
    row = np.flatnonzero(log["evaluations/item"][:] == 300)[-1]
    log["items/cost"][300] -= log["evaluations/cost"][row]
    delete_row(log["evaluations"], row)
    return 300, "is undecided"


def change_an_item_cost(log):
    log["items/cost"][300] += 0.01
    return 300, "add up to"


def discount_an_evaluation(log):
    row = np.flatnonzero(log["evaluations/filter"][:] == 2)[200]
    log["evaluations/cost"][row] -= 1
    log["items/cost"][log["evaluations/item"][row]] -= 1
    return log["evaluations/item"][row], "filter 2 was charged 2, but costs 3"


def run_a_filter_twice(log):
    log["evaluations/filter"][1] = 0
    return 0, "filter 0 ran twice"


def run_a_filter_before_its_guard(log):
    log["evaluations/filter"][0] = 1
    return 0, "before its guard"


def change_a_window_cost(log):
    log["windows/cost"][1] += 1
    log["windows/answer_cost"][1] += 1
    return 200, "its items add up to"


def hide_the_calibration(log):
    log["windows/answer_cost"][0] += log["windows/calibration_cost"][0]
    log["windows/calibration_cost"][0] = 0
    return 0, "/windows/answer_cost is"


def shed_an_evaluated_item(log):
    log["items/status"][300] = 1
    return 300, "not marked as answered"


@pytest.mark.parametrize(
    "tamper",
    [
        drop_a_match,
        change_an_answer,
        drop_an_evaluation_and_its_cost,
        change_an_item_cost,
        discount_an_evaluation,
        run_a_filter_twice,
        run_a_filter_before_its_guard,
        change_a_window_cost,
        hide_the_calibration,
        shed_an_evaluated_item,
    ],
)
def test_it_names_the_item_that_was_tampered_with(cli, tamper):
    cli("run", "case.toml", "--set=strategy=na")
    with h5py.File("case.h5", "r+") as log:
        item, fault = tamper(log)
    message = cli("verify", "case.h5", status=1).stderr
    assert f"case.h5: item {item}: " in message
    assert fault in message


def test_it_says_what_it_could_not_check(cli):
    cli("run", "case.toml", "--set=log=windows")
    assert "answers cannot be checked" in cli("verify", "case.h5").stdout
    with h5py.File("case.h5", "r+") as log:
        log.attrs["status"] = "interrupted"
    assert "interrupted, not complete" in cli("verify", "case.h5").stdout


@pytest.mark.parametrize("command", ["verify", "run"])
def test_a_newer_or_damaged_log_is_refused(cli, command):
    cli("run", "case.toml")
    Path("cut.h5").write_bytes(Path("case.h5").read_bytes()[:-5000])
    assert "cut short" in cli(command, "cut.h5", status=2).stderr
    with h5py.File("case.h5", "r+") as log:
        log.attrs["format_version"] = 9
    assert "riffle-log format version 9" in cli(command, "case.h5", status=2).stderr


def test_a_log_repeats_its_run_and_tells_what_has_changed(cli, build):
    shutil.copy(build / "lib/riffle/plugins/orderers/edge-greedy.so", "edge-greedy.so")
    cli("run", "case.toml", "--strategy", "a-filada", "-o", "old.h5")
    Path("case.toml").unlink()
    assert "changed" not in cli("run", "old.h5").stderr
    assert contents("old-again.h5") == contents("old.h5")

    for name in ["rows.csv", "edge-greedy.so"]:
        with Path(name).open("a") as file:
            file.write("\n")
    warnings = cli("run", "old.h5", "--force", "--plugin-path", ".").stderr
    assert "rows.csv has changed" in warnings
    assert 'the orderer "edge-greedy" has changed' in warnings
    assert warnings.count("has changed") == 2
