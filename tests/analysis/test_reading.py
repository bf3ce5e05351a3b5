"""Opening logs and folders, starting the program from Python, and exporting."""

import csv
import io
import json
import subprocess
import time

import h5py
import numpy as np
import pandas as pd
import pytest
import riffle
from riffle import costs, export
from support.made_logs import make_log

SMALL = {"plugin": "synthetic", "items": 600, "filters": 12, "queries": 10, "popularity": (2, 4)}


def test_only_committed_rows_about_committed_items_are_read(tmp_path):
    decisions = [(2, "changed", 0), (7, "changed", 1), (8, "changed", 2)]
    path = make_log(tmp_path / "a.h5", range(10), decisions=decisions)
    with h5py.File(path, "r+") as file:
        file.attrs.update(status="running", committed_items=7)
        file["evaluations"].attrs["committed_rows"] = 4
    log = riffle.open_log(path)
    assert list(log.table("items")["cost"]) == list(range(7))
    assert list(log.table("evaluations", ["cost"])["cost"]) == [0, 1, 2, 3]
    assert log.table("decisions", ["kind"]).to_dict("list") == {"kind": ["changed"]}
    assert list(log.by_filter("selectivity").index) == [5]

    runs = riffle.open_runs(path, make_log(tmp_path / "b.h5", strategy="whole"))
    assert list(runs.ranking()["strategy"]) == ["whole"]
    assert [problem.status for problem in runs.problems] == ["running"]


def test_a_column_that_is_not_asked_for_is_not_read(tmp_path):
    path = make_log(tmp_path / "a.h5")
    with h5py.File(path, "r+") as file:
        del file["evaluations/cost"]
        file["evaluations/cost"] = [1.0]
    with h5py.File(path):  # as a notebook may hold it
        log = riffle.open_log(path)
    assert len(log.table("evaluations", ["item"])) == 10
    with pytest.raises(riffle.InputError, match="lacks some of its 10 committed rows"):
        log.table("evaluations", ["cost"])
    with pytest.raises(riffle.InputError, match=r'no column "price"; it has .*purpose'):
        log.table("evaluations", ["price"])
    with pytest.raises(riffle.InputError, match=r'no table "nothing"; it has .*windows'):
        log.table("nothing")


def test_a_log_opens_while_its_run_writes(build, root, tmp_path):
    path = tmp_path / "live.h5"
    endless = ["--set", "workload.items=1000000000", "--set", "log=windows", "--strategy", "na"]
    command = [build / "bin/riffle", "run", root / "experiments/synthetic.toml", "-o", path]
    with subprocess.Popen([*command, *endless], stdout=subprocess.DEVNULL) as writer:
        try:
            deadline = time.monotonic() + 120
            while not (path.exists() and (log := riffle.open_log(path)).items):
                assert time.monotonic() < deadline
                time.sleep(0.2)
            assert (log.status, log.complete) == ("running", False)
            assert log.table("windows", ["stop"])["stop"].iloc[-1] == log.items
            assert (
                "is not complete" in riffle.open_runs(log).report(tmp_path / "r.html").read_text()
            )
        finally:
            writer.kill()
    assert log.table("windows", ["stop"])["stop"].iloc[-1] == log.items


def test_axes_are_found_by_comparing_experiments(notebook):
    logs = [
        riffle.run({"workload": SMALL, **more}, strategy=strategy, overrides=overrides)
        for more in ({}, {"limit": 300})
        for strategy, overrides in [
            ("na", {"log": "windows"}),
            ("a-filada", {}),
            ("a-filada", {"strategy.monitors.wilson.z": np.float64(3)}),
        ]
    ]
    runs = riffle.open_runs(logs)
    assert runs.axes == ["limit", "strategy.monitors.wilson.z"]
    assert runs.strategies == ["na", "a-filada (z = 1.96)", "a-filada (z = 3)"]
    assert list(runs.where(limit=300, family="a-filada").summary()["items"]) == [300, 300]
    assert len(runs.table("items", ["cost"])) == 2 * (600 + 300)
    with h5py.File(logs[1].path) as file:
        stable = file["items/cost"][400:].mean()
        probes = file["evaluations/cost"][:][file["evaluations/purpose"][:] == 1].sum()
    assert runs.summary()["stable"][1] == pytest.approx(stable)
    assert costs.probes_by_plugin(logs[1])["total"].sum() == pytest.approx(probes) and probes > 0


def test_a_dict_is_an_experiment_with_paths_from_the_working_folder(notebook, tmp_path):
    (tmp_path / "rows.csv").write_text("speed\n10\n90\n20\n")
    name = 'slow "ø" \\ 😀.x'
    experiment = {
        "workload": {"plugin": "table", "path": "rows.csv"},
        "filters": {name: {"test": "speed < 50", "cost": 2}},
        "queries": {"jam": [name]},
    }
    log = riffle.run(experiment, "out/a.h5")
    assert (log.filters, list(log.table("matches")["item"])) == ([name], [0, 2])
    assert sorted(path.name for path in tmp_path.iterdir()) == ["out", "rows.csv"]
    with pytest.raises(riffle.InputError, match="force"):
        riffle.run(experiment, "out/a.h5")
    with pytest.raises(riffle.InputError, match=r"experiment:1.*itemz"):
        riffle.run({"workload": {"plugin": "synthetic", "itemz": 5}})
    with pytest.raises(riffle.InputError, match=r"workload\.items is None"):
        riffle.run({"workload": {"plugin": "synthetic", "items": None}})


