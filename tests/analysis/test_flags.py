"""Errors and repeated streams cannot mislead a ranking, a comparison or the report."""

import csv
import shutil
import warnings

import h5py
import numpy as np
import pytest
import riffle
from riffle import overload, stats
from support.outages import DOWN, ROWS, UP, set_server, share_in_evaluations, write_batch

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")
THREE = ("first", "second", "last")
BRIEF = 'log = "windows"'


def batch(tmp_path, *turns, notes=True, **options):
    write_batch(tmp_path, **options)
    set_server(tmp_path, *turns)
    runs = riffle.batch("e.toml", "out", jobs=1)
    if not notes:  # as in a folder of release 0.1
        shutil.rmtree(tmp_path / "out/errors")
    return runs


def flags(runs):
    return list(runs.summary()["flag"])


def test_a_server_that_goes_down_halfway_makes_no_winner(cli, notebook, tmp_path):
    with pytest.warns(UserWarning, match='(?s)"judge" failed on.*the server is down'):
        runs = batch(tmp_path, UP, UP, UP, UP, DOWN, DOWN, strategies=THREE)
    summary = runs.summary()
    assert flags(runs) == [""] * 4 + ["dead filter"] * 2
    assert list(summary["error_share"]) == [share_in_evaluations([log.path]) for log in runs]
    with pytest.warns(UserWarning, match='"last", as a filter failed on every call.*"judge"'):
        ranks = runs.ranking().set_index("strategy")
    assert list(ranks["rank"].isna()) == [False, False, True] and ranks["flagged"]["last"] == 2
    assert list(runs.compare("first")["strategy"]) == ["second"] and runs.compare("last").empty
    assert list(runs.means()["mean"].isna()) == [False, False, True]
    assert runs.means("error_share")["mean"].iloc[2] > 0

    assert "failed on every call" in cli("report", "out", "--export", "paper").stderr
    page = (tmp_path / "out/report.html").read_text()
    assert "No winner is named" in page and "the server is down" in page
    assert "costs least" not in page and "significant" not in page and "the leader" not in page
    with (tmp_path / "paper/ranking.csv").open() as file:
        last = list(csv.DictReader(file))[2]
    assert last["strategy"] == "last" and last["mean"] in ("", "nan")
    assert "last" not in (tmp_path / "paper/cost-over-time.svg").read_text()

    assert flags(riffle.batch("e.toml", "out", jobs=1, redo_errors=True)) == [""] * 6


@pytest.mark.parametrize("head", ["", BRIEF])
def test_a_filter_that_never_worked_is_found_in_the_logs_alone(notebook, tmp_path, head):
    runs = batch(tmp_path, DOWN, DOWN, DOWN, DOWN, head=head, notes=False)
    assert [run.dead for run in runs.failures()] == [["judge"]] * 4
    assert runs.ranking()["rank"].isna().all()
    assert "No winner is named" in runs.report("r.html").read_text()


def test_the_last_strategy_standing_has_not_won(notebook, tmp_path):
    assert batch(tmp_path, UP, DOWN, seeds=[1]).ranking()["rank"].isna().all()


@pytest.mark.parametrize(("head", "notes"), [("", False), (BRIEF, True), (BRIEF, False)])
def test_bad_cells_flag_no_run(notebook, tmp_path, head, notes):
    bad = [3, 77, *range(200, 300)]
    runs = batch(tmp_path, strategies=THREE, seeds=[1], bad=bad, head=head, notes=notes)
    assert flags(runs) == [""] * 3 and runs.summary()["error_share"].nunique() > 1
    assert runs.ranking()["rank"].notna().all()


@pytest.mark.parametrize("head", ["", BRIEF])
def test_an_outage_that_hits_every_strategy_of_a_seed(notebook, tmp_path, head):
    runs = batch(tmp_path, UP, (200, ROWS), UP, (200, ROWS), head=head, notes=False)
    assert flags(runs) == ["", "outage", "", "outage"]
    assert flags(runs.where(strategy="last", seed=2)) == ["outage"]
    assert list(runs.ranking()["runs"]) == [1, 1]


def test_an_outage_that_begins_in_the_first_run(notebook, tmp_path):
    assert flags(batch(tmp_path, (200, ROWS), DOWN, seeds=[1])) == ["outage", "dead filter"]


def test_the_run_with_the_errors_is_blamed_also_if_no_answer_shows_them(notebook, tmp_path):
    write_batch(tmp_path)
    rows = np.loadtxt(tmp_path / "rows.csv", int, delimiter=",", skiprows=1)
    needless = rows[(rows[:, 2] >= 30) & (rows[:, 3] <= 20), 0].tolist()[0]
    write_batch(tmp_path, ["last"], [1])
    logs = []
    for name, turn in {"a": UP, "b": (needless, needless + 1), "c": (10, 20)}.items():
        set_server(tmp_path, turn)
        strategy = {"name": name, "orderer": {"plugin": "all"}}
        logs.append(riffle.run("e.toml", overrides={"strategy": strategy}))
    assert flags(riffle.open_runs(logs)) == ["", "other errors", "more errors"]


