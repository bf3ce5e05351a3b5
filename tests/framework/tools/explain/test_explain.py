"""`riffle explain`, against the log's own tables, brute force and an integer program."""

import itertools
import json
import shutil

import h5py
import numpy as np
import pytest
import riffle
from scipy.optimize import Bounds, LinearConstraint, milp
from support.logs import table
from support.paths import ROOT
from support.tangled import FEATURES, FILTERS, ITEMS, tangled

V1 = ROOT / "tests/compatibility/v1"
OUTCOMES = ["false", "true", "error"]
SMALL = {"plugin": "synthetic", "items": 900, "filters": 20, "queries": 15, "popularity": (2, 4)}

pytestmark = pytest.mark.filterwarnings("ignore:.*first error")


@pytest.fixture(autouse=True)
def notebook(build, tmp_path, monkeypatch):
    monkeypatch.setenv("RIFFLE_PROGRAM", str(build / "bin" / "riffle"))
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def story(cli):
    return lambda log, item: json.loads(cli("explain", log.path, "--item", item, "--json").stdout)


def test_a_case_worked_by_hand(cli, tmp_path):
    """`shared` refutes both queries by itself, so the two that ran before it were wasted."""
    (tmp_path / "rows.csv").write_text("x,y,z\n1,1,1\n0,1,0\n")
    experiment = {
        "workload": {"plugin": "table", "path": "rows.csv"},
        "filters": {
            "left": {"test": "x > 0", "cost": 2, "selectivity": 0.25},
            "right\x1b[2J": {"test": "y > 0", "cost": 3},
            "shared": {"test": "z > 0", "cost": 4},
        },
        "queries": {"one": ["left", "shared"], "two": ["right\x1b[2J", "shared"]},
    }
    log = riffle.run(experiment, strategy="written")
    told = riffle.explain(log, 1)
    steps = told.evaluations
    assert list(steps["outcome"]) == ["false", "true", "false"]
    assert [settled["false"] for settled in steps["settled"]] == [["one"], [], ["two"]]
    assert list(steps["selectivity"]) == [0.25, 0.5, 0.5]
    assert set(steps["plugin"]) == {"written"}
    assert cli("explain", log.path, "--item", 1).stdout == f"{told}\n"
    assert "(*) costs 4: shared.\nIn hindsight, 5 of 9 was wasted (56%): 5 on picks." in told.text
    assert "\x1b" not in told.text
    assert riffle.explain(log, 0).text.endswith("Nothing was wasted.")


def with_guards(names):
    return set(names).union(*(with_guards(FILTERS[name][2]) for name in names))


def answer(query, seen):
    """By the rules of docs/engine.md; None while it is open."""
    names = with_guards(query)
    if any(seen.get(name) == "false" for name in names):
        return "false"
    for name in names - seen.keys():
        if all(seen.get(guard, "true") == "true" for guard in with_guards([name]) - {name}):
            return None
    return "true" if all(seen.get(name) == "true" for name in names) else "error"


def price(names, seen):
    """A filter whose feature is in error does not run."""
    fields = {name: FILTERS[name][0] for name in names}
    ran = [name for name in names if fields[name] not in FEATURES or seen[name] != "error"]
    features = sum(FEATURES.get(field, 0) for field in set(fields.values()))
    return features + sum(FILTERS[name][1] for name in ran)


@pytest.mark.parametrize(("seed", "strategy"), [(1, "all"), (2, "random"), (3, "riffle")])
def test_the_cheapest_proof_is_that_of_brute_force(story, tmp_path, seed, strategy):
    experiment = tangled(tmp_path, seed)
    log = riffle.run(experiment, strategy=strategy)
    queries, costs = experiment["queries"], table(log.path, "items")["cost"]
    wasteful = in_error = 0
    for item in range(0, ITEMS, 5):
        told = story(log, item)
        seen, open_queries = {}, dict(queries)
        for step in told["evaluations"]:
            seen[step["filter"]] = step["outcome"]
            now = {name: answer(query, seen) for name, query in open_queries.items()}
            for outcome in OUTCOMES:
                assert step["settled"][outcome] == [name for name in now if now[name] == outcome]
            open_queries = {name: queries[name] for name in now if now[name] is None}
        answers = [answer(query, seen) for query in queries.values()]

        def proves(names, seen=seen, answers=answers):
            part = {name: seen[name] for name in names}
            closed = with_guards(names) == set(names)
            return closed and [answer(query, part) for query in queries.values()] == answers

        subsets = (s for size in range(len(seen) + 1) for s in itertools.combinations(seen, size))
        least = min(price(names, seen) for names in subsets if proves(names))
        proof = told["proof"]
        assert proves(proof["filters"])
        assert (proof["cost"], price(proof["filters"], seen), proof["exact"]) == (
            least,
            least,
            True,
        )
        assert proof["wasted"] == sum(proof["wasted_by_purpose"].values()) == costs[item] - least
        wasteful += proof["wasted"] > 0
        in_error += "error" in answers
    assert wasteful > 10
    assert in_error > 0


def least_by_integer_program(log, item):
    """Where there is no guard, feature or error."""
    made, edges = table(log.path, "evaluations"), table(log.path, "edges")
    made = {key: column[made["item"] == item] for key, column in made.items()}
    has = np.zeros((edges["query"].max() + 1, len(log.filters)), bool)
    has[edges["query"], edges["filter"]] = True
    has = has[:, made["filter"]]
    refutes = has & (made["outcome"] == 0)
    matched = ~refutes.any(axis=1)
    cover = LinearConstraint(refutes[~matched], lb=1)
    bounds = Bounds(has[matched].any(axis=0), 1)
    exactly = {"mip_rel_gap": 0}
    return milp(made["cost"], constraints=cover, bounds=bounds, integrality=1, options=exactly).fun


