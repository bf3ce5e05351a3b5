"""What is charged when a feature fails, and in which unit."""

import h5py
import pytest
from support.logs import table

FUNCTIONS = """
def number(n: int):
    return 1 / n

def fragile(score: float):
    assert score != 0.5
    return True
"""

CASE = """
strategy = "all"
[workload]
plugin = "table"
path = "rows.csv"
[features]
score = {{ python = "functions:number"{feature} }}
[filters]
low = {{ test = "score < 0.4"{filter} }}
fragile = {{ python = "functions:fragile"{filter} }}
[queries]
low = ["low"]
fragile = ["fragile"]
"""


@pytest.fixture
def write(tmp_path):
    """The feature fails on the first item, and the filter `fragile` itself on the third."""
    (tmp_path / "functions.py").write_text(FUNCTIONS)
    (tmp_path / "rows.csv").write_text("n,price\n0,10\n1,10\n2,10\n4,10\n")
    return lambda **costs: (tmp_path / "case.toml").write_text(CASE.format(**costs))


@pytest.mark.parametrize("cost", ["10", "{ column = 'price' }"])
def test_a_filter_whose_feature_failed_costs_nothing_live_or_replayed(cli, tmp_path, write, cost):
    write(feature=", cost = 1", filter=f", cost = {cost}")
    assert "about 0.0% over evaluating every filter" in cli("run", "case.toml").stdout
    cli("record", "case.toml", "-o", "trace.h5")
    (tmp_path / "replay.toml").write_text(
        'strategy = "all"\nworkload = { plugin = "trace", path = "trace.h5" }'
    )
    cli("run", "replay.toml")
    for log in ["case.h5", "replay.h5"]:
        assert table(tmp_path / log, "items")["cost"].tolist() == [1, 21, 21, 21]
        cli("verify", log)


def test_verify_spares_no_filter_whose_feature_worked(cli, tmp_path, write):
    write(feature=", cost = 1", filter=", cost = 10")
    cli("run", "case.toml")
    with h5py.File(tmp_path / "case.h5", "r+") as log:
        assert log["evaluations/outcome"][5] == 2
        log["evaluations/cost"][5] = 0
    assert "item 2: filter 1 was charged 0" in cli("verify", "case.h5", status=1).stderr


@pytest.mark.parametrize(
    ("feature", "filter", "unit"),
    [
        ("", "", "s"),
        (", cost = 5", "", ""),
        (", cost = { column = 'price' }", "", ""),
        ("", ", cost = 5", ""),
    ],
)
def test_costs_are_seconds_only_if_all_came_from_the_clock(
    cli, tmp_path, write, feature, filter, unit
):
    write(feature=feature, filter=filter)
    for command in ["run", "record"]:
        cli(command, "case.toml", "-o", f"{command}.h5")
        with h5py.File(tmp_path / f"{command}.h5") as stored:
            assert stored.attrs["cost_unit"] == unit
