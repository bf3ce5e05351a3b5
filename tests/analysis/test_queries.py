"""The analysis knows a formula from a conjunction of the same filters."""

from pathlib import Path

import pytest
import riffle
from riffle import positives
from support.formulas import RandomFormulas


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


# Seed 0's feature fails three times in a row, which `riffle record` reports as an outage.
@pytest.mark.parametrize(("seed", "status"), [(0, 1), (1, 0), (2, 0)])
def test_a_trace_gives_the_truth_about_shed_items(cli, seed, status):
    case = RandomFormulas(seed)
    case.write()
    cli("record", "case.toml", "-o", "trace.h5", status=status)
    cli("run", "case.toml", "--set=overload={window=20, deadline=15}")
    found = positives.positives(riffle.open_log("case.h5"), "trace.h5")
    assert set(found.nonzero()[0]) == {item for item, _ in case.answers(True)}


def test_runs_of_other_formulas_are_not_paired(cli):
    Path("case.toml").write_text("workload = { plugin = 'synthetic', items = 50 }")
    formulas = {"a": "'f1 or f2'", "b": "'f1 or not f2'", "c": "{formula='f1 or f2', from=9}"}
    for name, formula in formulas.items():
        cli("run", "case.toml", "-o", f"{name}.h5", f"--set=queries.q={formula}")
    for other in ("b.h5", "c.h5"):
        assert "another formula or span" in cli("diff", "a.h5", other, status=2).stderr
    cli("report", "b.h5", "-o", "b.html")
    assert "q = f1 or not f2" in Path("b.html").read_text()
