"""Queries with or, not and at-least, and queries that come and go."""

import json
import shutil
from pathlib import Path

import h5py
import numpy as np
import pytest
from support.formulas import RandomFormulas, pairs
from support.logs import table
from support.paths import ROOT

RUN = ("run", "case.toml", "--force")
ORDERERS = sorted(path.stem for path in (ROOT / "plugins/orderers").iterdir())
SMALL = """
workload = { plugin = "table", path = "rows.csv" }
strategy = "written"
[filters]
a = { test = "a > 0", cost = 1 }
b = { test = "b > 0", cost = 1 }
c = { test = "c > 0", cost = 1 }
"odd `name`" = { test = "c > 0", cost = 1 }
"a or b" = { test = "a > 5", cost = 1 }
[queries]
"""


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def ask(**queries):
    """Item n has a, b and c as the binary digits of n, a first."""
    Path("rows.csv").write_text("a,b,c\n" + "".join(f"{','.join(f'{n:03b}')}\n" for n in range(8)))
    lines = [
        f"{name} = {text if text[0] in '{[' else json.dumps(text)}"
        for name, text in queries.items()
    ]
    Path("case.toml").write_text(SMALL + "\n".join(lines))


def matched(query=0, log="case.h5"):
    return [item for item, own in pairs(log, "matches") if own == query]


def picks(item, log="case.h5"):
    made = table(log, "evaluations")
    return made["filter"][(made["item"] == item) & (made["purpose"] == 0)].tolist()


def version(path):
    with h5py.File(path) as file:
        return file.attrs["format_version"]


@pytest.mark.parametrize("orderer", ORDERERS)
def test_random_formulas_agree_with_their_definition(cli, orderer):
    for seed in range(3):
        case = RandomFormulas(f"{orderer} {seed}")
        case.write()
        changes = [f"--set=strategy={{orderer='{orderer}', updater='tracker'}}"]
        if seed == 2:
            changes += ["--set=in_flight=9", "--set=filters.f1.calls.batch=4"]
        cli(*RUN, *changes)
        assert pairs("case.h5", "matches") == case.answers(True)
        assert pairs("case.h5", "query_errors") == case.answers(None)
        for item, row in enumerate(case.rows):
            made = [case.filters[index] for index in picks(item)]
            before = case.seen(row, made[:-1])
            assert any(case.is_open(query, before) for query in case.queries)
        cli("verify", "case.h5")


@pytest.mark.parametrize("seed", range(6))
def test_clairvoyant_and_explain_find_the_cheapest_proof(cli, seed):
    case = RandomFormulas(seed, items=20)
    case.write()
    cheapest = [case.cheapest_proof(row) for row in case.rows]
    cli(*RUN, "--set=strategy=clairvoyant")
    assert table("case.h5", "items")["cost"].tolist() == pytest.approx(cheapest)
    cli(*RUN, "--set=strategy={orderer='all'}")
    for item in range(5):
        story = json.loads(cli("explain", "case.h5", "--item", item, "--json").stdout)
        assert story["proof"]["cost"] == pytest.approx(cheapest[item])


@pytest.mark.parametrize(
    ("formula", "items"),
    [
        ("a OR b and Not c", [2, 4, 5, 6, 7]),
        ("not (a or b)", [0, 1]),
        ("AtLeast(2, a, b,\n c)", [3, 5, 6, 7]),
        ("not atleast(2, a, b, c)", [0, 1, 2, 4]),
        ("a and `odd ``name```", [5, 7]),
        ("a or b", []),  # Exactly a filter's name.
        ("later or not a", [0, 1, 2, 3, 7]),
    ],
)
def test_the_language(cli, formula, items):
    ask(q=formula, later='["b", "c"]')
    cli(*RUN)
    assert matched() == items
    cli("verify", "case.h5")


CHAIN = {f"q{n}": f"q{n + 1} or a" for n in range(1500)} | {"q1500": "b"}
DOUBLING = {"q0": "a"} | {f"q{n + 1}": f"atleast(2, q{n}, not q{n}, b)" for n in range(60)}


@pytest.mark.parametrize(
    ("queries", "message"),
    [
        ({"jam": "a", "q": "a and jim"}, 'character 7 of "a and jim": there is no filter "jim"'),
        ({"jam": "a", "q": "a and jim"}, 'did you mean "jam"?'),
        ({"q": "(a or b"}, 'at character 8 of "(a or b": expected "and", "or" or ")"'),
        ({"q": "a && b"}, "as words"),
        ({"q": "a and"}, "but found the end"),
        ({"q": ""}, "but found the end"),
        ({"q": "`a"}, "never closed"),
        ({"q": "atleast(3, a, b)"}, "from 1 to 2"),
        ({"q": "atleast(a, b)"}, "a whole number"),
        ({"q": "atmost(1, a, b)"}, "the only function is atleast"),
        ({"p": "a or q", "q": "not p"}, "cycle (p names q names p)"),
        ({"q": "(" * 100_000}, "at most 200 deep"),
        (CHAIN, "at most 1000"),
        (DOUBLING, "terms in all"),
        ({"q": '{ formula = "a", from = 5, until = 5 }'}, "until"),
        ({"q": '{ formula = "a", form = 5 }'}, '"from"'),
        ({"q": "{ from = 5 }"}, "formula"),
    ],
)
def test_a_mistake_is_refused(cli, queries, message):
    ask(**{name: text or " " for name, text in queries.items()})
    assert message in cli(*RUN, status=2).stderr


