"""The reader on public data, against the data's own answers and Python's csv module."""

import csv
import gzip
import json
import statistics

import h5py
from support.tabular import run_table


def test_csv_spectrum_reads_as_its_json_says(cli, tmp_path, data):
    files = sorted((data / "csv-spectrum/csvs").glob("*.csv"))
    assert len(files) >= 11
    for file in files:
        rows = json.loads((data / "csv-spectrum/json" / f"{file.stem}.json").read_text())
        tests, expected = {}, {}
        for column, cell in (pair for row in rows for pair in row.items()):
            name, literal = f"q{len(tests)}", cell.replace("'", "''")
            tests[name] = f"{column} == '{literal}'"
            expected[name] = "".join("FT"[row[column] == cell] for row in rows)
        assert run_table(cli, tmp_path, file.read_bytes(), tests)[0] == expected, file.name


def test_tweets_read_as_python_reads_them(cli, tmp_path, data):
    file = data / "text/tweets.csv.gz"
    with gzip.open(file, "rt", newline="") as lines:
        expected = "".join("FT"['"' in row["text"]] for row in csv.DictReader(lines))
    assert (
        run_table(cli, tmp_path, file.read_bytes(), {"q": "text contains '\"'"})[0]["q"] == expected
    )


def test_traffic_sensors_align_as_in_python(cli, tmp_path, root, data):
    files = sorted((data / "traffic").glob("*.csv.gz"))[::90]
    sensors = []
    for file in files:
        with gzip.open(file, "rt", newline="") as lines:
            sensors.append({r["TIMESTAMP"]: int(r["avgSpeed"]) for r in csv.DictReader(lines)})
    times = sorted(set().union(*sensors))
    expected = []
    for sensor in sensors:
        median, speed, slow = statistics.median(sensor.values()), float("nan"), 0
        for time in times:
            speed = sensor.get(time, speed)
            slow += speed < median
        expected.append(slow / len(times))

    paths = "workload.paths=" + json.dumps([str(file) for file in files])
    cli("run", root / "experiments/filada/traffic.toml", "-o", "log.h5", "--set", paths)
    with h5py.File(tmp_path / "log.h5") as log:
        assert len(log["items/cost"]) == len(times)
        assert list(log["truth/streams/selectivity"]) == expected
