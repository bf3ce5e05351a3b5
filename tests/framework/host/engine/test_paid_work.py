"""Signals, hangs and outages lose nothing that was paid for, and spoil nothing."""

import os
import signal
import subprocess
from pathlib import Path

import h5py
import pytest
from support import metered
from support.logs import contents, table
from support.metered import sets, start, take_receipts, wait_for, was_called

RECORD = ("record", "case.toml", "-o", "trace.h5")
WITH_FEATURE = sets(
    "features.label={python='functions:label', cost=2}",
    "filters.ones={test='label contains \"1\"', cost=0}",
)


@pytest.fixture(autouse=True)
def case(tmp_path, monkeypatch):
    metered.set_up(tmp_path, monkeypatch)


def header(path):
    with h5py.File(path, locking=False) as file:
        return file.attrs["status"], file.attrs["committed_items"]


def test_a_result_that_ctrl_c_spoiled_is_not_kept(cli):
    command = (*RECORD, *sets("filters.even.python=functions:child", "remember=paid.db"))
    with start(*command) as recording:
        wait_for(Path("waiting").exists)
        os.killpg(recording.pid, signal.SIGINT)
    assert recording.returncode == 1
    assert header("trace.h5") == ("interrupted", 7)
    assert table("trace.h5", "filter_outcomes")["outcome"][:, 0].all()


@pytest.mark.parametrize("changes", [[], sets("in_flight=8")])
def test_an_outage_is_counted_and_the_same_command_retries_it(cli, changes):
    command = (*RECORD, *WITH_FEATURE, *changes)
    failed = cli(*command, env={"DOWN": "range(10, 16)"}, status=1)
    assert '6 in "even", the first at item 10' in failed.stdout
    assert "retries them" in failed.stderr
    take_receipts()
    cli(*command, env={"DOWN": "[12]"})
    assert {n for _, n in take_receipts()} == set(range(10, 16))
    assert "--redo-errors" in cli(*command).stdout
    assert take_receipts() == []
    assert "errors" not in cli(*command, "--redo-errors").stdout
    assert sorted(take_receipts()) == [("even", 12), ("label", 12), ("third", 12)]
    cli(*command[:3], "clean.h5", *command[4:])
    assert contents("trace.h5") == contents("clean.h5")
    assert not list(Path().glob("trace.h5.*"))


def test_errors_that_stay_do_not_keep_a_recording_from_going_on(cli):
    metered.write_rows(60)
    command, bad = (*RECORD, *sets("filters.even.calls={}")), {"DOWN": "range(1, 40)"}
    for limit in (50, 60):
        cli(*command, f"--set=limit={limit}", env=bad, status=1)
        assert header("trace.h5") == ("complete", limit)


def test_retries_outlast_a_kill(cli):
    cli(*RECORD, env={"DOWN": "range(10, 16)"}, status=1)
    take_receipts()
    with start(*RECORD, env={**os.environ, "HANG": "14"}) as recording:
        wait_for(lambda: was_called("even", 14))
        recording.kill()
    assert header("trace.h5")[1] == 30
    take_receipts()
    cli(*RECORD)
    assert {n for _, n in take_receipts()} == {14, 15}


def test_finished_items_are_committed_while_a_filter_hangs():
    hang = {**os.environ, "HANG": "20"}
    with start("run", "case.toml", env=hang, stderr=subprocess.PIPE) as run:
        try:
            wait_for(lambda: was_called("even", 20))
            wait_for(lambda: header("case.h5") == ("running", 20))
            run.send_signal(signal.SIGINT)
            assert "Ctrl-C again" in run.stderr.readline()
        finally:
            run.kill()


@pytest.mark.parametrize("change", ["log=windows", "overload={window=100000, deadline=inf}"])
def test_a_hangup_closes_the_log(change):
    metered.write_rows(100_000)
    with start("run", "case.toml", *sets(change, "window=100000")) as run:
        wait_for(lambda: was_called("even", 150))
        run.send_signal(signal.SIGHUP)
    assert header("case.h5")[0] == "interrupted"
    assert table("case.h5", "windows")["cost"].sum() >= 150


def test_nohup_still_protects_a_run():
    metered.write_rows(5000)
    ignore = {"preexec_fn": lambda: signal.signal(signal.SIGHUP, signal.SIG_IGN)}
    with start("run", "case.toml", **ignore) as run:
        wait_for(lambda: was_called("even", 1))
        run.send_signal(signal.SIGHUP)
    assert header("case.h5") == ("complete", 5000)


def test_a_recording_under_a_budget_pays_for_nothing_twice(cli):
    metered.write_rows(2)
    for status in (1, 1, 1, 0):
        cli(*RECORD, "--set=budget=1.5", status=status)
    assert len(take_receipts()) == 4
