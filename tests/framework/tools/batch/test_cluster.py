"""`--scheduler`, against a real Dask scheduler and two workers on loopback."""

import contextlib
import functools
import json
import signal
import subprocess
import sys
from types import SimpleNamespace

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
from support.outages import DOWN, set_server, write_batch

LOOPBACK = ("--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0")
# While the file exists, a worker is as one of another Python: it cannot use the client's bytecode.
OTHER_PYTHON = """
import os, cloudpickle.cloudpickle as pickles
def refusing(*parts, make=pickles._make_function):  # Dask runs this file more than once.
    if os.path.exists({flag!r}): raise SystemError("unknown opcode")
    return make(*parts)
pickles._make_function = refusing
"""
TABLE = """
workload = { plugin = "table", path = "rows.csv" }
filters.f = { python = "mine:f", setup = "load", cost = 1 }
queries.q = ["f"]
"""
# The third attempt lasts until it is killed, and every other fails.
FAILS = """
import time
def load():
    with open({folder!r} + "/attempts", "ab", buffering=0) as attempts:
        attempts.write(b".")
        if attempts.tell() == 3: time.sleep(600)
    raise ValueError
def f(x): ...
"""


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    """The scheduler's address, the workers' processes, and the flag of OTHER_PYTHON."""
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
        flag = folder / "other-python"
        (folder / "preload.py").write_text(OTHER_PYTHON.format(flag=str(flag)))
        options += ("--preload", folder / "preload.py")
        add_worker = functools.partial(start, "worker", *options)
        workers = [add_worker(), add_worker()]
        yield SimpleNamespace(address=address, workers=workers, add_worker=add_worker, flag=flag)


@pytest.fixture
def crawling(build, tmp_path, cluster):
    """A batch in which each worker is in the middle of a run, until the file `brake` is removed."""
    (tmp_path / "brake").touch()
    write_matrix(
        tmp_path, "seed = { from = 1, to = 6 }", unruly_strategy(build, tmp_path / "brake")
    )
    with background_batch(build, tmp_path, "--scheduler", cluster.address) as batch:
        wait_until(lambda: len(partial_logs(tmp_path / "out")) == 2)
        yield batch


def test_a_failed_run_is_reported(cli, build, tmp_path, cluster):
    acts = 'strategy.monitors.unruly.act = ["crash", "throw", "print"]'
    write_matrix(tmp_path, acts, unruly_strategy(build))
    done = cli("batch", "e.toml", "-o", "out", "--scheduler", cluster.address, status=1)
    assert all(text in done.stderr for text in ("signal 9", "ideas", "hello from a plugin"))
    assert len(list(tmp_path.glob("out/failed/*.json"))) == 2
    assert len(logs(tmp_path / "out")) == 1


def test_a_run_with_errors_is_redone(cli, tmp_path, cluster):
    write_batch(tmp_path, ["first"], [1])
    set_server(tmp_path, DOWN)
    command = ("batch", "e.toml", "-o", "out", "--scheduler", cluster.address)
    assert "failed on every call" in cli(*command, status=1).stderr
    done = cli(*command, "--redo-errors")
    assert "1 done now" in done.stdout and "had errors" not in done.stderr


def test_workers_may_have_another_python(build, tmp_path, cluster):
    write_matrix(tmp_path, "")
    cluster.flag.touch()
    try:
        with background_batch(build, tmp_path, "--scheduler", cluster.address) as batch:
            assert batch.wait(60) == 0, batch.stderr.read()
    finally:
        cluster.flag.unlink()
    assert len(logs(tmp_path / "out")) == 1


def test_python_code_finds_what_it_would_find_here(cli, tmp_path, cluster):
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", tmp_path / "own"], check=True)
    (next(tmp_path.glob("own/lib/*/site-packages")) / "in_environment.py").touch()
    (tmp_path / "more").mkdir()
    (tmp_path / "more" / "on_path.py").touch()
    (tmp_path / "rows.csv").write_text("x\n1\n")
    (tmp_path / "e.toml").write_text(TABLE)
    (tmp_path / "mine.py").write_text(
        "import in_environment, on_path\ndef load(): open('rows.csv').close()\ndef f(x): ..."
    )
    env = {"RIFFLE_PYTHON_ENV": "own", "PYTHONPATH": "more"}
    cli("batch", "e.toml", "-o", "out", "--scheduler", cluster.address, env=env)
    assert len(logs(tmp_path / "out")) == 1


def test_a_malformed_address_is_refused(cli, tmp_path):
    write_matrix(tmp_path, "")
    done = cli("batch", "e.toml", "-o", "out", "--scheduler", "tcp://127.0.0.1:port", status=2)
    assert "check the address" in done.stderr


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL])
def test_the_workers_runs_end_with_the_batch(tmp_path, cluster, crawling, stop):
    runs = [pid for worker in cluster.workers for pid in descendants(worker.pid)]
    assert runs
    crawling.send_signal(stop)
    crawling.wait(20)
    wait_until(lambda: not any(map(is_running, runs)), seconds=20)
    assert partial_statuses(tmp_path / "out") == ["interrupted"] * 2


# These are last, since they kill workers.
def test_a_killed_worker_changes_no_log(cli, tmp_path, cluster, crawling):
    victim = cluster.workers[0]
    orphans = descendants(victim.pid)
    assert orphans
    victim.kill()
    wait_until(lambda: not any(map(is_running, orphans)), seconds=20)
    (tmp_path / "brake").unlink()
    assert crawling.wait(120) == 0, crawling.stderr.read()
    cli("batch", "e.toml", "-o", "local")
    assert len(logs(tmp_path / "out")) == 6
    assert all_contents(tmp_path / "out") == all_contents(tmp_path / "local")


def test_a_failed_run_is_not_repeated_when_its_worker_leaves(build, tmp_path, cluster):
    (tmp_path / "rows.csv").write_text("x\n1\n")
    (tmp_path / "e.toml").write_text(TABLE + "matrix.seed = [1, 2, 3]")
    (tmp_path / "mine.py").write_text(FAILS.format(folder=str(tmp_path)))
    attempts = tmp_path / "attempts"
    attempts.touch()
    with background_batch(build, tmp_path, "--scheduler", cluster.address) as batch:
        wait_until(lambda: len(list(tmp_path.glob("out/failed/*.json"))) == 2)
        wait_until(lambda: attempts.stat().st_size == 3)
        for worker in cluster.workers:
            worker.kill()
        cluster.add_worker()
        assert batch.wait(120) == 1
    assert attempts.stat().st_size == 4  # only the run that was cut short has had two
