"""Logs and traces on a file system that has no locks, as some clusters' do not."""

import errno
import fcntl
import os
import subprocess
import sys

import pytest
from support.batches import WORKLOAD, logs, write_matrix
from support.traced import REPLAY


@pytest.fixture
def no_locks(build):
    return {"LD_PRELOAD": str(build / "tests/fixtures/no_locks.so")}


@pytest.mark.parametrize("error", [errno.ENOLCK, errno.EOPNOTSUPP])
def test_a_log_is_verified_recovered_and_repeated(cli, tmp_path, no_locks, error):
    env = no_locks | {"NO_LOCKS": str(error)}
    (tmp_path / "e.toml").write_text(WORKLOAD)
    cli("run", "e.toml", env=env)
    assert "agree for all" in cli("verify", "e.h5", env=env).stdout
    assert "nothing to mend" in cli("recover", "e.h5", env=env).stdout
    cli("run", "e.h5", env=env)


def test_a_trace_is_continued_and_replayed(cli, tmp_path, no_locks):
    (tmp_path / "e.toml").write_text(WORKLOAD)
    (tmp_path / "replay.toml").write_text(REPLAY)
    cli("record", "e.toml", "-o", "trace.h5", env=no_locks)
    assert "recorded before" in cli("record", "e.toml", "-o", "trace.h5", env=no_locks).stdout
    live = cli("run", "e.toml", "--answers", "-").stdout
    assert cli("run", "replay.toml", "--answers", "-", env=no_locks).stdout == live


def test_a_batch_keeps_its_logs_and_python_reads_them(cli, build, tmp_path, no_locks):
    write_matrix(tmp_path, "")
    cli("batch", "e.toml", "-o", "out", env=no_locks)
    before = logs(tmp_path / "out")
    assert "1 finished earlier" in cli("batch", "e.toml", "-o", "out", env=no_locks).stdout
    assert logs(tmp_path / "out") == before
    code = "import riffle; print([log.rows('items') for log in riffle.open_runs('out')])"
    env = os.environ | no_locks | {"PYTHONPATH": str(build / "lib/riffle/python")}
    assert (
        subprocess.check_output([sys.executable, "-c", code], cwd=tmp_path, env=env) == b"[1000]\n"
    )


def test_a_lock_that_is_held_still_counts(cli, tmp_path):
    (tmp_path / "e.toml").write_text(WORKLOAD)
    (tmp_path / "replay.toml").write_text(REPLAY)
    cli("record", "e.toml", "-o", "trace.h5")
    with (tmp_path / "trace.h5").open("rb+") as trace:
        fcntl.flock(trace, fcntl.LOCK_EX)
        assert "is being written" in cli("run", "replay.toml", status=2).stderr
        assert "is being written" in cli("verify", "trace.h5", status=2).stderr
