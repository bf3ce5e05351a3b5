"""The workload `streams`, on files small enough to align by hand."""

import json

import h5py
import numpy as np
import pytest
from support.tabular import outcomes

# minute    00  05  10  15  20
# north     10  40   -  20  30      out of order, and 15 is given twice
# south      -  50  10   -   -      written another way; 15 has an empty cell
NORTH = """time,speed
2024-03-14 08:15,99
2024-03-14 08:20,30
2024-03-14 08:00,10
2024-03-14 08:05,40
2024-03-14 08:15,20
"""
SOUTH = "Speed;Time\r\n50,0;14.03.2024 08:05\r\n10,0;14.03.2024 08:10\r\n;14.03.2024 08:15\r\n"
OWN_QUERIES = '[queries]\nnorth = ["north"]\nsouth = ["south"]\n'


@pytest.fixture
def streams(cli, tmp_path):
    (tmp_path / "north.csv").write_text(NORTH)
    (tmp_path / "south.csv").write_text(SOUTH)

    def run(rest=OWN_QUERIES, strategy="na", status=0, **parameters):
        workload = {"plugin": "streams", "paths": ["*.csv"], "time": "time", "value": "speed"}
        lines = [f"{key} = {json.dumps(value)}\n" for key, value in (workload | parameters).items()]
        (tmp_path / "case.toml").write_text("[workload]\n" + "".join(lines) + rest)
        options = ["--strategy", strategy, "-o", "log.h5", "--force", "--answers", "-"]
        return cli("run", "case.toml", *options, status=status)

    return run


@pytest.mark.parametrize(
    ("parameters", "north", "south"),
    [
        ({"threshold": 25}, "TFFTF", "FFTTT"),
        ({"threshold": 25, "gaps": "missing"}, "TFFTF", "FFTFF"),
        ({"threshold": [30, 50], "compare": ">="}, "FTTFT", "FTFFF"),
        ({"threshold": 10, "compare": "!=", "gaps": "missing"}, "FTFTT", "FTFFF"),
        ({}, "TFFTF", "FFTTT"),  # the medians are 25 and 30
        ({"quantile": 0.9}, "TFFTT", "FFTTT"),  # 37 and 46
        ({"threshold": 25, "step": 600}, "FTF", "FTT"),
        ({"threshold": 25, "step": "10min"}, "FTF", "FTT"),
    ],
)
def test_alignment_and_thresholds(streams, parameters, north, south):
    found = outcomes(streams(**parameters).stdout, ["north", "south"])
    assert found == {"north": north, "south": south}


@pytest.mark.parametrize(
    ("pattern", "step"),
    [
        ("2025-03-03 07:30:00.{}", 0.1),
        ("2025-03-03 07:30:00.00{}", "1ms"),
        ("1500-01-01 00:00:00.0000000{}", 1e-8),
        ("31.12.9999 23:59:59.9999999{}", "1e-8s"),
        ("1740987000.0000000{}", 1e-8),
        ("17409870000000000{}", 10),
        ("1740987{}0000000000", 1e11),
        ("0.{}", 0.1),
        ("0.000000000{}", None),
    ],
)
def test_close_times_stay_apart_and_steps_are_exact(streams, tmp_path, pattern, step):
    # Each step has a slow reading at its very start; every other one ends with a fast one.
    rows = [f"{pattern.format(f'{digit}0')},10" for digit in range(10)]
    rows += [f"{pattern.format(f'{digit}9')},90" for digit in range(1, 10, 2)]
    (tmp_path / "north.csv").write_text("\n".join(["time,speed", *rows]))

    def slow(**parameters):
        done = streams(
            '[queries]\nq = ["north"]\n', paths=["north.csv"], threshold=50, **parameters
        )
        return outcomes(done.stdout, "q")["q"]

    assert slow() == "TTF" * 5
    assert step is None or slow(step=step) == "TF" * 5


@pytest.mark.parametrize(
    ("times", "literal"),
    [
        (["1740987000000000001", "1740987000000000002"], "1740987000000000002"),
        (["-1740987000.000000002", "-1740987000.000000001"], "-1740987000.000000001"),
        (["1e-10", "2e-10"], "2e-10"),
        (["9999-12-31 23:59:59.999999998", "9999-12-31 23:59:59.999999999"], "'{}'"),
    ],
)
def test_the_time_column_keeps_every_digit(streams, tmp_path, times, literal):
    (tmp_path / "north.csv").write_text("time,speed\n" + "".join(f"{t},1\n" for t in times))
    test = f"time == {literal.format(times[1])}"
    rest = f'[filters]\nf = {{ test = "{test}" }}\n[queries]\nq = ["f"]\n'
    assert outcomes(streams(rest, paths=["north.csv"]).stdout, "q") == {"q": "FT"}


def test_a_repeated_time_with_another_value_is_reported(streams):
    assert "north.csv: rows that repeat a time with another value: 1" in streams().stderr


def test_the_readings_are_columns_for_the_users_filters(streams):
    rest = """[filters]
fast = { test = "north > 25" }
late = { test = "time >= '2024-03-14 08:10'" }
[queries]
q = ["fast", "late", "south"]
"""
    assert outcomes(streams(rest).stdout, ["q"]) == {"q": "FFTFT"}


def test_random_queries_and_the_truth(streams, tmp_path):
    streams("", strategy="gt", queries=4, popularity=[4, 4], quantile=0.75)
    with h5py.File(tmp_path / "log.h5") as log:
        assert list(log["filters/name"].asstr()) == ["north", "south"]
        assert list(np.bincount(log["edges/filter"])) == [4, 4]
        assert list(log["truth/streams/threshold"]) == [32.5, 40]
        assert list(log["truth/streams/selectivity"]) == [0.6, 0.6]
        assert set(log["evaluations/cost"]) == {1}


@pytest.mark.parametrize(("tell", "first"), [(False, 0), (True, 1)])
def test_told_selectivities_change_the_order(streams, tmp_path, tell, first):
    streams('[queries]\nq = ["north", "south"]\n', threshold=[100, 0], told=tell)
    with h5py.File(tmp_path / "log.h5") as log:
        assert log["evaluations/filter"][0] == first


def test_files_of_one_name_are_told_apart_by_folder(streams, tmp_path):
    for folder in "ab":
        (tmp_path / folder).mkdir()
        (tmp_path / folder / "x.csv").write_text(f"time,speed\n1,{ord(folder)}\n")
    done = streams('[queries]\na = ["a/x"]\nb = ["b/x"]\n', paths=["*/x.csv"], threshold=98)
    assert outcomes(done.stdout, "ab") == {"a": "T", "b": "F"}


@pytest.mark.parametrize(
    ("west", "parameters", "message"),
    [
        ("time,speed\n2024-03-14,fast\n", {}, 'west.csv:2: "fast" in column "speed" is not a'),
        ("time,speed\nnoon,1\n", {}, 'west.csv:2: "noon" in column "time" is not a time'),
        ("time,speed\n5,1\n", {}, "west.csv:2: this time is a number"),
        ("time,pace\n5,1\n", {}, 'west.csv: no column is called "speed"'),
        (NORTH, {"threshold": 1, "quantile": 0.5}, "not both"),
        (NORTH, {"step": 1e-10}, "a step is from 1e-9"),
        (NORTH, {"step": "5 weeks"}, 'or a duration such as "5min"'),
        (NORTH, {"threshold": [1, 2]}, "2 thresholds for 3 streams"),
    ],
)
def test_bad_input(streams, tmp_path, west, parameters, message):
    (tmp_path / "west.csv").write_text(west)
    assert message in streams(status=2, **parameters).stderr