def test_the_cheapest_proof_at_the_default_size(story):
    log = riffle.run({"workload": {"plugin": "synthetic"}, "limit": 5}, strategy="random")
    for item in range(5):
        proof = story(log, item)["proof"]
        assert proof["exact"]
        assert proof["cost"] == pytest.approx(least_by_integer_program(log, item))


def test_a_search_that_reaches_its_limit_says_so():
    large = {"plugin": "synthetic", "filters": 1000, "queries": 1500}
    told = riffle.explain(riffle.run({"workload": large, "limit": 1}, strategy="all"), 0)
    proof = told.facts["proof"]
    assert not proof["exact"]
    assert 0 < proof["at_least"] < proof["cost"] < told.facts["cost"]
    assert "the search reached its limit" in told.text


def assert_agrees(log, item, told):
    made, decisions = table(log.path, "evaluations"), table(log.path, "decisions")
    labels = [plugin.label for plugin in log.plugins] + [None]
    columns = (made[key][made["item"] == item] for key in ("filter", "outcome", "plugin", "cost"))
    assert [
        (s["filter"], s["outcome"], s["plugin"], s["cost"]) for s in told["evaluations"] or []
    ] == [
        (log.filters[index], OUTCOMES[outcome], labels[plugin], cost)
        for index, outcome, plugin, cost in zip(*columns, strict=True)
    ]
    kinds = decisions["kind"][decisions["item"] == item]
    assert [made["kind"] for made in told["decisions"]] == [kind.decode() for kind in kinds]
    assert len(told["matches"] or []) == (table(log.path, "matches")["item"] == item).sum()
    assert told["status"] == ["answered", "shed"][table(log.path, "items")["status"][item]]


def test_probes_signals_and_the_estimates_as_last_logged(story):
    log = riffle.run({"workload": SMALL, "window": 100}, strategy="a-filada")
    made, decisions = log.table("evaluations"), log.table("decisions")
    probed = made.query("purpose == 1")["item"].iloc[0]
    assert_agrees(log, probed, told := story(log, probed))
    assert told["proof"]["wasted_by_purpose"]["probe"] > 0

    updates = decisions.query("kind == 'selectivity' and item % 100 < 90")
    for item, index, old, new in updates[["item", "filter", "statistic", "value"]].values[:3]:
        assert_agrees(log, int(item), story(log, int(item)))
        own = made[made["filter"] == index]["item"]
        for at, expected in ((own[own <= item].max(), old), (own[own > item].min(), new)):
            steps = {step["filter"]: step for step in story(log, at)["evaluations"]}
            assert steps[log.filters[int(index)]]["selectivity"] == expected
    assert len(updates) >= 3


@pytest.mark.parametrize("name", ["log.h5", "overload.h5"])
def test_released_logs(story, name):
    log = riffle.open_log(V1 / name)
    stories = {item: story(log, item) for item in [*range(0, 400, 19), 399]}
    for item, told in stories.items():
        assert_agrees(log, item, told)
    assert any(told["status"] == "shed" for told in stories.values()) == (name == "overload.h5")


def test_queries_that_apply_to_some_items(story):
    joins = {"workload": {"plugin": "mjoin", "items": 60, "streams": 4}, "calibrate": 5}
    log = riffle.run(joins, strategy="a-greedy")
    for item in range(0, 60, 4):
        assert_agrees(log, item, told := story(log, item))
        assert told["queries"] == (table(log.path, "applicable")["item"] == item).sum()


def test_costs_that_the_log_cannot_take_apart_make_the_proof_approximate(story, tmp_path):
    experiment = tangled(tmp_path)
    for entry in (experiment["features"]["g"], experiment["filters"]["f6"]):
        del entry["cost"]
    told = story(riffle.run(experiment, strategy="all"), 20)
    assert not told["proof"]["exact"]
    assert "approximate" in told["notes"][-1]
    assert told["proof"]["cost"] + told["proof"]["wasted"] == pytest.approx(told["cost"])


def test_a_log_of_windows_gives_what_it_can(cli):
    full, brief = (
        riffle.run({"workload": SMALL, "log": kind}, f"{kind}.h5", strategy="a-filada")
        for kind in ("full", "windows")
    )
    item = int(full.table("decisions")["item"].iloc[-1])
    whole, told = riffle.explain(full, item), riffle.explain(brief, item)
    assert (told.facts["status"], told.facts["proof"]) == ("not logged", None)
    assert told.facts["window"] == whole.facts["window"]
    assert told.facts["decisions"] == whole.facts["decisions"] != []
    assert "need a full log" in told.text
    cli("run", "windows.h5", "-o", "again.h5", "--set", "log=full")  # as the note advises
    assert riffle.explain("again.h5", item).facts == whole.facts


def test_bad_input_is_refused(cli, tmp_path):
    for item in (400, -1):
        with pytest.raises(riffle.InputError, match=f"no item {item}; .* the items 0 to 399"):
            riffle.explain(V1 / "log.h5", item)
    assert "--item N" in cli("explain", V1 / "log.h5", status=2).stderr
    assert "not a Riffle log" in cli("explain", V1 / "trace.h5", "--item=0", status=2).stderr
    for column, value in (("filter", 99), ("filter", 2), ("outcome", 7), ("item", 5)):
        with h5py.File(shutil.copyfile(V1 / "log.h5", tmp_path / "bad.h5"), "r+") as file:
            file["evaluations"][column][:8] = value
        assert "is damaged" in cli("explain", "bad.h5", "--item=0", status=2).stderr
