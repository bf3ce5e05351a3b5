"""Runs that crash or hang, and batches that are stopped, killed or started twice."""

import json
import os
import signal

import pytest
from support.batches import (
    all_contents,
    background_batch,
    descendants,
    is_running,
    logs,
    partial_logs,
    partial_statuses,
    unruly_strategy,
    wait_until,
    write_matrix,
)

BATCH = ("batch", "e.toml", "-o", "out")
RUNS_TO_KILL = int(os.environ.get("RIFFLE_KILLED_RUNS", "40"))


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"


@pytest.fixture
def brake(build, tmp_path):
    """Four runs that crawl until this file is removed."""
    path = tmp_path / "brake"
    path.touch()
    write_matrix(tmp_path, "seed = { from = 1, to = 4 }", unruly_strategy(build, path))
    return path


def wait_for_runs(out, count):
    wait_until(lambda: len(partial_logs(out)) == count)


def test_failures_are_recorded_and_the_rest_go_on(cli, build, tmp_path, out):
    acts = ["hang", "crash", "crash-in-check", "exit", "throw", "print", "nothing"]
    write_matrix(tmp_path, f"strategy.monitors.unruly.act = {acts}", unruly_strategy(build))
    done = cli(*BATCH, "-j2", "--time-limit", "3s", status=1, errors="replace")
    assert "2 done now, 0 finished earlier, 5 failed" in done.stdout
    assert "hello from a plugin" in done.stderr
    assert "\033" not in done.stderr
    assert len(logs(out)) == 2
    failures = [json.loads(path.read_text()) for path in out.glob("failed/*.json")]
    errors = {f["values"]["strategy.monitors.unruly.act"]: f["error"] for f in failures}
    assert "time limit of 3 s" in errors["hang"]
    assert "signal 9" in errors["crash"]
    assert "signal 9" in errors["crash-in-check"]
    assert "exited with status 0" in errors["exit"]
    assert "ideas" in errors["throw"]

    cli(*BATCH, "--set", "strategy.monitors.unruly.act=nothing")
    assert not list(out.glob("failed/*")) + partial_logs(out)


def test_a_failed_run_is_tried_again(cli, out, brake):
    cli(*BATCH, "-j4", "--time-limit", "0.5", status=1)
    assert len(list(out.glob("failed/*"))) == 4
    brake.unlink()
    cli(*BATCH)
    assert len(logs(out)) == 4
    assert not list(out.glob("failed/*")) + partial_logs(out)


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
@pytest.mark.parametrize("children_too", [False, True])
def test_a_signal_closes_the_logs_as_interrupted(build, tmp_path, out, brake, stop, children_too):
    with background_batch(build, tmp_path, "-j2") as batch:
        wait_for_runs(out, 2)
        children = descendants(batch.pid)
        for pid in [batch.pid, *(children if children_too else [])]:
            os.kill(pid, stop)
        assert batch.wait(20) == 1
        assert "interrupted" in batch.stderr.read()
    assert len(children) == 2
    assert not any(map(is_running, children))
    assert partial_statuses(out) == ["interrupted"] * 2
    assert not logs(out)
    assert not list(out.glob("failed/*"))


def test_children_do_not_outlive_a_killed_batch(build, tmp_path, out, brake):
    with background_batch(build, tmp_path, "-j2") as batch:
        wait_for_runs(out, 2)
        children = descendants(batch.pid)
    assert len(children) == 2
    wait_until(lambda: not any(map(is_running, children)), seconds=10)
    assert not logs(out)


def test_a_killed_batch_resumes_to_the_same_logs(cli, build, tmp_path, out):
    seeds = f"seed = {{ from = 1, to = {RUNS_TO_KILL // 2} }}"
    write_matrix(tmp_path, f'strategy = ["na", "a-filada"]\n{seeds}')
    cli("batch", "e.toml", "-o", "whole")
    finished = {}
    for share in (0.1, 0.3, 0.5):
        with background_batch(build, tmp_path, "-j2") as batch:
            wait_until(lambda share=share: len(logs(out)) >= share * RUNS_TO_KILL, seconds=600)
        assert batch.returncode == -signal.SIGKILL
        finished = logs(out) | finished
    assert len(finished) < RUNS_TO_KILL
    cli(*BATCH)
    assert finished.items() < logs(out).items()
    assert len(logs(out)) == RUNS_TO_KILL
    assert all_contents(out) == all_contents(tmp_path / "whole")
    assert not list(out.glob("partial/*"))


def test_two_batches_share_a_folder_only_if_their_cells_agree(cli, build, tmp_path, out, brake):
    with background_batch(build, tmp_path, "-j1") as first:
        wait_for_runs(out, 1)
        assert "is at work in out" in cli(*BATCH, "--set", "window=7", status=2).stderr
        with background_batch(build, tmp_path, "-j1") as second:
            wait_for_runs(out, 2)
            assert sorted(path.name.split("_")[1] for path in partial_logs(out)) == [
                "seed1",
                "seed2",
            ]
            brake.unlink()
            assert (first.wait(60), second.wait(60)) == (0, 0)
    cli("batch", "e.toml", "-o", "whole")
    assert all_contents(out) == all_contents(tmp_path / "whole")


def test_a_plugin_rebuilt_midway_gives_no_log_under_the_old_hash(build, tmp_path, out, brake):
    plugin = tmp_path / "frozen.so"
    original = (build / "lib/riffle/plugins/updaters/frozen.so").read_bytes()
    plugin.write_bytes(original)
    with background_batch(build, tmp_path, "-j1", "--set", "strategy.updater=./frozen.so") as batch:
        wait_for_runs(out, 1)
        plugin.unlink()
        plugin.write_bytes(original + b"rebuilt")
        brake.unlink()
        assert batch.wait(60) == 1
        assert batch.stderr.read().count("has changed since the batch began") == 3
    assert len(logs(out)) == 1
