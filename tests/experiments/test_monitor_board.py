"""The tables of docs/results/monitors.md, on sweeps worked by hand and on small streams."""

import gzip
import importlib

import numpy as np
import pandas as pd
import pytest
import riffle
from support.threshold_sweeps import sweep


@pytest.fixture
def script(root, build, tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(root)
    monkeypatch.setenv("RIFFLE_PROGRAM", str(build / "bin/riffle"))
    monkeypatch.chdir(tmp_path)
    streams = importlib.import_module("experiments.monitors.streams")
    monkeypatch.setattr(streams, "ITEMS", 1500)
    monkeypatch.setitem(streams.SETTINGS, "seeds", {"quiet": [1, 2], "changing": [3, 4]})
    return lambda name: importlib.import_module(f"experiments.monitors.{name}")


@pytest.fixture
def labels(script, tmp_path, monkeypatch):
    """In place of Reuters' file: two labels, of which `a` turns common halfway."""
    random = np.random.default_rng(1)
    a, b = random.random(2000) < np.repeat([0.1, 0.7], 1000), random.random(2000) < 0.8
    rows = "".join(f"story,{one:d},{other:d}\n" for one, other in zip(a * 1, b * 1, strict=True))
    (tmp_path / "text").mkdir()
    (tmp_path / "text/reuters.csv.gz").write_bytes(gzip.compress(f"text,a,b\n{rows}".encode()))
    monkeypatch.setenv("RIFFLE_DATA", str(tmp_path))
    entry = {"record": "reuters", "queries": 2, "popularity": [1, 2], "drifts": 2, "shift": 0.2}
    return script("streams").Real(entry, tmp_path)


def test_every_shipped_monitor_has_one_threshold_to_sweep(script):
    sweeps = script("sweeps")
    assert sorted(sweeps.SETTINGS["monitors"]) == sorted(sweeps.shipped_monitors())
    for parameters in sweeps.SETTINGS["monitors"].values():
        assert sum(isinstance(value, list) for value in parameters.values()) == 1


def test_a_sweep_keeps_the_other_parameters_and_whole_numbers(script):
    found = list(script("sweeps").spread("m", {"every": [128, 1], "window": 5}).values())
    assert found == [{"plugin": "m", "every": 2**n, "window": 5} for n in range(7, -1, -1)]
    assert all(isinstance(entry["every"], int) for entry in found)


@pytest.mark.parametrize(
    ("rates", "kept"),
    [
        ([0, 0, 1, 9, 50], [4, 2]),
        ([0, 0, 0, 90, 99], [3, 2]),
        ([0, 0, 0, 0, 1], [2, 1]),
        ([7, 8, 9, 9, 9], [5, 4]),
    ],
)
def test_zooming_keeps_thresholds_on_both_sides_of_the_rates(script, rates, kept):
    assert script("sweeps").zoomed([5, 4, 3, 2, 1], rates) == kept


def test_monitors_stand_in_order_of_delay_at_equal_rates(script, tmp_path):
    sweep(tmp_path, [(0, 10, None), (4, 2, None)], family="easy")
    sweep(tmp_path, [(0, 80, 80), (4, 40, 40)], family="thorough")
    sweep(tmp_path, [(0, 350, 350), (1, 300, 300)], family="shy")
    runs = sweep(tmp_path, [(3, 1, 1), (9, 0, 0)], family="noisy", seeds=(2, 4))
    scores = runs.detection()
    table = script("standings").standings(scores.assign(plugin=scores["family"]))
    cells = table["delay at 2"].str.replace(r" ± \d+", "", regex=True)
    # Odd seeds are an item later, a miss counts 400, and 2 false alarms are halfway to 4.
    assert list(cells.items()) == [
        ("`thorough`", "**60**"),
        ("`easy`", "203"),
        ("a blind clock", "240"),
        ("`shy`", "300 †"),
        ("`noisy`", "\N{EN DASH}"),
    ]


def test_a_saving_is_a_share_of_the_cost_without_adaption(script, tmp_path):
    workload = {"plugin": "synthetic", "filters": 12, "queries": 10, "popularity": [1, 4]}
    stream = script("streams").Synthetic({"workload": workload})
    table = script("savings").savings(stream, {"cusum": {"plugin": "cusum"}}, tmp_path / "batch")
    experiment = stream.experiment([3, 4], changing=True)
    experiment["matrix"]["strategy"] = ["na", "cusum"]
    costs = riffle.batch(experiment).summary().pivot(index="seed", columns="family", values="cost")
    saved = 100 * (1 - costs["cusum"] / costs["na"]).mean()
    assert abs(saved) > 0.5
    assert table["influence"]["`cusum`"].replace("\N{MINUS SIGN}", "-").startswith(f"{saved:.1f} ±")
    assert table["resample"]["none"] == "0.0 ± 0.0"


def test_a_real_stream_changes_only_in_the_changing_runs(labels):
    assert not riffle.batch(labels.experiment([1], changing=False))[0].rows("truth/changes")
    (log,) = riffle.batch(labels.experiment([1], changing=True))
    changes = log.table("truth/changes").sort_values("filter")
    assert list(changes["after"] - changes["before"]) == pytest.approx([0.2, -0.2], abs=0.02)
    assert changes["item"].between(500, 999).all()


def test_the_real_order_keeps_the_change_that_redrawing_loses(script, labels, tmp_path):
    table = script("real_rates").real_rates(labels, tmp_path / "alarms")
    rates = pd.to_numeric(table["asked for 0.1"].str.split().str[0]).groupby(table["order"])
    assert rates.min()["real"] >= 0.5 > rates.max()["redrawn"]  # one alarm in the 2,000 items


def test_missing_data_is_named(script, tmp_path, monkeypatch):
    monkeypatch.setenv("RIFFLE_DATA", str(tmp_path))
    with pytest.raises(riffle.InputError, match=r"no \$RIFFLE_DATA/text/reuters\.csv\.gz"):
        script("streams").reuters()
