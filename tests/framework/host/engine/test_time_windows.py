"""Deadline windows that are cut by a column of times."""

from support.tabular import experiment


def test_items_out_of_order_get_a_warning(cli, tmp_path):
    rows = [f"2025-03-03 7:{minute:02} PM,{minute}" for minute in reversed(range(20))]
    (tmp_path / "rows.csv").write_text("\n".join(["time,n", *rows]))
    case = experiment({"plugin": "table", "path": "rows.csv"}, {"q": "n > 9"})
    (tmp_path / "case.toml").write_text(case + '[overload]\nwindow = "5min"\ndeadline = inf')
    assert 'sort it by "time"' in cli("run", "case.toml").stderr
