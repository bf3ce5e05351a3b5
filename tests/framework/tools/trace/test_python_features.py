"""Replays of features computed in Python, which could go wrong without a word."""

from pathlib import Path

import h5py
import pytest
from support.logs import table

FUNCTIONS = """
import time

def words(note):
    time.sleep(0.003)
    return note.split()

def unsure(words):
    return len(words) > 2

def annotated(words: list):
    return len(words) > 2

def defaulted(words: list | None = None):
    return words is not None and len(words) > 2
"""
TABLE = 'strategy = "na"\nworkload = { plugin = "table", path = "rows.csv" }\n'
TRACE = 'strategy = "na"\nworkload = { plugin = "trace", path = "live-trace.h5" }\n'
LIVE = (
    TABLE
    + 'features.words.python = "models:words"\n'
    + 'filters.long.python = "models:defaulted"\nqueries.q = ["long"]\n'
)


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("models.py").write_text(FUNCTIONS)
    rows = [
        f"2025-03-03 7:{minute:02} PM,{'a b c' if minute % 4 == 0 else 'a'}" for minute in range(20)
    ]
    Path("rows.csv").write_text("time,note\n" + "\n".join(rows))
    Path("live.toml").write_text(LIVE)


def run(cli, text, **options):
    Path("case.toml").write_text(text)
    return cli("run", "case.toml", "--force", **options).stderr


def test_a_list_feature_reaches_a_parameter_with_a_default_and_is_never_replayed_as_text(cli):
    run(cli, LIVE)
    assert table("case.h5", "matches")["item"].tolist() == [0, 4, 8, 12, 16]
    cli("record", "live.toml")
    run(cli, TRACE + 'filters.new.python = "models:annotated"\nqueries.q = ["new"]')
    assert table("case.h5", "matches")["item"].tolist() == [0, 4, 8, 12, 16]
    unsure = TRACE + 'filters.new.python = "models:unsure"\nqueries.q = ["new"]'
    run(cli, unsure)
    assert table("case.h5", "matches")["item"].tolist() == [0, 4, 8, 12, 16]
    with h5py.File("live-trace.h5", "r+") as trace:  # as release 0.1 wrote it
        del trace["feature_exact_values"], trace["feature_exact"]
    assert "annotate words" in run(cli, unsure)
    assert len(table("case.h5", "query_errors")["item"]) == 20


def test_a_replay_keeps_the_time_column_and_the_recorded_costs_beside_a_new_filter(cli):
    overload = 'overload = { window = "10min", deadline = 0.005 }\n'
    Path("live.toml").write_text(LIVE + overload)
    cli("record", "live.toml")
    run(cli, TRACE + overload + "filters.new.test = \"words contains 'c'\"\nqueries.q = ['new']")
    deadlines = table("case.h5", "deadlines")
    assert deadlines["wall_clock"].tolist() == [0, 0]
    assert deadlines["shed"].min() >= 8
