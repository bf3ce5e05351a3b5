"""The shedders, the workload corpus and offline recall, on made-up reviews."""

import csv
import functools
import json
import random

import numpy as np
import pytest
import riffle
from riffle import overload
from support.logs import contents, table

SHEDDERS = ["random", "shortest-first", "zebra", "zebra-dynamic", "triage"]
TRIGGER = "labels = 200, positives = 20, negatives = 20"
CORPUS = """
[workload]
plugin = "corpus"
path = "reviews.csv"
train = 1000
capacity = 100
rates = [1.0]
deadline = 60.0
[overload]
deadline = 60.0
text = "text"
"""
TABLE = """
[workload]
plugin = "table"
path = "reviews.csv"
[filters]
good = { test = "label == 1", cost = 1.0 }
[queries]
good = ["good"]
[overload]
window = 200
deadline = 50.0
text = "text"
"""


@functools.cache
def reviews(count, share=0.3, seed=1):
    """Three telling words, each misleading one time in ten, among 2 to 60 others."""
    draw = random.Random(seed)
    made = []
    for _ in range(count):
        label = draw.random() < share
        kinds = ["good" if label == (draw.random() < 0.9) else "bad" for _ in range(3)]
        words = [f"{draw.randrange(10)}{kind}" for kind in kinds]
        words += [f"w{draw.randrange(300)}" for _ in range(draw.randint(2, 60))]
        draw.shuffle(words)
        made.append((" ".join(words), int(label)))
    return tuple(made)


def save(folder, rows, header=("text", "label")):
    with (folder / "reviews.csv").open("w", newline="") as file:
        csv.writer(file).writerows([header, *rows])


@pytest.fixture
def run(cli, tmp_path):
    save(tmp_path, reviews(5000))

    def run(shedder, *settings, base=CORPUS, parameters="", log="log.h5", status=0, more=()):
        parts = [f'plugin = "{shedder}"', TRIGGER if "zebra" in shedder else "", parameters]
        strategy = f"strategy = {{ shedder = {{ {', '.join(filter(None, parts))} }} }}"
        (tmp_path / "case.toml").write_text(strategy + base)
        options = [f"--set={setting}" for setting in settings]
        done = cli("run", "case.toml", "-o", log, "--force", *options, *more, status=status)
        run.said = done.stdout + done.stderr
        return None if status else riffle.open_log(tmp_path / log)

    return run


def recall(log):
    return overload.windows(log)["recall"].mean()


def test_random_keeps_a_fair_sample_that_fits(run, tmp_path):
    log = run("random", base=TABLE, more=["--answers", "answers.jsonl"])
    windows = log.table("deadlines")
    assert set(windows["answered"]) == {50} and set(windows["overrun"]) == {0}
    shed = log.table("items")["status"] == 1
    assert abs((np.flatnonzero(~shed) % 200).mean() - 99.5) < 6
    made = log.table("evaluations")["item"]
    assert not made.is_monotonic_increasing and sorted(made) == list(np.flatnonzero(~shed))
    answers = map(json.loads, (tmp_path / "answers.jsonl").read_text().splitlines())
    assert [(one["item"], one["shed"]) for one in answers] == list(enumerate(shed))
    assert "3750 of 5000 items (75.0%)" in run.said


@pytest.mark.parametrize("classifier", ["perceptron", "bayes", "network"])
def test_each_of_zebras_classifiers_learns(run, classifier):
    parameters = f'classifiers = ["{classifier}"], epochs = 8'
    log = run("zebra", "overload.overrun=finish", parameters=parameters)
    assert recall(log) > 0.85  # at random 0.5
    assert 0.8 < overload.windows(log)["used"].mean() / 60 < 1.1


def test_zebra_trains_once_equation_11_holds(run):
    log = run("zebra", "strategy.shedder.positives=100", base=TABLE)
    windows = log.table("deadlines")
    ready = windows[windows["positives"].cumsum() >= 100].iloc[0]
    assert list(log.table("decisions").query("kind == 'train'")["item"]) == [ready["stop"]]
    assert not overload.stayed_cold(log)
    assert overload.stayed_cold(run("zebra", "strategy.shedder.labels=9999", base=TABLE))
    assert "never left its cold start" in run.said


def test_zebra_dynamic_is_less_late_when_positives_surge(run):
    surge = ["overload.overrun=finish", "workload.shares=[0.8]", "workload.capacity=200"]
    fixed, dynamic = (
        overload.windows(run(name, *surge))["used"].mean() for name in ("zebra", "zebra-dynamic")
    )
    assert fixed > 80 and dynamic < 66


def test_triage_is_on_time_and_knows_its_recall(run):
    windows = overload.windows(run("triage", "workload.drift=[0.1, 0.5]", "workload.capacity=50"))
    assert len(windows) > 25 and windows["on_time"].all() and windows["used"].min() > 55
    assert windows["recall"].mean() > 0.9 and windows["covered"].mean() >= 0.85
    assert (windows["recall_high"] - windows["recall_low"]).mean() < 0.3


def test_triage_prefers_short_texts_only_if_it_weighs_cost(run):
    weighed, plain = (
        overload.recall_by_length(run("triage", "workload.rates=[6]", parameters=own))["recall"]
        for own in ("", "weigh_cost = false")
    )
    assert weighed.mean() > plain.mean()
    assert weighed[0] - weighed[3] > plain[0] - plain[3] + 0.3


