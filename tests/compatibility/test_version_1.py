"""What was written against version 1, or stored by it, still works."""

import subprocess
from pathlib import Path

import h5py
import numpy as np
import pytest
import riffle
from support.logs import datasets, table

V1 = Path(__file__).parent / "v1"


def test_the_frozen_files_are_unchanged():
    subprocess.run(["sha256sum", "--check", "--quiet", "SHA256SUMS"], cwd=V1, check=True)


@pytest.mark.parametrize("form", ["built", "source"])
def test_a_plugin_of_each_role_works(cli, build, tmp_path, form):
    folder = build / "tests/compatibility" / form
    cli("run", V1 / "plugins.toml", "--plugin-path", folder)
    log = tmp_path / "plugins.h5"
    # Each item costs 3, so the deadline admits the newest five of each ten.
    answered = [9, 8, 7, 6, 5, 19, 18, 17, 16, 15]
    evaluations = table(log, "evaluations")
    assert evaluations["item"].tolist() == np.repeat(answered, 2).tolist()
    assert evaluations["filter"].tolist() == [1, 0] * 10
    assert evaluations["purpose"][1::2].tolist() == [item % 3 != 0 for item in answered]
    assert table(log, "matches")["item"].tolist() == [6, 18]
    assert table(log, "metrics/matched/cost")["value"].tolist() == [3] * 10
    assert table(log, "windows")["selectivity"].tolist() == [[0.5, 0.25]]


@pytest.mark.parametrize("name", ["log.h5", "overload.h5"])
def test_a_log_opens_whole(cli, name):
    assert "agree for all 400 items" in cli("verify", V1 / name).stdout
    assert "nothing to mend" in cli("recover", V1 / name).stdout
    cli("report", V1 / name, "-o", "report.html")
    log = riffle.open_log(V1 / name)
    with h5py.File(V1 / name) as stored:
        for path, dataset in datasets(stored).items():
            group, column = path.rsplit("/", 1)
            np.testing.assert_array_equal(log.arrays(group, [column])[column], dataset[:], path)


@pytest.mark.parametrize("source", ["experiment.toml", "log.h5", "trace"])
def test_the_experiment_its_log_and_its_trace_give_the_stored_answers(cli, tmp_path, source):
    if source == "trace":
        changes = [f"--set=workload={{plugin='trace', path='{V1}/trace.h5'}}", "--set=filters={}"]
        cli("run", V1 / "experiment.toml", "-o", "now.h5", *changes)
    else:
        cli("run", V1 / source, "-o", "now.h5")
    for name in ["matches", "edges", "guards", "filters"]:
        np.testing.assert_equal(table(tmp_path / "now.h5", name), table(V1 / "log.h5", name))
    # Its stated selectivity outlasts calibration, in the replay too.
    assert table(tmp_path / "now.h5", "windows")["selectivity"][0, 1] == 0.3
