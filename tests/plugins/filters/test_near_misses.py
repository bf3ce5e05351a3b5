"""Values that are nearly of the kind that a test or a clock expects."""

import io
import json
from datetime import timedelta

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from support.logs import table
from support.tabular import run_table

TENTHS = [f"{8 + tenth / 10:.17g}" for tenth in range(10)]


def parquet(**columns):
    file = io.BytesIO()
    pq.write_table(pa.table(columns), file)
    return file.getvalue()


@pytest.mark.parametrize(
    ("content", "test", "parameters", "expected"),
    [
        (parquet(x=["03/04/2024", "25/04/2024", "31/01/2020"]), "x >= '2024-01-01'", {}, "ETF"),
        ("x\n25/Mar/2019:07:30:00\n03/Mar/2025:07:30:00\n", "x >= '2024-01-01'", {}, "EE"),
        ("x\n2024-01-31\n2024/01/31\n", "x == '2024-01-31'", {"verbatim": ["x"]}, "TF"),
        (parquet(x=np.array([100.0625], np.float16)), "x > 100.061", {}, "T"),
        (parquet(x=[timedelta(milliseconds=400)]), "x > 90", {}, "E"),
        (parquet(x=[timedelta(milliseconds=400)]), "x > 0", {}, "T"),
        (parquet(x=pa.array([-6, -5, 0], pa.duration("us"))), "x >= '-5us'", {}, "FTT"),
        (parquet(x=pa.array([-1, 0, 1], pa.duration("ns"))), "x > '0s'", {}, "FFT"),
    ],
    ids=[
        "date in doubt",
        "unknown date",
        "verbatim",
        "float16",
        "duration",
        "duration and zero",
        "below zero",
        "zero seconds",
    ],
)
def test_a_comparison_is_right_or_an_error(cli, tmp_path, content, test, parameters, expected):
    assert run_table(cli, tmp_path, content, {"q": test}, **parameters)[0]["q"] == expected


@pytest.mark.parametrize(
    ("content", "step", "items"),
    [
        (("t,v\n" + "".join(f"{time},1\n" for time in TENTHS)).encode(), 0.1, 10),
        (parquet(t=pa.array([0, 500, 1000, 1500], pa.duration("ms")), v=[1] * 4), "1s", 2),
    ],
    ids=["17 digits", "durations"],
)
def test_a_reading_falls_in_its_own_step(cli, tmp_path, content, step, items):
    (tmp_path / "in.dat").write_bytes(content)
    (tmp_path / "case.toml").write_text(
        "strategy = 'na'\nqueries = { q = 'in' }\n[workload]\nplugin = 'streams'\n"
        f"paths = ['in.dat']\ntime = 't'\nvalue = 'v'\nthreshold = 2\nstep = {json.dumps(step)}\n"
    )
    cli("run", "case.toml")
    assert len(table(tmp_path / "case.h5", "items")["cost"]) == items


def test_a_time_of_17_digits_falls_in_its_own_window(cli, tmp_path):
    run_table(cli, tmp_path, "time\n" + "\n".join(TENTHS), {"q": "time > 0"})
    cli("run", "case.toml", "--set", "overload={ window = '100ms', deadline = 5 }")
    assert table(tmp_path / "case.h5", "deadlines")["start"].tolist() == list(range(10))


def test_a_respelled_number_is_still_a_number_after_pickling(cli, tmp_path):
    (tmp_path / "mine.py").write_text(
        "import pickle\ndef big(x):\n    return float(pickle.loads(pickle.dumps(x))) > 48\n"
    )
    run_table(cli, tmp_path, "x;y\n48,5;1\n2,25;1\n", {"q": "x > 0"})
    cli("run", "case.toml", "--set", "filters.q={ python = 'mine:big' }")
    assert table(tmp_path / "case.h5", "matches")["item"].tolist() == [0]
