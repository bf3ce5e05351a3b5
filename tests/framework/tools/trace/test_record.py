"""Recordings that are cut short and continued."""

import shutil
import signal
import subprocess
import time

import h5py
import pytest
from support.logs import contents
from support.traced import MODELS, SYNTHETIC, answers, write_rows

RECORD = ("record", "live.toml", "-o", "trace.h5", "--column", "note")


def with_receipts(folder, ms):
    entry = f'score = {{ model = "number", receipts = "paid.txt", ms = {ms} }}'
    (folder / "live.toml").write_text(MODELS.replace('score = { model = "number" }', entry))


def paid(folder):
    receipts = folder / "paid.txt"
    return [int(line) for line in receipts.read_text().split()] if receipts.exists() else []


def header(path):
    with h5py.File(path) as trace:
        return trace.attrs["status"], trace.attrs["committed_items"]


@pytest.mark.parametrize(
    ("how", "status"), [(signal.SIGINT, "interrupted"), (signal.SIGKILL, "running")]
)
def test_a_stopped_recording_continues_without_paying_again(cli, folder, build, how, status):
    with_receipts(folder, ms=10)
    with subprocess.Popen([build / "bin/riffle", *RECORD], cwd=folder) as process:
        while len(paid(folder)) < 120 and process.poll() is None:  # past the first second's commit
            time.sleep(0.01)
        process.send_signal(signal.SIGSTOP)
        try:
            assert "is in use" in cli(*RECORD, status=2).stderr
        finally:
            process.send_signal(how)
            process.send_signal(signal.SIGCONT)
    found, kept = header(folder / "trace.h5")
    assert found == status
    assert 0 < kept < 200
    if how == signal.SIGINT:
        # A result that comes with the signal may be false, and is not kept.
        assert paid(folder) in (list(range(kept)), list(range(kept + 1)))

    assert "partial = true" in cli("run", "replay.toml", status=2).stderr
    partial = cli("run", "replay.toml", "--set", "workload.partial=true", "--answers", "-")
    assert len(answers(partial)) == kept

    (folder / "paid.txt").unlink()
    assert f"({kept} recorded before)" in cli(*RECORD).stdout
    assert paid(folder) == list(range(kept, 200))
    cli(*RECORD[:3], "whole.h5", *RECORD[4:])
    assert contents(folder / "trace.h5") == contents(folder / "whole.h5")
    assert not list(folder.glob("*.part"))


def test_a_higher_limit_extends_a_trace_and_its_truth(cli, folder):
    (folder / "live.toml").write_text(SYNTHETIC)
    cli("record", "live.toml", "-o", "trace.h5", "--set", "limit=2500")
    assert header(folder / "trace.h5") == ("complete", 2500)
    cli("record", "live.toml", "-o", "trace.h5")
    cli("record", "live.toml", "-o", "whole.h5")
    assert contents(folder / "trace.h5") == contents(folder / "whole.h5")


def test_a_finished_trace_is_left_alone_unless_forced(cli, folder):
    with_receipts(folder, ms=0)
    cli(*RECORD)
    before = (folder / "trace.h5").read_bytes()
    cli(*RECORD)
    cli(*RECORD, "--set", "limit=5", "--set", "strategy=filada", "--set", "window=7")
    assert (folder / "trace.h5").read_bytes() == before
    assert len(paid(folder)) == 200
    cli(*RECORD, "--force")
    assert len(paid(folder)) == 400


def test_a_recording_can_move_to_another_folder(cli, folder):
    cli(*RECORD, "--set", "limit=50")
    (folder / "moved").mkdir()
    for name in ("live.toml", "rows.csv"):
        shutil.move(folder / name, folder / "moved")
    assert "(50 recorded before)" in cli("record", "moved/live.toml", *RECORD[2:]).stdout


def test_another_experiment_is_refused(cli, folder):
    cli(*RECORD, "--set", "limit=50")
    before = (folder / "trace.h5").read_bytes()
    for part, options in {
        "filters": ("--set", "filters.high.test=score > 3"),
        "seed": ("--set", "seed=2"),
        "columns": ("--column", "n"),
    }.items():
        assert f"differs in its {part}" in cli(*RECORD, *options, status=2).stderr
    write_rows(folder / "rows.csv", 201)
    assert "differs in its input files" in cli(*RECORD, status=2).stderr
    assert (folder / "trace.h5").read_bytes() == before


def test_a_pipe_is_recorded_but_not_continued(cli, folder):
    piped = (*RECORD, "--set", "workload.path=-")
    rows = (folder / "rows.csv").read_text()
    cli(*piped, "--set", "limit=50", input=rows)
    assert "from a pipe" in cli(*piped, input=rows, status=2).stderr


def test_a_failure_keeps_the_items_before_it(cli, folder):
    rows = folder / "rows.csv"
    rows.write_text(rows.read_text().replace("\n150,1,", "\n150,-1,"))
    assert "at item 150" in cli(*RECORD, status=2).stderr
    assert header(folder / "trace.h5") == ("failed", 150)


def test_no_other_file_is_replaced(cli, folder):
    cli("run", "live.toml")
    assert "not a trace" in cli("record", "live.toml", "-o", "live.h5", status=2).stderr
    assert "is an input" in cli("record", "live.toml", "-o", "rows.csv", "--force", status=2).stderr
    assert 'did you mean "note"' in cli(*RECORD, "--column", "nose", status=2).stderr
    assert not (folder / "trace.h5").exists()
