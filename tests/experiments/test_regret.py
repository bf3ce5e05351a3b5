"""The benchmark of regret, and `riffle` on the workloads that are made to mislead it."""

from pathlib import Path

import numpy as np
import pytest

from experiments.regret.cases import CASES
from experiments.regret.drawn import draw
from experiments.regret.regret import PLAIN, bills, ratio
from experiments.regret.workload import Workload


@pytest.fixture(autouse=True)
def program(build: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setenv("RIFFLE_PROGRAM", str(build / "bin" / "riffle"))


def test_a_bill_is_what_the_arrays_say(tmp_path: Path) -> None:
    outcomes = np.array([[0, 1], [1, 0], [2, 0]], np.uint8)
    costs = np.array([[1.0, 10], [2, 20], [4, 40]])
    workload = Workload(outcomes, costs, [["f0", "f1"]], stated=False)
    assert bills(workload, ["written"], tmp_path)["written"] == 1 + 22 + 44


def test_a_seed_draws_one_workload() -> None:
    assert np.array_equal(draw(3).outcomes, draw(3).outcomes)
    assert draw(3).queries == draw(3).queries != draw(4).queries


@pytest.mark.parametrize("name", CASES)
def test_riffle_is_not_misled(name: str, tmp_path: Path) -> None:
    make, most = CASES[name]
    workloads = (make(np.random.default_rng(seed)) for seed in (1, 2, 3))
    assert np.mean([ratio(bills(workload, PLAIN, tmp_path)) for workload in workloads]) <= most
