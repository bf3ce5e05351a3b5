"""Kills, full disks and signals lose no committed item, and leave no wrong row.

RIFFLE_KILLS sets how many kills each test tries; `make stress` raises it.
"""

import json
import os
import random
import resource
import signal
import subprocess
import time
from pathlib import Path

import h5py
import numpy as np
import pytest
from support.logs import datasets

KILLS = int(os.environ.get("RIFFLE_KILLS", "12"))
ITEMS = 12_000
CASE = f"""
strategy = "a-filada"
[workload]
plugin = "synthetic"
items = {ITEMS}
filters = 12
queries = 9
popularity = [1, 3]
selectivity = [0.2, 0.9]
"""


@pytest.fixture(autouse=True)
def case(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("case.toml").write_text(CASE)


def read(path):
    with h5py.File(path) as log:
        columns = {
            name: dataset[:]
            for name, dataset in datasets(log).items()
            if not dataset.attrs.get("measured")
        }
        for name, column in columns.items():
            assert len(column) == log[name].parent.attrs["committed_rows"]
        return dict(log.attrs), columns


@pytest.fixture
def whole(cli):
    cli("run", "case.toml", "-o", "whole.h5")
    return read("whole.h5")[1]


@pytest.fixture
def start(build):
    def run(*args, fatal_change=None, log="case.h5", **options):
        env = dict(os.environ)
        if fatal_change is not None:
            env["LD_PRELOAD"] = str(build / "tests/fixtures/hard_times.so")
            env["HARD_TIMES_KILL"] = str(fatal_change)
        Path(log).unlink(missing_ok=True)
        command = [build / "bin/riffle", "run", "case.toml", "-o", log, *args]
        pipes = {"stdout": subprocess.DEVNULL, "stderr": subprocess.PIPE, "text": True}
        return subprocess.Popen(command, env=env, **pipes, **options)

    return run


def assert_is_a_beginning_of(whole, path="case.h5"):
    """Returns the log's attributes."""
    attributes, columns = read(path)
    items = attributes["committed_items"]
    assert len(columns["items/cost"]) == items
    assert attributes["status"] != "complete" or items == ITEMS
    for name in ["evaluations/item", "matches/item", "decisions/item"]:
        assert len(columns[name]) == np.count_nonzero(whole[name] < items)
    for name, column in columns.items():
        np.testing.assert_array_equal(column, whole[name][: len(column)], name)
    return attributes


def committed_so_far():
    try:
        with h5py.File("case.h5") as log:
            return log.attrs["committed_items"]
    except (OSError, KeyError):  # Not there yet, or in the middle of a commit.
        return -1


def wait_until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


@pytest.mark.parametrize("compression", [0, 1])
def test_a_kill_in_the_middle_of_any_write(cli, start, whole, compression):
    def survives(change):
        return start(f"--set=compression={compression}", fatal_change=change).wait() == 0

    low, high = 0, 4096
    assert survives(high)
    while high - low > 64:
        middle = (low + high) // 2
        low, high = (low, middle) if survives(middle) else (middle, high)

    committed, repairs = [], 0
    for change in sorted(random.Random(compression).sample(range(1, low), min(2 * KILLS, low - 1))):
        assert not survives(change)
        if not Path("case.h5").exists():
            assert not committed
            continue
        if committed_so_far() < 0:
            repairs += 1
        else:
            assert_is_a_beginning_of(whole)
        cli("recover", "case.h5")
        attributes = assert_is_a_beginning_of(whole)
        assert attributes["status"] in {"interrupted", "complete"}
        committed.append(attributes["committed_items"])
    assert committed == sorted(committed)
    assert len(set(committed)) > 2
    assert repairs > 0


def test_a_kill_at_a_random_moment(cli, start, whole):
    began = time.monotonic()
    start(fatal_change=0).wait()
    duration = time.monotonic() - began
    moments = random.Random(1)
    for _ in range(KILLS):
        run = start(fatal_change=0)
        wait_until(lambda: committed_so_far() >= 0)
        time.sleep(moments.uniform(0, 0.6 * duration))
        seen = committed_so_far()
        run.kill()
        run.wait()
        cli("recover", "case.h5")
        assert assert_is_a_beginning_of(whole)["committed_items"] >= seen


def assert_fills_safely(whole, run_with_space, cause, log="case.h5"):
    size = Path("whole.h5").stat().st_size
    committed, statuses = [], set()
    for space in np.linspace(size / 4, size * 0.98, 20, dtype=int):
        run = run_with_space(int(space))
        message = run.communicate()[1]
        assert (run.returncode, cause in message) == (1, True), message
        attributes = assert_is_a_beginning_of(whole, log)
        statuses.add(attributes["status"])
        committed.append(attributes["committed_items"])
    assert committed == sorted(committed)
    assert committed[-1] > ITEMS / 2
    assert {"failed"} <= statuses <= {"failed", "running"}


def test_a_limit_on_the_size_of_files(start, whole):
    def run_with_space(space):
        limit = (resource.RLIMIT_FSIZE, (space, space))
        return start(fatal_change=0, preexec_fn=lambda: resource.setrlimit(*limit))

    assert_fills_safely(whole, run_with_space, "File too large")


def test_a_disk_that_fills(start, whole):
    """Mounts a small disk, so it runs only on request."""
    if not os.environ.get("RIFFLE_MOUNT"):
        pytest.skip("RIFFLE_MOUNT is not set")

    def run_with_space(space):
        Path("disk/case.h5").unlink(missing_ok=True)
        subprocess.run(["mount", "-o", f"remount,size={space}", "disk"], check=True)
        return start(fatal_change=0, log="disk/case.h5")

    Path("disk").mkdir()
    subprocess.run(["mount", "-t", "tmpfs", "-o", "size=1m", "tmpfs", "disk"], check=True)
    try:
        assert_fills_safely(whole, run_with_space, "No space left", "disk/case.h5")
    finally:
        subprocess.run(["umount", "disk"], check=True)


@pytest.mark.parametrize("request_to_stop", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_closes_the_log_as_interrupted(cli, start, request_to_stop):
    run = start("--set=workload.items=1e12", "--set=log=windows", "--strategy=na")
    try:
        wait_until(lambda: committed_so_far() >= 0)
        assert "is in use" in cli("recover", "case.h5", status=2).stderr
        run.send_signal(request_to_stop)
        assert run.wait(timeout=60) == 1
    finally:
        run.kill()
    attributes, columns = read("case.h5")
    assert attributes["status"] == "interrupted"
    assert columns["windows/stop"][-1] == attributes["committed_items"]


def test_a_stalled_reader_of_the_answers_holds_up_neither_commits_nor_a_signal(start):
    os.mkfifo("answers")
    run = start("--set=workload.items=1e12", "--answers=answers")
    try:
        with Path("answers").open() as stalled:
            wait_until(lambda: committed_so_far() > 0)
            run.terminate()
            assert run.wait(timeout=60) == 1
            answers = [json.loads(line)["item"] for line in stalled]
    finally:
        run.kill()
    assert "nothing read the answers" in run.stderr.read()
    attributes = read("case.h5")[0]
    assert attributes["status"] == "interrupted"
    assert answers == list(range(len(answers)))
    assert 0 < len(answers) < attributes["committed_items"]


def test_a_slow_run_commits_its_few_rows_before_its_plugin_crashes(cli, start, whole, build):
    monitors = f"['wilson', 'post-exam', '{build}/tests/fixtures/slow_crash.so']"
    assert start(f"--set=strategy.monitors={monitors}").wait() == -signal.SIGSEGV
    assert "interrupted, with 3 items" in cli("recover", "case.h5").stdout
    assert np.array_equal(read("case.h5")[1]["items/cost"], whole["items/cost"][:3])


def test_recover_leaves_a_sound_log_and_other_files_as_they_are(cli, whole):
    sound = Path("whole.h5").read_bytes()
    assert "nothing to mend" in cli("recover", "whole.h5").stdout
    assert Path("whole.h5").read_bytes() == sound

    Path("cut.h5").write_bytes(sound[: len(sound) // 2])
    Path("text.h5").write_text("hello")
    h5py.File("foreign.h5", "w").close()
    with h5py.File("whole.h5", "r+") as log:
        log.attrs["format_version"] = 9
    messages = {
        "cut": "cut short",
        "text": "not a log",
        "foreign": "not a Riffle log",
        "whole": "version 2",
    }
    for name, message in messages.items():
        before = Path(f"{name}.h5").read_bytes()
        assert message in cli("recover", f"{name}.h5", status=2).stderr
        assert Path(f"{name}.h5").read_bytes() == before
