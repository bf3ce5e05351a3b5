"""`riffle.diff` and `riffle.first_difference`, against sums made from the logs with plain h5py."""

import json
import shutil

import h5py
import numpy as np
import pytest
import riffle
from riffle.difference import rows
from support.logs import table
from support.paths import ROOT
from support.tangled import tangled

V1 = ROOT / "tests/compatibility/v1"
SMALL = {"plugin": "synthetic", "items": 900, "filters": 20, "queries": 15, "popularity": (2, 4)}
OVERLOAD = {"overload": {"window": 40, "deadline": 500.0}}

pytestmark = pytest.mark.usefixtures("notebook")


@pytest.fixture(autouse=True)
def short_blocks(monkeypatch):
    """So that these small logs cross many blocks' ends."""
    monkeypatch.setattr(rows, "BLOCK_ROWS", 701)


def synthetic(strategy, output=None, **overrides):
    return riffle.run({"workload": SMALL}, output, strategy=strategy, overrides=overrides)


def steps(log):
    made = table(log.path, "evaluations")
    return list(zip(*(made[key].tolist() for key in ("item", "filter", "purpose")), strict=True))


def assert_splits(found, a, b):
    """Each part is what the evaluations of the full logs `a` and `b` give, and they add up."""
    made = [table(log.path, "evaluations") for log in (a, b)]

    def gap(chosen):
        of_a, of_b = (own["cost"][chosen(own)].sum() for own in made)
        return pytest.approx((of_b - of_a) / a.items, abs=1e-9)

    facts = found.facts
    assert facts["gap"] == gap(lambda own: slice(None))
    assert facts["gap"] != 0
    for code, name in enumerate(["answer", "probe", "calibration"]):
        assert facts["by_purpose"][name] == gap(lambda own, code=code: own["purpose"] == code)
    for index, name in enumerate(a.filters):
        assert facts["by_filter"][name] == gap(lambda own, index=index: own["filter"] == index)
    for part in facts["by_stretch"]:
        span = range(part["start"], part["stop"])
        assert part["gap"] == gap(lambda own, span=span: np.isin(own["item"], span))
    for split in (found.by_filter, found.by_purpose, found.by_stretch):
        assert split["gap"].sum() == pytest.approx(facts["gap"])


def test_a_case_worked_by_hand(cli, tmp_path):
    """A runs `dear` on all 4 items and `cheap` on 3; B runs `cheap` on all and `dear` on 1."""
    (tmp_path / "rows.csv").write_text("x,y\n1,0\n1,0\n1,1\n0,0\n")
    experiment = {
        "workload": {"plugin": "table", "path": "rows.csv"},
        "filters": {"dear": {"test": "x > 0", "cost": 10}, "cheap": {"test": "y > 0", "cost": 2}},
        "queries": {"both": ["dear", "cheap"]},
    }
    riffle.run(experiment, "a.h5", strategy="written")
    riffle.run(experiment, "b.h5", strategy="na")
    facts = json.loads(cli("diff", "a.h5", "b.h5", "--json").stdout)
    assert (facts["gap"], facts["by_filter"]) == (-7, {"dear": -7.5, "cheap": 0.5})
    assert [facts["parting"][run]["did"]["filter"] for run in "ab"] == ["dear", "cheap"]
    assert facts["worst_item"] == {"item": 0, "a": 12, "b": 2}
    printed = cli("diff", "a.h5", "b.h5").stdout
    assert printed == f"{riffle.diff('a.h5', 'b.h5')}\n"
    assert "B costs 7.000 less an item (-60.9%): 4.50 against 11.50." in printed
    assert "riffle explain a.h5 --item 0" in printed


@pytest.mark.parametrize("more", [{}, OVERLOAD], ids=["plain", "overload"])
def test_the_splits_add_up_with_features_guards_errors_and_probes(tmp_path, more):
    experiment = tangled(tmp_path) | more
    probing = {"orderer": {"plugin": "a-greedy", "probability": 0.3, "window": 50}}
    probing |= {"shedder": {"plugin": "random"}} if more else {}
    with pytest.warns(UserWarning, match="first error"):
        a = riffle.run(experiment | {"calibrate": 0}, strategy="written")
        b = riffle.run(experiment | {"strategy": probing})
    found = riffle.diff(a, b)
    assert_splits(found, a, b)
    assert found.by_purpose["gap"].all()
    assert "Queries ended in error" in str(found)
    assert ("Shed items, which cost nothing" in str(found)) == bool(more)