def test_a_batch_gives_its_runs_and_names_those_that_failed(notebook, faulty_plugins):
    faulty = {"name": "faulty", "monitors": [{"plugin": "thrower"}]}
    experiment = {"workload": SMALL, "matrix": {"strategy": ["gt", "na", faulty], "seed": range(2)}}
    with pytest.warns(UserWarning, match="2 runs failed"):
        runs = riffle.batch(experiment, "out", jobs=1, plugin_path=faulty_plugins)
    assert (len(runs), runs.strategies) == (4, ["gt", "na"])
    assert all("out of ideas" in problem.error for problem in runs.problems)
    assert list(runs.compare("gt")["seeds"]) == [2]


def test_runs_over_different_contents_of_one_file_are_not_paired(notebook, tmp_path):
    experiment = {
        "workload": {"plugin": "table", "path": "rows.csv"},
        "filters": {"big": {"test": "n > 1", "cost": 1}},
        "queries": {"q": ["big"]},
    }
    for strategy, rows in [("na", "1\n2\n"), ("all", "1\n2\n"), ("written", "3\n4\n5\n")]:
        (tmp_path / "rows.csv").write_text("n\n" + rows)
        riffle.run({**experiment, "strategy": strategy}, f"{strategy}.h5")
    assert list(riffle.open_runs(["na.h5", "all.h5"]).setting_axes) == []
    assert list(riffle.open_runs(["na.h5", "written.h5"]).setting_axes) == ["data"]


def test_a_batch_folder_shows_its_current_cells_only(tmp_path):
    (tmp_path / "runs").mkdir()
    make_log(tmp_path / "runs/a.h5")
    make_log(tmp_path / "runs/old.h5", strategy="old")
    cells = [{"id": n, "values": {"seed": ord(n)}, "log": f"runs/{n}.h5"} for n in "aabb"]
    manifest = {"format": "riffle-batch", "format_version": 1, "axes": ["seed"], "cells": cells}
    (tmp_path / "batch.json").write_text(json.dumps(manifest))
    runs = riffle.open_runs(tmp_path)
    assert (len(runs), [(p.run, p.status) for p in runs.problems]) == (
        1,
        [("seed = 98", "not run")],
    )
    (tmp_path / "batch.json").write_text(json.dumps(manifest | {"format_version": 2}))
    with pytest.raises(riffle.InputError, match="format_version 2"):
        riffle.open_runs(tmp_path)


def test_no_control_character_reaches_latex():
    controls = [*range(32), *range(127, 160), 0x2028, 0xDC80]
    names = [f"a{chr(code)}b" for code in controls] + ["\ufeffa \u202eb"]
    lines = export.to_latex(pd.DataFrame({"a\x1bb": names}, dtype=object)).split("\n")
    assert [lines[2], *lines[4:-3]] == [r"a b \\"] * (1 + len(names))


def test_exported_names_stay_text_and_numbers_stay_numbers():
    table = pd.DataFrame({"=name": ["=1+1", "[a_b] 5% & $\\x"], "gap": [-0.123456789, 1234.5678]})
    assert list(csv.reader(io.StringIO(export.to_csv(table)))) == [
        ["'=name", "gap"],
        ["'=1+1", "-0.123456789"],
        ["[a_b] 5% & $\\x", "1234.5678"],
    ]
    lines = export.to_latex(table).splitlines()
    assert lines[0] == r"\begin{tabular}{lr}"
    assert lines[4:6] == [r"=1+1 & $-$0.1235 \\", r"{[}a\_b] 5\% \& \$\textbackslash{}x & 1,235 \\"]


def test_a_mistyped_key_or_value_is_refused_with_those_that_there_are(tmp_path):
    for name, seed, items in [("na", 1, 10), ("mine", 2, 20)]:
        make_log(tmp_path / f"{name}.h5", strategy=name, seed=seed, config=f"limit = {items}")
    runs = riffle.open_runs(tmp_path)
    for wanted, message in [
        ({"limt": 10}, '"limt" is not an axis; there are strategy, family, limit, seed'),
        ({"strategy": "NA"}, "strategy = 'NA'; there are 'mine', 'na'"),
        ({"limit": "10"}, "limit = '10'; there are 10, 20"),
    ]:
        with pytest.raises(riffle.InputError, match=message):
            runs.where(wanted)
    assert len(runs.where(seed=runs.keys()["seed"][0], limit=20.0)) == 1
    assert len(runs.where(strategy="na", seed=2)) == 0