def test_answers_that_differ_are_put_to_a_vote(notebook, tmp_path):
    write_batch(tmp_path)
    # The file that the filter reads is no input that a log records.
    (tmp_path / "server.py").write_text(
        "def judge(x: int):\n    return x % 2 == int(open('parity').read())\n"
    )
    logs = []
    for name, parity in zip("abc", "001", strict=True):
        (tmp_path / "parity").write_text(parity)
        logs.append(riffle.run("e.toml", overrides={"strategy": {"name": name}}))
    assert flags(riffle.open_runs(logs)) == ["", "", "other answers"]
    assert flags(riffle.open_runs(logs[1:])) == ["other answers"] * 2


def test_a_failed_feature_counts_and_gives_its_message(notebook, tmp_path):
    write_batch(tmp_path)
    set_server(tmp_path, DOWN)
    experiment = {
        "log": "windows",
        "workload": {"plugin": "table", "path": "rows.csv"},
        "features": {"score": {"python": "server:judge", "cost": 5}},
        "filters": {"high": {"test": "score > 0", "cost": 1}},
        "queries": {"q": ["high"]},
    }
    runs = riffle.batch(experiment, jobs=1)
    assert list(runs.summary()["error_share"]) == [1] and flags(runs) == ["dead filter"]
    assert "the server is down" in runs.failures()[0].filters[0].message


def test_runs_that_shed_other_items_are_sound_and_still_one_stream(notebook, tmp_path):
    write_batch(tmp_path, bad=[3, 77])
    shedders = [{"name": n, "shedder": {"plugin": n}} for n in ["random"]] + [{"name": "plain"}]
    overrides = {"overload": {"window": 100, "deadline": 400}, "matrix.strategy": shedders}
    runs = riffle.batch("e.toml", jobs=1, overrides=overrides)
    assert len({log.table("windows")["matches"].sum() for log in runs}) > 1
    assert flags(runs) == [""] * 4 and runs.summary()["same_stream"].all()
    used = stats.intervals(overload.summary(runs), "used", ["strategy"])
    assert used["mean"].notna().all() and used["low"].isna().all()


def test_a_flagged_run_ranks_no_monitor(notebook):
    monitors = [{"plugin": "periodic"}]
    experiment = {
        "workload": {"plugin": "synthetic", "items": 3000, "filters": 10},
        "matrix": {"strategy": [{"name": name, "monitors": monitors} for name in THREE]},
    }
    with h5py.File(riffle.batch(experiment, "out", jobs=1)[2].path, "r+") as log:
        log["windows/matches"][0] += 1
    runs = riffle.open_runs("out")
    assert list(runs.detection()["flag"]) == ["", "", "other answers"]
    with pytest.warns(UserWarning, match='"last", as the answers differ'):
        assert list(runs.tradeoff()["strategy"]) == ["first", "second"]
    assert set(runs.delays_at()["family"]) == {"first", "second"}


@pytest.mark.parametrize("head", ["", BRIEF])
def test_seeds_over_one_file_give_no_interval_and_no_test(notebook, tmp_path, head):
    runs = batch(tmp_path, strategies=["second", "first"], seeds=[1, 2, 3], head=head)
    assert runs.where(strategy="second").summary()["cost"].nunique() == 3
    with pytest.warns(UserWarning, match="seed changes neither the items nor the queries"):
        compared = runs.compare("first")
    assert compared["difference"].notna().all()
    assert compared[["low", "high", "p", "p_holm", "relative_low"]].isna().all(axis=None)
    assert runs.means()["low"].isna().all() and runs.ranking()["low"].isna().all()
    assert set(runs.comparable().keys()["seed"]) == {1}
    page = runs.report("r.html").read_text()
    assert "changes neither the items nor the queries" in page
    assert "significant" not in page and "\N{PLUS-MINUS SIGN}" not in page


@pytest.mark.parametrize(
    "keys", [{"window": ROWS}, {"window": 1, "queries": {"q": ["small", "large"]}}]
)
def test_one_stream_shows_in_one_window_or_in_rare_matches(notebook, tmp_path, keys):
    write_batch(tmp_path, ["second"], head=BRIEF)  # It draws its order, so only the answers agree.
    assert riffle.batch("e.toml", jobs=1, overrides=keys).summary()["same_stream"].all()


@pytest.mark.parametrize("log", ["full", "windows"])
def test_seeds_that_draw_the_items_are_samples_though_nothing_ever_matches(notebook, tmp_path, log):
    (tmp_path / "coins.py").write_text(
        "import random\ndef toss(x): return random.random() < 0.5\ndef never(x): return False\n"
    )
    (tmp_path / "rows.csv").write_text("x\n" + "1\n" * 200)
    experiment = {
        "log": log,
        "window": 20,
        "workload": {"plugin": "table", "path": "rows.csv"},
        "filters": {name: {"python": f"coins:{name}", "cost": 1} for name in ("toss", "never")},
        "queries": {"q": ["toss", "never"]},
        "strategy": {"orderer": {"plugin": "written"}},
        "matrix": {"seed": [1, 2]},
    }
    with warnings.catch_warnings(action="error", category=UserWarning):
        assert riffle.batch(experiment, jobs=1).means()["low"].notna().all()
