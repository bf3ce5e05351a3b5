"""What the analysis says of runs under a promise."""

from pathlib import Path

import pytest
import riffle
from support.pages import Page
from support.promised import NAMES, truth_of, write_case


@pytest.fixture(autouse=True)
def case(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_case()


def test_the_true_recall_comes_from_a_trace_or_an_exact_run(cli):
    cli("run", "case.toml")
    cli("run", "case.toml", "--set=promise.recall=1", "-o", "exact.h5")
    cli("record", "case.toml", "-o", "trace.h5")
    log = riffle.open_log("case.h5")
    unknown = riffle.promise.recall(log)
    assert list(unknown["true_recall"].isna()) == [True, True, False, True]
    true = [sum(name in own for own in truth_of()) for name in NAMES]
    for truth in ("trace.h5", "exact.h5"):
        found = riffle.promise.recall(log, truth)
        assert list(found["true_recall"]) == list(found["matches"] / [*true, sum(true)])
    with pytest.raises(riffle.InputError, match="does not hold every item's answer"):
        riffle.promise.recall(log, log)

    cli("report", "case.h5", "--truth", "trace.h5")
    page = Page(Path("case.html"))
    assert any(
        row[:1] == ["hot"] and row[-1] == f"{found['true_recall'][0]:.3f}" for row in page.rows
    )
    assert 'Too rare to be skipped, so answered exactly: "rare"' in page.text
    assert "B gives up matches" in cli("diff", "exact.h5", "case.h5").stdout


def test_a_run_that_skips_is_not_ranked_against_an_exact_one_in_silence(cli):
    matrix = "matrix={strategy=['riffle', 'na'], 'promise.recall'=[0.7, 0.9], seed=[1, 2]}"
    printed = cli("batch", "case.toml", "-o", "runs", f"--set={matrix}").stdout
    marked = [line.split()[0] for line in printed.splitlines() if "may skip" in line]
    assert marked == ["riffle", "riffle"]

    runs = riffle.open_runs("runs")
    with pytest.warns(UserWarning) as raised:
        runs.ranking()
    assert any("against exact ones" in str(warning.message) for warning in raised)
    summary = riffle.promise.summary(runs)
    assert list(summary["saving"]) == pytest.approx(list(1 - summary["cost"] / 3))
    assert (summary["true_recall"] < 1).all() and len(summary) == 4

    cli("report", "runs")
    page = Page(Path("runs/report.html"))
    assert "against exact ones" in page.text.rpartition("Ranking")[2]
    assert any("riffle (may skip)" in row for row in page.rows)
    assert "Recall promised" in page.figure_texts()


def test_a_recall_of_one_is_the_same_strategy(cli):
    never = ["--set=filters.rare.test=rare == 2", "--set=promise.scope=pooled"]
    cli("batch", "case.toml", "-o", "runs", "--set=matrix={'promise.recall'=[0.8, 1.0]}", *never)
    runs = riffle.open_runs("runs")
    assert (runs.strategies, runs.axes) == (["riffle"], ["promise.recall"])
    assert riffle.promise.recall(runs[0], runs[1])["true_recall"].notna().all()
    cli("report", "runs")
    rows = [row[:2] for row in Page(Path("runs/report.html")).rows]
    assert ["0.8", "riffle (may skip)"] in rows
    assert ["1", "riffle"] in rows
