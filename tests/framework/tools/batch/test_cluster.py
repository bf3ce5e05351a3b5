"""`--scheduler`, against a real Dask scheduler and two workers on loopback."""

import contextlib
import json
import signal
import sys

import pytest
from support.batches import (
    all_contents,
    background,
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

LOOPBACK = ("--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0")


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    """The scheduler's address, and the workers' processes."""
    folder = tmp_path_factory.mktemp("dask")
    card = folder / "scheduler.json"
    with contextlib.ExitStack() as stack:

        def start(role, *options):
            command = (sys.executable, "-m", f"distributed.cli.dask_{role}", *LOOPBACK, *options)
            return stack.enter_context(background(*command, cwd=folder))

        start("scheduler", "--port", 0, "--scheduler-file", card)
        wait_until(lambda: card.exists() and card.read_text().endswith("}"))
        address = json.loads(card.read_text())["address"]
        options = (address, "--nthreads", 1, "--no-nanny", "--local-directory", folder)
        yield address, [start("worker", *options) for _ in range(2)]


@pytest.fixture
def crawling(build, tmp_path, cluster):
    """A batch in which each worker is in the middle of a run, until the file `brake` is removed."""
    (tmp_path / "brake").touch()
    write_matrix(
        tmp_path, "seed = { from = 1, to = 6 }", unruly_strategy(build, tmp_path / "brake")
    )
    with background_batch(build, tmp_path, "--scheduler", cluster[0]) as batch:
        wait_until(lambda: len(partial_logs(tmp_path / "out")) == 2)
        yield batch


def test_a_failed_run_is_reported(cli, build, tmp_path, cluster):
    acts = 'strategy.monitors.unruly.act = ["crash", "throw", "print"]'
    write_matrix(tmp_path, acts, unruly_strategy(build))
    done = cli("batch", "e.toml", "-o", "out", "--scheduler", cluster[0], status=1)
    assert all(text in done.stderr for text in ("signal 9", "ideas", "hello from a plugin"))
    assert len(list(tmp_path.glob("out/failed/*.json"))) == 2
    assert len(logs(tmp_path / "out")) == 1


def test_a_malformed_address_is_refused(cli, tmp_path):
    write_matrix(tmp_path, "")
    done = cli("batch", "e.toml", "-o", "out", "--scheduler", "tcp://127.0.0.1:port", status=2)
    assert "check the address" in done.stderr


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL])
def test_the_workers_runs_end_with_the_batch(tmp_path, cluster, crawling, stop):
    runs = [pid for worker in cluster[1] for pid in descendants(worker.pid)]
    assert runs
    crawling.send_signal(stop)
    crawling.wait(20)
    wait_until(lambda: not any(map(is_running, runs)), seconds=20)
    assert partial_statuses(tmp_path / "out") == ["interrupted"] * 2


# Last, since it leaves the cluster with one worker.
def test_a_killed_worker_changes_no_log(cli, tmp_path, cluster, crawling):
    victim = cluster[1][0]
    orphans = descendants(victim.pid)
    assert orphans
    victim.kill()
    wait_until(lambda: not any(map(is_running, orphans)), seconds=20)
    (tmp_path / "brake").unlink()
    assert crawling.wait(120) == 0, crawling.stderr.read()
    cli("batch", "e.toml", "-o", "local")
    assert len(logs(tmp_path / "out")) == 6
    assert all_contents(tmp_path / "out") == all_contents(tmp_path / "local")
