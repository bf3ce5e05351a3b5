"""The synthetic workload does what its logged truth says."""

import numpy as np
import pytest
from support.logs import table


@pytest.fixture
def generate(cli, tmp_path, root):
    def run(*changes):
        log = tmp_path / "log.h5"
        options = [f"--set={change}" for change in changes]
        cli(
            "run",
            root / "experiments/synthetic.toml",
            "--strategy=na",
            "-o",
            log,
            "--force",
            *options,
        )
        return lambda name: table(log, name)

    return run


def test_the_defaults_are_table_two(generate):
    log = generate("workload={plugin='synthetic'}")
    filters, changes = log("filters"), log("truth/changes")
    assert (len(filters["name"]), len(log("queries")["name"])) == (100, 150)
    assert 8 <= filters["cost"].min() < 8.2 < 9.8 < filters["cost"].max() <= 10
    assert 0.22 < filters["selectivity"].max() <= 0.25
    assert set(np.bincount(log("edges")["filter"])) == set(range(20, 31))
    assert len(set(changes["filter"])) == 30
    assert 1000 <= changes["item"].min() < 1200 < 1800 < changes["item"].max() < 2000
    assert changes["after"] - changes["before"] == pytest.approx(0.5)


def test_timing(generate):
    assert set(generate("workload.timing=synchronous")("truth/changes")["item"]) == {1000}
    changes = generate("workload.timing=periodic", "workload.every=800")("truth/changes")
    assert changes["item"].tolist() == [800] * 30 + [1600] * 30 + [2400] * 30
    assert np.array_equal(changes["after"] < changes["before"], changes["before"] > 0.5)


@pytest.mark.parametrize(
    ("shape", "middle", "steps"),
    [("sudden", 0.7, 0), ("incremental", 0.4, 1000), ("gradual", 0.4, 2)],
)
def test_outcomes_follow_the_shape_of_the_change(generate, shape, middle, steps):
    workload = f"shape={shape} timing=synchronous changed=1 duration=1000 selectivity=0.1 shift=0.6"
    log = generate("calibrate=3000", *(f"workload.{change}" for change in workload.split()))
    rates = log("evaluations")["outcome"].reshape(3, -1).mean(axis=1)
    assert rates == pytest.approx([0.1, middle, 0.7], abs=0.03)
    if steps:
        assert len(set(log("truth/transitions")["value"])) == steps


def test_untold_selectivities_start_at_a_half(generate):
    log = generate("workload.told=false", "workload.items=10")
    assert set(log("windows")["selectivity"][0]) == {0.5}
    assert log("truth/selectivity")["value"][:100].max() <= 0.25
