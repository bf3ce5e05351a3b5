"""A promise of recall as a user meets it: the answers, the log, and the tools that read it."""

import csv
import json
import random
from pathlib import Path

import h5py
import numpy as np
import pytest
from support.formulas import RandomFormulas, pairs
from support.logs import contents, table
from support.promised import ITEMS, truth_of, write_case


@pytest.fixture(autouse=True)
def case(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_case()


def test_a_skipped_query_is_unknown_and_every_other_answer_is_true(cli):
    printed = cli("run", "case.toml", "--answers", "a.jsonl").stdout
    records = [json.loads(line) for line in Path("a.jsonl").read_text().splitlines()]
    for record, true in zip(records, truth_of(), strict=True):
        assert set(record["matches"]) == true - set(record["unknown"])
    skips = sum(len(record["unknown"]) for record in records)
    assert skips == len(table("case.h5", "skips")["item"]) > ITEMS / 2
    assert f"{skips} of {3 * ITEMS} answers" in printed
    assert 'too rare to be skipped, so answered exactly: "rare"' in printed

    cli("run", "case.toml", "-o", "again.h5", "--answers", "a.csv")
    with Path("a.csv").open() as file:
        assert [row["unknown"] for row in csv.DictReader(file)] == [
            ";".join(record["unknown"]) for record in records
        ]
    assert contents("again.h5") == contents("case.h5")

    item = next(record for record in records if record["unknown"])
    told = json.loads(cli("explain", "case.h5", "--item", item["item"], "--json").stdout)
    assert (told["unknown"], told["matches"]) == (item["unknown"], item["matches"])


def test_the_estimates_hold_the_true_recall(cli):
    true = np.array([sum(name in own for own in truth_of()) for name in ("hot", "wet")])
    inside = []
    for seed in range(20):
        cli("run", "case.toml", "--force", f"--set=seed={seed}", "--set=log=windows")
        own = {name: column[:2] for name, column in table("case.h5", "recall").items()}
        recall = own["matches"] / true
        assert (own["guaranteed"] >= 0.8).all()
        assert (own["high"] - own["low"] < 0.2).all()
        inside += list((own["low"] <= recall) & (recall <= own["high"]))
    assert np.mean(inside) >= 0.9


def test_a_pooled_promise_warns_of_the_query_that_it_starves(cli):
    printed = cli("run", "case.toml", "--set=promise.scope=pooled").stdout
    assert '"rare" may be starved' in printed
    found = table("case.h5", "recall")["matches"][2]
    assert found < 0.5 * sum("rare" in own for own in truth_of())


def test_a_strategy_without_a_gate_is_exact_and_says_so(cli):
    assert "has no gate" in cli("run", "case.toml", "--strategy=na").stderr
    assert len(table("case-na.h5", "matches")["item"]) == sum(map(len, truth_of()))
    assert "bore every skip" in cli("verify", "case-na.h5").stdout


@pytest.mark.parametrize("seed", range(12))
def test_formulas_with_guards_and_errors_keep_their_answers(cli, seed):
    drawn = RandomFormulas(seed, items=1200)
    drawn.write()
    scope = random.Random(seed).choice(["each", "pooled"])
    changes = [f"--set=promise={{recall=0.6, scope='{scope}'}}", "--set=calibrate=5"]
    if seed % 2:
        changes += ["--set=in_flight=16", *(f"--set=filters.f{n}.calls.batch=4" for n in (0, 3))]
    cli(
        "run",
        "case.toml",
        "-o",
        "f.h5",
        f"--strategy={'skip-blind' if seed % 3 else 'riffle'}",
        *changes,
    )
    unknown = set(pairs("f.h5", "skips"))
    for name, wanted in (("matches", True), ("query_errors", None)):
        assert set(pairs("f.h5", name)) == set(drawn.answers(wanted)) - unknown
    assert bool(unknown) or len(drawn.answers(True)) < 50
    cli("verify", "f.h5")
    cli("explain", "f.h5", "--item", min(unknown, default=[0])[0])


def lower_chances(log):
    chances = log["matches/chance"][:]
    log["matches/chance"][:] = np.where(chances < 1, chances / 3, 1)


def promise_more(log):
    log.attrs["config"] = log.attrs["config"].replace("recall = 0.8", "recall = 0.9")


def skip_another(log):
    log["skips/query"][0] = 2


def skip_for_certain(log):
    log["skips/chance"][5] = 0


@pytest.mark.parametrize(
    ("tamper", "fault"),
    [
        (lower_chances, "could not bear"),
        (promise_more, "could not bear"),
        (skip_another, "could not bear"),
        (skip_for_certain, "cannot have had the chance 0"),
    ],
)
def test_verify_replays_the_account(cli, tamper, fault):
    cli("run", "case.toml", "--strategy=skip-blind", "-o", "log.h5")
    cli("verify", "log.h5")
    with h5py.File("log.h5", "r+") as log:
        tamper(log)
    assert fault in cli("verify", "log.h5", status=1).stderr


def test_a_gate_in_python_reads_its_account(cli):
    Path("thrifty.py").write_text("""
from riffle.plugin import Gate

class Thrifty(Gate):
    "Asks for what it would be given."
    def chance(self, run, query):
        assert (run.promised_recall, run.promised_confidence, run.is_pooled) == (0.8, 0.95, False)
        return run.account(query).least_chance if run.item < 2000 else None
    def item_ends(self, run):
        run.metric("granted", run.granted(0))
        run.metric("found", run.account(0).found)
""")
    gate = "--set=strategy={gate='thrifty.py'}"
    cli("run", "case.toml", gate, "--set=limit=2000")
    skips = table("case.h5", "skips")
    granted = table("case.h5", "metrics/thrifty/granted")["value"]
    own = skips["query"] == 0
    assert own.any() and (granted[skips["item"][own]] == skips["chance"][own]).all()
    assert (
        table("case.h5", "metrics/thrifty/found")["value"][-1]
        == table("case.h5", "recall")["matches"][0]
    )
    assert "return a number" in cli("run", "case.toml", gate, "--force", status=1).stderr


def test_withdrawn_grants_are_not_answered_in_a_dear_written_order(cli):
    changes = ["filters.hot.cost=100", "filters.hot.calls.batch=16", "in_flight=512"]
    changes += ["queries={both=['hot', 'wet']}", "strategy=skip-blind"]
    costs = []
    for recall in (0.8, 1):
        options = [f"--set={change}" for change in [*changes, f"promise.recall={recall}"]]
        cli("run", "case.toml", "--force", *options)
        costs.append(table("case.h5", "items")["cost"].mean())
    assert costs[0] < costs[1]


def test_what_cannot_be_known_is_not_given_a_figure(cli):
    never = ["--set=filters.rare.test=rare == 2", "--set=promise.scope=pooled"]
    late = "--set=queries.wet={formula='wet', from=500}"
    printed = cli("run", "case.toml", *never, late).stdout
    assert '"rare": unknown, as no match was found' in printed
    assert "unknown, as the queries differ" in printed
