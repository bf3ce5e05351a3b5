"""The filter `test`, and the example that shows it."""

import csv
import json
import re

import pytest
from support.tabular import run_table

TABLE = """n,top speed,name,ok,id,at
1,5,it's,TRUE,9007199254740993,1970-01-02
2,6,Ringvej,false,9007199254740992,2024-02-29T23:30:00-01:00
3,7,ring,1,1,2024-03-01T00:30:00.5
,,,,,2024-01-01
x,8,10,maybe,2,soon
"""


def test_each_operator(cli, tmp_path):
    expected = {
        "n < 2": "TFFFE",
        "n<=2": "TTFFE",
        "n == 2.0": "FTFFE",
        "n != 2": "TFTFE",
        "n >= +2": "FTTFE",
        "n > 2e0": "FFTFE",
        "n == 'x'": "FFFFT",
        "top speed > 6": "FFTFT",
        '"Top Speed" > 6': "FFTFT",
        "name == 'it''s'": "TFFFF",
        'name != "ring"': "TTFFT",
        "name < 'a'": "FTFFT",
        "name contains 'ing'": "FTTFF",
        "name contains 'Ring'": "FTFFF",
        "name matches '(?i)^ring'": "FTTFF",
        r"name matches '^\d+$'": "FFFFT",
        "ok == true": "TFTFE",
        "ok == 'true'": "TFTFF",
        "id == 9007199254740993": "TFFFF",
        "at == '2024-03-01 00:30'": "FTFFF",
        "at > '2024-03-01 00:30'": "FFTFE",
        "at < 1970-01-03": "TFFFE",
    }
    tests = {f"q{i}": test for i, test in enumerate(expected)}
    found, messages = run_table(cli, tmp_path, TABLE, tests)
    assert {tests[name]: letters for name, letters in found.items()} == expected
    assert '"x" in "n" is not a number' in messages


@pytest.mark.parametrize(
    ("test", "message"),
    [
        ("n = 2", "it needs one of < <= == != >= >"),
        ("< 2", "names no column"),
        ("n <", "must follow the operator"),
        ("n < 2,5", "not a number like 12.5"),
        ("name == ring", "put a text in quotes"),
        ("name == 'ring", "never closed"),
        ("n > 1 and n < 3", "a test is one comparison"),
        ("name matches '('", "RE2"),
        ("at < '03/04/2024'", "two readings"),
        ("nmae == 'x'", "nmae"),
    ],
)
def test_a_bad_test_is_refused_with_its_line(cli, tmp_path, test, message):
    refusal = run_table(cli, tmp_path, TABLE, {"q": test}, status=2)[1]
    assert "case.toml:6" in refusal
    assert message in refusal


def test_the_example_agrees_with_python(cli, root):
    done = cli("run", root / "experiments/examples/readings.toml", "-o", "log.h5", "--answers", "-")
    expected = []
    for row in csv.DictReader((root / "data/readings.csv").read_text().splitlines()):
        slow = row["speed"] != "" and float(row["speed"]) < 30
        jam = slow and int(row["count"]) >= 20
        wet = re.search("rain|sleet", row["note"].lower())
        holds = {
            "jam": jam,
            "ring-jam": jam and row["road"] == "Ring Road",
            "wet-rush": slow and wet and row["time"] >= "2025-03-03 07:30",
        }
        expected.append({query for query in holds if holds[query]})
    assert [set(json.loads(line)["matches"]) for line in done.stdout.splitlines()] == expected
    assert len(set().union(*expected)) == 3
