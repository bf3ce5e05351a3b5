"""SpamAssassin's rules, against the file's own counts and an integer program."""

import importlib
import subprocess
import sys

import numpy as np
import pytest
import riffle


@pytest.fixture
def experiment(root, data, tmp_path):
    script = root / "experiments/rules/spamassassin.py"
    subprocess.run([sys.executable, script, tmp_path / "rules.toml"], check=True)
    return "rules.toml"


@pytest.fixture
def rules(root, data, monkeypatch):
    monkeypatch.syspath_prepend(root)
    return importlib.import_module("experiments.rules.spamassassin").load()


def test_every_rule_has_the_files_matches(cli, experiment, rules, tmp_path):
    cli("run", experiment)
    log = riffle.open_log(tmp_path / "rules.h5")
    names = log.table("queries", ["name"])["name"]
    counts = np.bincount(log.arrays("matches", ["query"])["query"], minlength=len(names))
    assert dict(zip(names, counts, strict=True)) == rules.matches


def test_clairvoyant_equals_the_integer_program(cli, experiment, rules, tmp_path):
    solve = importlib.import_module("experiments.rules.cheapest_proof").cheapest_proof
    cli("run", experiment, "--strategy=clairvoyant", "--set=limit=8", "-o", "floor.h5")
    costs = riffle.open_log(tmp_path / "floor.h5").arrays("items", ["cost"])["cost"]
    assert list(costs) == [solve(rules.formulas.values(), row) for row in rules.outcomes()[:8]]
