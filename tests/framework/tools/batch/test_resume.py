"""Repeating a batch does what is missing or changed, and nothing else."""

import os
import shutil

import pytest
from support.batches import all_contents, cells, logs, write_matrix

BATCH = ("batch", "e.toml", "-o", "out")
STRATEGIES = 'strategy = ["na", "a-filada"]\n'


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"


def test_a_comment_a_stated_default_and_a_new_seed_redo_nothing(cli, tmp_path, out):
    write_matrix(tmp_path, STRATEGIES + "seed = [1, 2]")
    cli(*BATCH)
    before = logs(out)
    write_matrix(tmp_path, "seed = [3, 2, 1]\nwindow = [200]\n" + STRATEGIES, head="# more seeds")
    assert "4 finished, 2 to do" in cli(*BATCH, "--dry-run").stdout
    assert "2 done now, 4 finished earlier" in cli(*BATCH).stdout
    assert before.items() < logs(out).items()


def test_a_rebuilt_plugin_redoes_its_own_cells_and_loses_nothing(cli, build, tmp_path, out):
    (tmp_path / "mine").mkdir()
    shipped = build / "lib/riffle/plugins/monitors/wilson.so"
    plugin = tmp_path / "mine" / "wilson.so"
    shutil.copy(shipped, plugin)
    write_matrix(tmp_path, STRATEGIES)
    command = (*BATCH, "--plugin-path", "mine")
    cli(*command)
    before = logs(out)

    plugin.write_bytes(shipped.read_bytes() + b"rebuilt")
    assert "moved 1 log to out/stale" in cli(*command).stderr
    assert {f"runs/{name}" for name in logs(out)} == {cell["log"] for cell in cells(out)}
    assert [name[:3] for name, _ in before.items() & logs(out).items()] == ["na_"]

    shutil.copy(shipped, plugin)
    assert "0 done now" in cli(*command).stdout
    assert logs(out) == before


def test_an_input_counts_by_its_contents(cli, tmp_path, out):
    rows = tmp_path / "rows.csv"
    rows.write_text("x\n1\n2\n")
    (tmp_path / "e.toml").write_text("""
        workload = { plugin = "table", path = "rows.csv" }
        filters.big = { test = "x > 1", cost = 1 }
        queries.q = ["big"]
        """)
    cli(*BATCH)
    rows.write_text("x\n1\n2\n")
    assert "0 done now" in cli(*BATCH).stdout
    times = rows.stat()
    rows.write_text("x\n3\n2\n")
    os.utime(rows, ns=(times.st_atime_ns, times.st_mtime_ns))
    assert "1 done now" in cli(*BATCH).stdout
    assert len(logs(out)) == 1


def test_a_damaged_log_is_done_again(cli, tmp_path, out):
    write_matrix(tmp_path, "seed = [1, 2]")
    cli(*BATCH)
    whole = all_contents(out)
    os.truncate(out / cells(out)[0]["log"], 5000)
    assert "is damaged" in cli(*BATCH).stderr
    assert all_contents(out) == whole


@pytest.mark.parametrize("name", ["thesis.h5", "batch.json"])
def test_a_folder_of_other_results_is_left_alone(cli, tmp_path, out, name):
    write_matrix(tmp_path, "")
    out.mkdir()
    (out / name).write_text("precious")
    assert name in cli(*BATCH, status=2).stderr
    assert [path.read_text() for path in out.iterdir()] == ["precious"]


@pytest.mark.parametrize("first", [0, 1])
def test_shards_share_the_runs_and_give_the_same_logs(cli, tmp_path, out, first):
    write_matrix(tmp_path, STRATEGIES + "seed = [1, 2, 3]")
    cli("batch", "e.toml", "-o", "whole")
    for done, shard in enumerate(range(first, first + 3), 1):
        cli(*BATCH, "--shard", f"{shard}/3")
        assert len(logs(out)) == 2 * done
    assert all_contents(out) == all_contents(tmp_path / "whole")
    assert cells(out) == cells(tmp_path / "whole")