def test_written_short_circuits_from_left_to_right(cli):
    ask(q="(a and b) or c or (not a and b)")
    cli(*RUN)
    assert [picks(item) for item in (0, 1, 6)] == [[0, 2, 1], [0, 2], [0, 1]]


def test_an_error_leaves_out_what_could_only_have_gone_the_other_way(cli):
    ask(q="a or (b and c)")
    Path("rows.csv").write_text("a,b,c\n0,1,1\nbroken,broken,0\n0,broken,0\n")
    cli(*RUN)
    assert [picks(item) for item in (1, 2)] == [[0, 1], [0, 1, 2]]
    assert pairs("case.h5", "query_errors") == [(1, 0)]


@pytest.mark.parametrize("formula", ["a and not b", "a  or b", "not a", "atleast(2, a, b, c)"])
def test_verify_catches_forged_answers(cli, formula):
    ask(q=formula)
    cli(*RUN)
    shutil.copy("case.h5", "other.h5")
    with h5py.File("case.h5", "r+") as log:
        log["matches/item"][0] = min(set(range(8)) - set(matched(log="other.h5")))
    cli("verify", "case.h5", status=1)
    with h5py.File("other.h5", "r+") as log:
        log["evaluations/filter"][0] = 3
    assert "undecided" in cli("verify", "other.h5", status=1).stderr


def test_only_a_formula_that_an_old_reader_would_misread_raises_the_version(cli):
    for formula, wanted in (("a and (b and c)", 1), ("not not a", 1), ("a and not b", 2)):
        ask(q=formula)
        cli(*RUN)
        assert version("case.h5") == wanted
        assert table("case.h5", "queries")["formula"].tolist() == [formula.encode()]


@pytest.mark.parametrize("changes", [[], ["--set=overload={window=3, deadline=inf}"]])
def test_queries_come_and_go(cli, changes):
    ask(early='{ formula = ["c"], until = 4 }', late='{ formula = "not b", from = 5 }')
    cli(*RUN, *changes)
    assert (matched(0), matched(1)) == ([1, 3], [5])
    assert [picks(item) for item in (3, 4, 5)] == [[2], [], [1]]
    cli("verify", "case.h5")


def test_what_was_learned_outlives_its_queries(cli):
    rows = np.random.default_rng(1).random((700, 3)) < [0.9, 0.05, 0.5]
    ask(
        first='{ formula = "atleast(1, a and b, b and a)", until = 300 }',
        again='{ formula = "a and b", from = 600 }',
    )
    np.savetxt("rows.csv", rows, "%d", ",", header="a,b,c", comments="")
    cli(*RUN, "--set=strategy=riffle")
    assert picks(600)[0] == 1


def test_a_trace_keeps_formulas_and_spans(cli):
    ask(q="atleast(2, a, not r, c)", r='{ formula = ["b", "odd `name`"], from = 4 }')
    cli(*RUN)
    cli("record", "case.toml", "-o", "trace.h5")
    assert version("trace.h5") == 2
    Path("replay.toml").write_text("workload = { plugin = 'trace', path = 'trace.h5' }")
    cli("run", "replay.toml")
    assert pairs("replay.h5", "matches") == pairs("case.h5", "matches")
    cli("run", "replay.toml", "--force", "--set=queries.all='b'")
    assert matched(log="replay.h5") == [2, 3, 6, 7]


def test_a_python_orderer_reads_what_is_left(cli):
    ask(q="a or (b and not c)")
    Path("mine.py").write_text("""
from riffle.plugin import Group, Leaf, Orderer, Outcome

class Mine(Orderer):
    '''Checks what it is shown.'''

    def pick(self, run):
        rest = Group(2, (Leaf(1, True), Leaf(2, False)))
        assert run.terms_of(0) == Group(1, (Leaf(0, True), rest))
        if len(run.evaluations) == 0:
            assert run.answer_if(0, 0, True) == Outcome.TRUE
            assert run.answer_if(0, 0, False) == Outcome.PENDING
        if len(run.evaluations) == 1:
            assert run.remainder(0) == rest
            assert run.answer_if(0, 2, True) == Outcome.FALSE
        return run.ready[0]
""")
    cli(*RUN, "--set=strategy={orderer='mine.py'}")
    assert matched() == [2, 4, 5, 6, 7]


def test_optimal_is_no_worse_than_any_other_on_drawn_formulas(cli):
    Path("case.toml").write_text(
        "[workload]\nplugin = 'synthetic'\nitems = 4000\nfilters = 8\nqueries = 4\nformulas = 1\n"
        "popularity = [1, 3]\nselectivity = [0.1, 0.9]\ncost = [1, 10]\nchanged = 0\n"
    )
    costs = {}
    for orderer in ("optimal", "planner", "query-greedy", "written"):
        cli(*RUN, f"--set=strategy={{orderer='{orderer}'}}")
        costs[orderer] = table("case.h5", "items")["cost"].mean()
    assert version("case.h5") == 2
    assert costs["optimal"] <= 1.01 * min(costs.values())
    assert costs["planner"] < costs["written"]