def test_the_parting_and_the_decision_before_it():
    a, b = synthetic("na"), synthetic("a-filada")
    found = riffle.diff(a, b)
    assert_splits(found, a, b)
    assert set(found.by_stretch["stage"]) == {"initial", "varying", "stable"}
    of_a, of_b = steps(a), steps(b)
    picks = [[step for step in own if step[2] == 0] for own in (of_a, of_b)]
    for parting, pair in ((found.parting, (of_a, of_b)), (found.parting_of_picks, picks)):
        one, other = next((x, y) for x, y in zip(*pair, strict=False) if x != y)
        assert parting.item == min(one[0], other[0]) > 0
        assert parting.b.did.filter == b.filters[other[1]]
    decisions = table(b.path, "decisions")
    last = np.flatnonzero(decisions["item"] < found.parting_of_picks.item)[-1]
    before = found.parting_of_picks.b.decided_before
    assert (before.item, before.kind) == (decisions["item"][last], decisions["kind"][last].decode())
    assert found.parting.a.decided_before is None


def test_equal_runs_never_part():
    found = riffle.diff(synthetic("a-filada"), synthetic("a-filada", compression=1))
    assert (found.gap, found.parting, found.worst_item) == (0, None, None)
    assert "They never part" in str(found)


def test_many_filters_are_folded_into_a_row_that_keeps_the_sum():
    found = riffle.diff(synthetic("na"), synthetic("random"))
    shown = str(found).split("By filter")[1].split("\n\n")[0].splitlines()[2:]
    assert shown[-1].lstrip().startswith("the other 8")
    assert sum(float(line.split()[-1]) for line in shown) == pytest.approx(found.gap, abs=0.5)


def test_logs_of_windows_give_what_they_can(tmp_path):
    full = synthetic("na"), synthetic("a-filada")
    brief = synthetic("a-filada", log="windows")
    for a in (full[0], synthetic("na", log="windows", window=75)):
        found = riffle.diff(a, brief)
        assert_splits(found, *full)
        assert found.parting.item <= riffle.diff(*full).parting.item < found.parting.stop
        assert "Only full logs give the very item" in str(found)

    # With features, counts do not tell what a filter cost.
    experiment = tangled(tmp_path) | {"log": "windows"}
    with pytest.warns(UserWarning, match="first error"):
        a, b = (riffle.run(experiment, strategy=name) for name in ("written", "na"))
    found = riffle.diff(a, b)
    assert found.facts["by_filter"] is None
    assert "Only full logs give the split by filter" in str(found)
    paid = [table(log.path, "windows")["cost"].sum() for log in (a, b)]
    assert found.by_stretch["gap"].sum() == pytest.approx((paid[1] - paid[0]) / a.items)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"seed": 9}, "its seed is 9, not 1"),
        ({"workload.items": 800}, "items = 800, not 900"),
        ({"workload.changed": 0.9}, "changed = 0.9"),
        ({"limit": 500}, "its items number 500, not 900"),
        ({"filters.f3.cost": 1234}, "name f3 and cost 1234.0, not"),
    ],
)
def test_unpaired_runs_are_refused_with_the_difference(change, cause):
    with pytest.raises(riffle.InputError, match=cause):
        riffle.diff(synthetic("na", seed=1), synthetic("na", **{"seed": 1} | change))


def test_a_table_counts_by_its_contents(cli, tmp_path):
    def run(name, text, path="rows.csv", *more):
        (tmp_path / "case.toml").write_text(
            f'workload = {{ plugin = "table", path = "{path}", format = "csv" }}\n'
            'filters.big = { test = "x > 1", cost = { column = "x" } }\nqueries.q = ["big"]\n'
        )
        if path != "-":
            (tmp_path / path).write_text(text)
        cli("run", "case.toml", "-o", name, "--strategy=na", *more, input=text)
        return tmp_path / name

    text, other = "x,y\n1,5\n2,5\n", "x,y\n1,5\n0,5\n"
    first = run("first.h5", text)
    assert riffle.diff(first, run("moved.h5", text, "moved.csv", "--set=seed=5")).notes == []
    with pytest.raises(riffle.InputError, match=r"its filters\.big\.cost\.column is y, not x"):
        riffle.diff(first, run("priced.h5", text, "rows.csv", "--set=filters.big.cost.column=y"))
    refused = cli("diff", first, run("edited.h5", other), status=2)
    assert "input files with other contents" in refused.stderr

    piped = run("piped.h5", text, "-")
    assert "No hash shows" in str(riffle.diff(piped, run("again.h5", text, "-")))
    with pytest.raises(riffle.InputError, match="its answers differ at item 1"):
        riffle.diff(piped, run("other.h5", other, "-"))


