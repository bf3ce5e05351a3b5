"""An input that changes while it is read. A filter makes the change, at a known item."""

import h5py
import pytest
from support.logs import table

ROWS = 40_000
CHANGE_AT = 100

FUNCTIONS = """
import os, shutil

def is_old(n: int, kind: str):
    if n == {at}:
        {change}
    return kind.startswith("old")
"""

CASE = """
strategy = "na"
[workload]
plugin = "table"
path = "in.csv"
[filters]
old = { python = "functions:is_old", cost = 1 }
[queries]
old = ["old"]
"""


def rows(kind, count=ROWS):
    return "n,kind\n" + "".join(f"{n},{kind}{'x' * 100}\n" for n in range(count))


@pytest.fixture
def start(cli, tmp_path):
    def run(command, change, new="", status=0):
        (tmp_path / "in.csv").write_text(rows("old"))
        (tmp_path / "new.csv").write_text(new)
        (tmp_path / "functions.py").write_text(FUNCTIONS.format(at=CHANGE_AT, change=change))
        (tmp_path / "case.toml").write_text(CASE)
        return cli(command, "case.toml", "-o", "out.h5", status=status)

    return run


@pytest.mark.parametrize("command", ["run", "record"])
@pytest.mark.parametrize("count", [10, ROWS, ROWS + 10], ids=["shorter", "as long", "longer"])
def test_a_rewritten_input_fails_and_keeps_the_finished_items(start, tmp_path, command, count):
    done = start(command, "shutil.copyfile('new.csv', 'in.csv')", rows("new", count), status=2)
    assert "in.csv has changed" in done.stderr
    with h5py.File(tmp_path / "out.h5") as stored:
        items = stored.attrs["committed_items"]
        assert stored.attrs["status"] == "failed"
        assert CHANGE_AT < items < ROWS
        outcomes = stored["evaluations/outcome" if command == "run" else "filter_outcomes/outcome"]
        assert outcomes[:].sum() == items


@pytest.mark.parametrize(
    ("change", "items"),
    [
        ("print('-1,old', file=open('in.csv', 'a'), flush=True)", ROWS + 1),
        ("os.utime('in.csv')", ROWS),
        ("os.remove('in.csv')", ROWS),
        ("open('functions.py', 'w')", ROWS),
    ],
    ids=["grows", "touched", "removed", "a filter's source, which was read whole"],
)
def test_a_change_that_mixes_no_rows_is_no_error(start, tmp_path, change, items):
    start("run", change)
    assert len(table(tmp_path / "out.h5", "matches")["item"]) == items
