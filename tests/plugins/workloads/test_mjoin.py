"""The join's output against nested loops over the logged tuples."""

import pytest
from support.logs import table

WINDOW = 6
GRAPHS = {
    "clique": "graph = 'clique'",
    "star": "graph = 'star'",
    "acyclic": "graph = 'acyclic'\nparents = [0, 1, 1, 3]",
}


def experiment(graph, head=""):
    return (
        f"{head}\n[workload]\nplugin = 'mjoin'\nitems = 2500\nstreams = 5\nwindow = {WINDOW}\n"
        f"keys = [4, 12]\nevery = 900\nrates = [1, 2, 1, 3, 1]\n{GRAPHS[graph]}\n"
    )


def nested_loop_join(log):
    """Each result as (the arriving item, its item of s0, its item of s1, ...)."""
    tuples = table(log, "truth/tuples")
    attributes = [name for name in tuples if name.startswith("key")]
    keys = [
        {name: int(tuples[name][item]) for name in attributes if tuples[name][item] >= 0}
        for item in tuples["item"]
    ]

    def joins(a, b):
        return all(keys[b].get(name, key) == key for name, key in keys[a].items())

    windows = [[] for _ in range(5)]
    results = []
    for item, stream in enumerate(tuples["stream"]):
        partial = [()]
        for other, window in enumerate(windows):
            candidates = [item] if other == stream else window
            partial = [(*p, c) for p in partial for c in candidates if all(joins(c, x) for x in p)]
        results += [(item, *parts) for parts in partial]
        windows[stream] = [*windows[stream], item][-WINDOW:]
    return sorted(results)


def output(log):
    rows = table(log, "metrics/mjoin/output")
    columns = [rows[name].tolist() for name in ["item", "s0", "s1", "s2", "s3", "s4"]]
    return sorted(zip(*columns, strict=True))


@pytest.mark.parametrize("graph", GRAPHS)
def test_output_equals_a_nested_loop_join_under_every_orderer(run, orderers, graph):
    expected = nested_loop_join(run(experiment(graph)))
    assert len(expected) > 200
    for orderer in orderers:
        log = run(experiment(graph, f"strategy.orderer = '{orderer}'"))
        assert output(log) == expected, orderer
        assert set(table(log, "matches")["item"]) == {result[0] for result in expected}


@pytest.mark.parametrize("graph", GRAPHS)
def test_items_taken_out_of_order_or_shed_leave_the_others_results_alone(run, graph):
    overload = "[overload]\nwindow = 2500\ndeadline = 10000"
    log = run(experiment(graph, "strategy = 'shed-random'") + overload)
    answered = table(log, "items")["status"] == 0
    taken = table(log, "evaluations")["item"].tolist()
    assert 0.1 < answered.mean() < 0.9
    assert taken != sorted(taken)
    assert output(log) == [result for result in nested_loop_join(log) if answered[result[0]]]


def test_a_tree_orders_its_probes_partially(run):
    log = run(experiment("acyclic"))
    names = [name.decode() for name in table(log, "filters")["name"]]
    guards = table(log, "guards")
    pairs = {(names[g], names[f]) for f, g in zip(guards["filter"], guards["guard"], strict=True)}
    assert {pair for pair in pairs if pair[1].startswith("s4-probes")} == {
        ("s4-probes-s3", "s4-probes-s1"),
        ("s4-probes-s1", "s4-probes-s0"),
        ("s4-probes-s1", "s4-probes-s2"),
    }
    tuples = table(log, "truth/tuples")
    holders = [set(tuples["stream"][tuples[f"key{edge}"] >= 0]) for edge in range(4)]
    assert holders == [{0, 1}, {1, 2}, {1, 3}, {3, 4}]


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        ("rates = [1, 2]", "one rate for each of the 5 streams"),
        ("parents = [0, 0, 0, 0]", 'needs graph = "acyclic"'),
        ("graph = 'acyclic'\nparents = [0]", "one parent for each of s1 to s4"),
        ("graph = 'acyclic'\nparents = [0, 2, 0, 0]", "parent of s2 must be an earlier stream"),
        ("keys = 1", 'raise "keys"'),
        ("[queries]\nq = ['s0-output']", "remove [queries]"),
    ],
)
def test_bad_joins_are_refused(cli, tmp_path, lines, message):
    (tmp_path / "bad.toml").write_text(f"[workload]\nplugin = 'mjoin'\n{lines}\n")
    assert message in cli("run", "bad.toml", status=2).stderr