def test_a_run_that_is_cheap_because_its_server_went_down_is_marked(tmp_path, monkeypatch):
    (tmp_path / "rows.csv").write_text("x\n" + "".join(f"{item}\n" for item in range(20)))
    (tmp_path / "remote.py").write_text(
        "import os\n"
        "def score(x: int) -> int:\n"
        "    assert x < int(os.environ['DOWN_AT'])\n"
        "    return 1\n"
    )
    experiment = {
        "workload": {"plugin": "table", "path": "rows.csv"},
        "features": {"score": {"python": "remote:score", "cost": 1}},
        "filters": {"high": {"test": "score > 0", "cost": 8}},
        "queries": {"q": ["high"]},
    }
    monkeypatch.setenv("DOWN_AT", "20")
    a = riffle.run(experiment, strategy="na")
    monkeypatch.setenv("DOWN_AT", "15")
    with pytest.warns(UserWarning, match="first error"):
        found = riffle.diff(a, riffle.run(experiment, strategy="na"))
    assert (found.gap, found.parting.item, found.parting.b.did.outcome) == (-2, 15, "error")
    assert found.notes == [
        "Queries ended in error 0 times in A and 5 times in B.",
        "Their answers differ, first at item 15, so they did not do the same work.",
    ]


def test_released_logs():
    a, b = (riffle.open_log(V1 / name) for name in ("log.h5", "overload.h5"))
    assert_splits(riffle.diff(a, b), a, b)
    today = riffle.run(V1 / "experiment.toml", strategy="na")
    assert_splits(riffle.diff(a, today), a, today)
    assert riffle.first_difference(a, riffle.run(V1 / "experiment.toml")) is None


def test_what_is_no_sound_log_is_refused(cli, tmp_path):
    assert "does not exist" in cli("diff", V1 / "log.h5", "gone.h5", status=2).stderr
    with pytest.raises(riffle.InputError, match="not a Riffle log"):
        riffle.diff(V1 / "log.h5", V1 / "trace.h5")
    for column in (
        "evaluations/filter",
        "evaluations/outcome",
        "evaluations/plugin",
        "edges/query",
    ):
        with h5py.File(shutil.copyfile(V1 / "log.h5", tmp_path / "bad.h5"), "r+") as file:
            file["evaluations/purpose"][0] = 0
            file[column][0] = 99
        with pytest.raises(riffle.InputError, match=r"bad\.h5 is damaged"):
            riffle.diff(V1 / "log.h5", tmp_path / "bad.h5")


def test_the_first_difference_between_logs_that_should_be_equal(tmp_path):
    a = synthetic("a-filada")
    assert riffle.first_difference(a, synthetic("a-filada", "b.h5", compression=1)) is None
    assert riffle.first_difference(a, synthetic("a-filada", log="windows")) is None
    other = synthetic("a-filada", **{"strategy.monitors.wilson.z": 0.5})
    assert riffle.first_difference(a, other).item <= riffle.diff(a, other).parting.item

    def after_setting(column, row, value):
        with h5py.File(tmp_path / "b.h5", "r+") as file:
            file[column][row] = value
        return str(riffle.first_difference(a, "b.h5"))

    # Each change is earlier than the last.
    made = table(a.path, "evaluations")
    row = np.flatnonzero(made["item"] == 700)[1]
    was, name = ["false", "true"][made["outcome"][row]], a.filters[made["filter"][row]]
    assert after_setting("evaluations/outcome", row, 2) == (
        f"at item 700, /evaluations/outcome of {name} is {was} in A and error in B"
    )
    assert after_setting("items/cost", 650, -1).startswith("at item 650, /items/cost is")
    assert after_setting("windows/passes", (1, 3), -1).startswith("at item 200, /windows/passes[3]")
    assert after_setting("filters/cost", 0, -1).startswith("/filters/cost is")


def test_the_report_splits_the_leaders_gap_to_the_baseline(tmp_path):
    matrix = {"strategy": ["random", "na", "all"], "seed": [1, 2, 3]}
    runs = riffle.batch({"workload": SMALL, "matrix": matrix}, jobs=1)
    runs.report("report.html", baseline="random", export="paper")
    page = (tmp_path / "report.html").read_text()
    pairs = [
        [runs.where(strategy=name, seed=seed)[0] for name in ("random", "na")] for seed in (1, 2, 3)
    ]
    median = sorted((riffle.diff(*pair) for pair in pairs), key=lambda found: found.gap)[1]
    assert (
        f"A is the baseline, random, and B is the leader, na, with seed = {median.a.seed}" in page
    )
    for split in ("filter", "purpose", "stretch"):
        parts = np.genfromtxt(f"paper/gap-by-{split}.csv", delimiter=",", names=True)["gap"]
        assert parts.sum() == pytest.approx(median.gap)