def test_triage_starts_cold_and_follows_a_reversal(run, tmp_path):
    later = [(text, 1 - label) for text, label in reviews(8000, 0.7, seed=2)]
    save(tmp_path, [*reviews(2000), *later])
    found = run("triage", base=TABLE).table("deadlines")["positives"] / 50  # at random 0.3
    assert found[0] > 0.35 and found[5:10].mean() > 0.8 and found[-5:].mean() > 0.6


@pytest.mark.parametrize("shedder", SHEDDERS)
def test_shedders_repeat_and_survive_odd_streams(run, tmp_path, shedder):
    first, again = (run(shedder, "workload.windows=5", log=name).path for name in ("1.h5", "2.h5"))
    assert contents(first) == contents(again)
    assert list(
        run(shedder, "workload.rates=[-1, 0]", "workload.windows=3").table("deadlines")["answered"]
    )[1::2] == [0, 0]
    for setting in ("filters.good.cost=0", "overload.deadline=inf"):
        assert run(shedder, setting, "limit=900", base=TABLE).table("deadlines")["shed"].sum() == 0
    assert (
        run(shedder, "overload.deadline=0.1", base=TABLE).table("deadlines")["answered"].max() == 1
    )
    for rows in ([], [("", 1)] * 500, [(text, 0) for text, _ in reviews(500)]):
        save(tmp_path, rows)
        assert run(shedder, base=TABLE).items == len(rows)


def test_a_missing_text_column_is_explained(run):
    run("triage", base=TABLE.replace('text = "text"', ""), status=2)
    assert 'add text = "COLUMN" to [overload]' in run.said
    run("zebra", "workload.text=review", status=2)
    assert '"review"' in run.said
    run("random", "workload.capacity=9000", status=2)
    assert "lower capacity" in run.said


def test_corpus_follows_its_schedule_and_uses_no_text_twice(run, tmp_path):
    rows = [(f"text {cost}", cost % 2, cost) for cost in range(1000)]
    save(tmp_path, [*rows, ("TEXT  7", 1, 7), ("unlabelled", "", 1)], ("text", "label", "ms"))
    base = CORPUS.replace(
        "deadline = 60.0\n[overload]\ndeadline = 60.0", "[overload]\ndeadline = inf"
    )
    log = run(
        "random",
        "workload.cost=ms",
        "workload.rates=[0, 0.5]",
        "workload.shares=[0.2, 0.6]",
        "workload.windows=3",
        base=base,
    )
    windows = log.table("deadlines")
    assert list(windows["warmup"]) == [1, 0, 0, 0]
    assert list(windows["answered"]) == [500, 100, 150, 100]
    assert list(windows["positives"][1:]) == [20, 90, 20]
    assert "lack of a label: 1" in run.said
    costs = run("random", "workload.cost=ms", "workload.rates=[0]", base=base).table("items")[
        "cost"
    ]
    assert sorted(costs) == list(range(1000))


def test_recall_agrees_between_a_trace_a_full_run_and_the_labels(run, cli, tmp_path):
    full = run("random", "overload.deadline=inf", base=TABLE, log="full.h5")
    log = run("triage", base=TABLE)
    cli("record", "case.toml", "-o", "trace.h5")
    labels = np.array([label for _, label in reviews(5000)]).reshape(-1, 200)
    answered = (table(log.path, "items")["status"] == 0).reshape(-1, 200)
    expected = (labels * answered).sum(axis=1) / labels.sum(axis=1)
    for truth in (full, tmp_path / "trace.h5"):
        assert np.allclose(overload.windows(log, truth)["recall"], expected)
    assert overload.windows(log)["recall"].isna().all()
    assert overload.summary(riffle.open_runs(log, full))["recall"][0] == pytest.approx(
        expected.mean()
    )
    with pytest.raises(riffle.InputError, match="deadline = inf"):
        overload.windows(full, log)

    drawn = run("triage", "workload.path=trace.h5", "workload.label=good", "workload.rates=[3]")
    assert set(overload.windows(drawn)["answered"]) == {100} and recall(drawn) > 0.6


def test_windows_by_time(run, tmp_path):
    times = ["07:00:00", "07:00:59.5", "08:01:00+01:00", "07:00:30", "07:05:00Z"]
    save(tmp_path, [("a", 1, f"2025-03-03T{time}") for time in times], ("text", "label", "time"))
    windows = run("random", "overload.window=1min", base=TABLE).table("deadlines")
    assert list(windows["stop"]) == [2, 4, 5]
    assert list(windows["opens_at"] - 1740985200) == [0, 60, 300]


def test_the_report_shows_recall_and_time(run, cli, tmp_path):
    run("triage", "workload.rates=[0.5, 2]", log="triage.h5")
    run("zebra", "workload.rates=[0.5, 2]", "strategy.shedder.labels=9999", log="zebra.h5")
    cli("report", "triage.h5", "zebra.h5", "-o", "report.html")
    page = (tmp_path / "report.html").read_text()
    for words in ("Recall against overload", "Time against the deadline", "1 run never left"):
        assert words in page
