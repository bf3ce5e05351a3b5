"""riffle run: the log, the answers and the summary."""

import csv
import hashlib
import itertools
import json
import os
import pty
import re
import subprocess
import tomllib
from pathlib import Path

import h5py
import numpy as np
import pytest
from support.logs import contents, datasets, table

SMALL = """
window = 100
[workload]
plugin = "synthetic"
items = 650
filters = 12
queries = 9
popularity = [1, 3]
selectivity = [0.2, 0.9]
"""


@pytest.fixture(autouse=True)
def case(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("case.toml").write_text(SMALL)


def test_every_monitor_and_updater_logs_the_answers_of_every_filter_and_costs_that_add_up(cli):
    plugins = json.loads(cli("plugins", "--json").stdout)
    monitors = [p["name"] for p in plugins if p["role"] == "monitor"]
    updaters = [p["name"] for p in plugins if p["role"] == "updater"]
    assert monitors and updaters
    drifts = itertools.product(
        ["asynchronous", "synchronous", "periodic"], ["sudden", "incremental", "gradual"]
    )
    pairs = itertools.product(monitors, updaters)
    for seed, (pair, drift) in enumerate(zip(pairs, itertools.cycle(drifts))):
        sets = [f"seed={seed}", f"workload.timing={drift[0]}", f"workload.shape={drift[1]}"]
        common = ["run", "case.toml", "--force", *(f"--set={change}" for change in sets)]
        cli(*common, "-o", "all.h5", "--strategy", "na", "--set", "calibrate=650")
        cli(*common, "--set", "strategy={{monitors=['{}'], updater='{}'}}".format(*pair))

        passed = table("all.h5", "evaluations")["outcome"].reshape(650, 12) == 1
        edges = table("all.h5", "edges")
        truth = [passed[:, edges["filter"][edges["query"] == q]].all(axis=1) for q in range(9)]
        matches = table("case.h5", "matches")
        expected = np.argwhere(np.transpose(truth))
        assert np.array_equal(np.column_stack([matches["item"], matches["query"]]), expected), pair

        evaluations = table("case.h5", "evaluations")
        sums = np.bincount(evaluations["item"], evaluations["cost"])
        assert np.array_equal(table("case.h5", "items")["cost"], sums), pair


def test_the_log_has_the_fixed_layout(cli):
    cli("run", "case.toml", "--strategy", "a-filada", "-o", "log.h5")
    required = {
        "filters": "name",
        "queries": "name",
        "edges": "query filter",
        "guards": "filter guard",
        "plugins": "label role name hash",
        "items": "cost status",
        "evaluations": "item filter outcome cost purpose plugin",
        "matches": "item query",
        "query_errors": "item query",
        "windows": "start stop cost selectivity observations",
        "decisions": "item plugin kind filter statistic threshold",
        "metrics/wilson/tests": "item filter statistic threshold",
        "truth/changes": "item filter before after",
    }
    with h5py.File("log.h5") as log:
        assert (log.attrs["format"], log.attrs["format_version"]) == ("riffle-log", 1)
        assert (log.attrs["status"], log.attrs["committed_items"]) == ("complete", 650)
        for name, columns in required.items():
            assert set(columns.split()) <= set(log[name]), name
        for name, dataset in datasets(log).items():
            assert dataset.attrs["description"], name
            assert len(dataset) == dataset.parent.attrs["committed_rows"], name
        windows = log["windows"]
        assert windows["stop"][:].tolist() == [100, 200, 300, 400, 500, 600, 650]
        assert windows["cost"][:] == pytest.approx(
            np.add.reduceat(log["items/cost"][:], windows["start"][:])
        )
        assert windows["observations"][:].sum() == len(log["evaluations/item"])
        for plugin in json.loads(log.attrs["provenance"])["plugins"]:
            assert plugin["hash"] == hashlib.sha256(Path(plugin["path"]).read_bytes()).hexdigest()


def test_the_stored_config_repeats_the_run(cli):
    cli("run", "case.toml", "--strategy=a-filada", "--set=strategy.monitors.wilson.z=2.5")
    first = contents("case-a-filada.h5")
    assert tomllib.loads(first["config"])["strategy"]["monitors"][0]["z"] == 2.5
    Path("again.toml").write_text(first["config"])
    cli("run", "again.toml")
    assert contents("again.h5") == first
    cli("run", "again.toml", "--force", "--set", "seed=2")
    assert contents("again.h5")["items/cost"] != first["items/cost"]


def test_compression_and_a_windows_log_change_no_value(cli):
    for name, change in {"full": "log=full", "few": "log=windows", "zip": "compression=4"}.items():
        cli("run", "case.toml", "--strategy", "a-filada", "-o", f"{name}.h5", "--set", change)
    full, few, packed = ({**contents(f"{n}.h5"), "config": ""} for n in ["full", "few", "zip"])
    assert packed == full
    assert few == {name: full[name] for name in few}
    assert "decisions/kind" in few
    assert not [name for name in few if name.startswith(("items/", "evaluations/", "metrics/"))]


def test_swapping_a_monitor_is_one_line_and_the_host_names_no_plugin(cli, root):
    for monitor in ["pca", "wilson"]:
        strategy = f"[strategy]\nmonitors = [{{ plugin = '{monitor}' }}]\nupdater = 'resample'"
        Path("case.toml").write_text(SMALL + strategy)
        cli("run", "case.toml", "--force")
        assert monitor.encode() in table("case.h5", "plugins")["name"]
    named = re.compile(r"\b(pca|wilson|edge-greedy|filada|synthetic|resample|post-exam)\b", re.I)
    framework = root / "framework"
    sources = set(framework.rglob("*.?pp")) - set(framework.glob("include/**/*"))
    assert sources
    assert [path.name for path in sources if named.search(path.read_text())] == []


def test_the_summary_agrees_with_the_log(cli):
    done = cli("run", "case.toml", "--strategy", "a-filada")
    assert done.stderr == ""
    evaluations = table("case-a-filada.h5", "evaluations")
    answering, probing = np.bincount(evaluations["purpose"], evaluations["cost"]) / 650
    every = table("case-a-filada.h5", "filters")["cost"].sum()
    assert f"{answering:.4g} answering + {probing:.4g} probing" in done.stdout
    assert f"{100 * (1 - (answering + probing) / every):.1f}% over" in done.stdout
    changes = (table("case-a-filada.h5", "decisions")["kind"] == b"changed").sum()
    assert f"wilson: {changes} changed" in done.stdout


def test_a_terminal_gets_a_progress_bar(build):
    reader, terminal = pty.openpty()
    subprocess.run([build / "bin/riffle", "run", "case.toml"], stderr=terminal, check=True)
    os.close(terminal)
    assert b"/650 items" in os.read(reader, 10_000)


def test_answers_keep_names_as_text(cli):
    names = ["=SUM(A1)", 'a,"b";c', "007", "søft\nline"]
    queries = "\n".join(f"{json.dumps(name)} = ['f{i}']" for i, name in enumerate(names))
    Path("case.toml").write_text(f"{SMALL}[queries]\n{queries}")
    done = cli("run", "case.toml", "--answers", "-")
    answers = [json.loads(line) for line in done.stdout.splitlines()]
    matches = table("case.h5", "matches")
    assert [a["item"] for a in answers] == list(range(650))
    assert [(a["item"], name) for a in answers for name in a["matches"]] == [
        (item, names[query]) for item, query in zip(matches["item"], matches["query"], strict=True)
    ]
    assert "cost an item" in done.stderr

    cli("run", "case.toml", "--force", "--answers", "answers.csv")
    with Path("answers.csv").open(newline="") as file:
        cells = [row["matches"] for row in csv.DictReader(file)]
    seen = {tuple(a["matches"]): cell for a, cell in zip(answers, cells, strict=True)}
    assert seen["=SUM(A1)", 'a,"b";c'] == '\'=SUM(A1);a,"b"\\;c'
    assert seen["007",] == "'007"


@pytest.mark.parametrize(
    ("strategy", "message"),
    [
        ("{monitors=['thrower']}", 'monitor "thrower" failed: out of ideas'),
        ("{orderer='repeater'}", 'orderer "repeater" failed: at item 250 it picked'),
    ],
)
def test_a_faulty_plugin_leaves_a_failed_log_with_all_before_it(cli, build, strategy, message):
    Path("mine").mkdir()
    Path("mine/faulty.so").symlink_to(build / "tests/fixtures/faulty.so")
    env = {"RIFFLE_PLUGIN_PATH": "mine"}
    done = cli("run", "case.toml", "--set", f"strategy={strategy}", status=1, env=env)
    assert message in done.stderr
    with h5py.File("case.h5") as log:
        assert (log.attrs["status"], log.attrs["committed_items"]) == ("failed", 250)
        assert message in log.attrs["error"]
        assert len(log["items/cost"]) == log["windows/stop"][-1] == 250
        assert log["items/cost"][:].sum() == pytest.approx(log["evaluations/cost"][:].sum())
        if "thrower" in strategy:
            assert np.array_equal(log["metrics/thrower/spent/value"][:250], log["items/cost"][:])
