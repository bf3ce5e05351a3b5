"""What was written against the second release, or stored by it, still works."""

import json
import shutil
import subprocess
import tarfile
from pathlib import Path

import h5py
import numpy as np
import pytest
import riffle
from compatibility import surface
from compatibility.comparison import losses
from support.formulas import pairs
from support.logs import datasets, table

V2 = Path(__file__).parent / "v2"
ITEMS = 200


@pytest.fixture
def copied(tmp_path, monkeypatch):
    shutil.copytree(V2, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)


def test_the_frozen_files_are_unchanged():
    subprocess.run(["sha256sum", "--check", "--quiet", "SHA256SUMS"], cwd=V2, check=True)


@pytest.mark.parametrize("area", surface.AREAS)
def test_no_name_was_removed_or_changed(build, area):
    then = json.loads((V2 / f"surface/{area}.json").read_text())
    assert list(losses(then, surface.AREAS[area](build))) == []


@pytest.mark.parametrize("form", ["built", "source"])
@pytest.mark.usefixtures("copied")
def test_its_plugins_and_its_application_work(cli, build, form):
    folder = build / "tests/compatibility/second" / form
    cli("run", "plugins.toml", "--plugin-path", folder)
    unknown = set(pairs("plugins.h5", "skips"))
    true = {(item, 0) for item in range(ITEMS) if item % 2 or item % 5 < 2}
    assert unknown and set(pairs("plugins.h5", "matches")) == true - unknown
    assert table("plugins.h5", "calls")["items"].max() == 4
    assert table("plugins.h5", "metrics/thrifty/granted")["value"].min() == 0.6
    assert surface.output(folder / "application") == "1 2 3 4 5 6 8 "


@pytest.mark.usefixtures("copied")
def test_a_log_opens_whole(cli):
    assert "the promise bore every skip" in cli("verify", "log.h5").stdout
    cli("report", "log.h5", "--truth", "trace.h5")
    log = riffle.open_log("log.h5")
    with h5py.File("log.h5") as stored:
        assert {"calls", "terms", "skips", "recall", "applicable"} <= set(stored)
        for path, dataset in datasets(stored).items():
            group, column = path.rsplit("/", 1)
            np.testing.assert_array_equal(log.arrays(group, [column])[column], dataset[:], path)


@pytest.mark.parametrize(
    ("name", "command"),
    [("explain", ["log.h5", "--item", "100"]), ("diff", ["other.h5", "log.h5"])],
)
@pytest.mark.usefixtures("copied")
def test_the_json_keeps_its_keys(cli, name, command):
    now = json.loads(cli(name, *command, "--json").stdout)
    then = json.loads(Path(f"{name}.json").read_text())
    del then["notes"]  # which is wording
    assert list(losses(then, now)) == []


@pytest.mark.usefixtures("copied")
def test_the_trace_and_the_remembered_results_give_the_stored_answers(cli):
    replay = ["workload={plugin='trace', path='trace.h5'}", "features={}", "filters={}"]
    for changes in (replay, ["remember=paid.db"]):
        options = [f"--set={change}" for change in [*changes, "promise.recall=1"]]
        cli("run", "experiment.toml", "--force", *options)
        assert pairs("experiment.h5", "matches") == pairs("other.h5", "matches")
    assert not Path("calls.txt").exists()


@pytest.mark.usefixtures("copied")
def test_a_batch_and_its_bundle_open(cli):
    with tarfile.open("batch.tar.gz") as archive:
        archive.extractall(filter="data")
    (failures,) = riffle.open_runs("batch").failures()
    assert [own.filter for own in failures.filters] == ["low"]
    cli("reproduce", "study.tar.gz", "-o", "again")
