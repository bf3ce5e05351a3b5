"""Deadline windows that are cut by a column of times."""

import io

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from support.logs import table
from support.tabular import experiment


def test_items_out_of_order_get_a_warning(cli, tmp_path):
    rows = [f"2025-03-03 7:{minute:02} PM,{minute}" for minute in reversed(range(20))]
    (tmp_path / "rows.csv").write_text("\n".join(["time,n", *rows]))
    case = experiment({"plugin": "table", "path": "rows.csv"}, {"q": "n > 9"})
    (tmp_path / "case.toml").write_text(case + '[overload]\nwindow = "5min"\ndeadline = inf')
    assert 'sort it by "time"' in cli("run", "case.toml").stderr


def window_starts(cli, folder, content, window):
    (folder / "rows").write_bytes(content)
    case = experiment({"plugin": "table", "path": "rows"}, {"q": "n > 0"})
    (folder / "case.toml").write_text(case + f'[overload]\nwindow = "{window}"\ndeadline = inf')
    cli("run", "case.toml", "-o", "log.h5")
    return table(folder / "log.h5", "deadlines")["start"].tolist()


@pytest.mark.parametrize(
    ("before", "after", "window"),
    [
        ("2025-03-03 07:30:00.", "", "100ms"),
        ("1500-01-01T00:00:00.00", "+01:00", "1ms"),
        ("9999-12-31 23:59:59.9999999", "Z", "1e-8s"),
        ("0.", "", "0.1s"),
        ("1740987000.0000000", "", "1e-8s"),
    ],
)
def test_windows_below_a_second_are_exact(cli, tmp_path, before, after, window):
    # Each window has an item at its very start, and one near its end.
    rows = [f"{before}{digit}{last}{after},1" for digit in range(10) for last in (0, 9)]
    content = "\n".join(["time,n", *rows]).encode()
    assert window_starts(cli, tmp_path, content, window) == list(range(0, 20, 2))


def test_windows_of_nanosecond_timestamps(cli, tmp_path):
    times = pa.array([1_740_987_000 * 10**9 + 5 * i for i in range(6)], pa.timestamp("ns"))
    file = io.BytesIO()
    pq.write_table(pa.table({"time": times, "n": [1] * 6}), file)
    assert window_starts(cli, tmp_path, file.getvalue(), "1e-8s") == [0, 2, 4]
