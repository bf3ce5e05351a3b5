"""Runs in which filters failed: what the batch says of them, and --redo-errors."""

import shutil

import pytest
from support.batches import logs
from support.outages import DOWN, ROWS, UP, set_server, share_in_evaluations, write_batch

BATCH = ("batch", "e.toml", "-o", "out", "-j", 1)
REDO = (*BATCH, "--redo-errors")


def rows(done):
    return {line.split()[0]: line.split()[1:] for line in done.stdout.splitlines()[1:-2]}


def test_a_server_that_goes_down_halfway_fails_the_batch_until_its_runs_are_redone(cli, tmp_path):
    write_batch(tmp_path)
    set_server(tmp_path, UP, UP, DOWN, DOWN)
    cli(*BATCH, status=1)
    done = cli(*BATCH, status=1)  # It does nothing, and still tells.
    assert "a filter failed on every call in 2 runs" in done.stderr
    assert '"judge" failed on' in done.stderr and "the server is down" in done.stderr
    share = share_in_evaluations(tmp_path.glob("out/runs/last*"))
    assert rows(done)["last"] == ["2", "-", "-", "-", "-", f"{share:.1%}", "(2", "flagged)"]
    assert rows(done)["first"][-1] == "0%"

    before = logs(tmp_path / "out")
    assert "2 finished, 2 to do" in cli(*REDO, "--dry-run").stdout
    assert "1 done now" in cli(*REDO, "--shard", "1/2").stdout
    done = cli(*REDO)
    assert "1 done now, 3 finished earlier" in done.stdout and not done.stderr
    changed = {name for name, stamp in logs(tmp_path / "out").items() if stamp != before[name]}
    assert [name[:4] for name in changed] == ["last"] * 2
    assert len(list(tmp_path.glob("out/stale/last*"))) == 2
    assert not list(tmp_path.glob("out/errors/*"))


def test_a_repeat_that_fails_or_has_more_errors_loses_no_log(cli, tmp_path):
    write_batch(tmp_path, ["first"], [1], bad=[7, 8, 9])
    cli(*BATCH)
    before = logs(tmp_path / "out")
    set_server(tmp_path, (100, 110))
    assert "more errors than the earlier log" in cli(*REDO, status=1).stderr
    assert "time limit" in cli(*REDO, "--time-limit", "1ms", status=1).stderr
    assert logs(tmp_path / "out") == before
    assert "0 failed" in cli(*BATCH).stdout


def test_bad_cells_are_told_and_flag_nothing(cli, tmp_path):
    write_batch(tmp_path, ["first", "second", "last"], [1], bad=[3, 77, *range(200, 300)])
    done = cli(*BATCH)
    assert "3 runs had errors" in done.stderr and "flagged" not in done.stdout + done.stderr
    assert len({row[-1] for row in rows(done).values()}) > 1


@pytest.mark.parametrize("head", ["", 'log = "windows"'])
def test_an_outage_within_a_run_flags_it_though_its_pair_had_one_too(cli, tmp_path, head):
    write_batch(tmp_path, head=head)
    set_server(tmp_path, UP, (300, ROWS), UP, (200, ROWS))
    done = cli(*BATCH)
    assert "had an outage" in done.stderr and "more answers are in error" in done.stderr
    assert [row[-2:] for row in rows(done).values()] == [["(1", "flagged)"]] * 2


def test_logs_without_notes_tell_what_they_can(cli, tmp_path):
    write_batch(tmp_path, seeds=[1])
    set_server(tmp_path, UP, DOWN)
    cli(*BATCH, status=1)
    shutil.rmtree(tmp_path / "out/errors")
    assert '"judge" failed on' in cli(*BATCH, status=1).stderr


def test_a_run_gives_its_share_of_errors_and_names_a_filter_that_always_failed(cli, tmp_path):
    write_batch(tmp_path)
    set_server(tmp_path, DOWN)
    done = cli("run", "e.toml")
    assert f"{share_in_evaluations([tmp_path / 'e.h5']):.1%} of evaluations" in done.stdout
    assert 'warning: "judge" failed on every call' in done.stderr
