"""What may serve as the truth for a run that shed items."""

import shutil

import numpy as np
import pytest
import riffle
from riffle import overload
from riffle.positives import UnfitTruthWarning

# A window has 100 items and time for the first 50. `hit` is true for 30 of each 100.
TABLE = """
workload = { plugin = "table", path = "rows.csv" }
overload = { window = 100, deadline = 50.0 }
strategy = "written"
features.size = { python = "models:size", cost = 0.0 }
[filters]
hit = { test = "tenth < 3", cost = 1.0 }
early = { test = "n < 150", cost = 0.0 }
sized = { test = "size >= 0", cost = 0.0 }
coded = { python = "checks:passes", cost = 0.0 }
[queries]
hits = ["hit", "sized", "coded"]
"""
PLAIN = """
workload = { plugin = "table", path = "rows.csv" }
overload = { window = 100, deadline = 50.0 }
filters.hit = { test = "tenth < 3", cost = 1.0 }
filters.early = { test = "n < 150", cost = 0.0 }
queries.hits = ["hit"]
"""
SYNTHETIC = """
workload = { plugin = "synthetic", items = 300, filters = 3, queries = 2, popularity = 1 }
overload = { window = 100, deadline = 500.0 }
"""
REPLAY = """
workload = { plugin = "trace", path = "truth.h5" }
overload = { window = 100, deadline = 50.0 }
"""


def write_rows(path, last=299):
    path.write_text("n,tenth\n" + "".join(f"{n},{n % 10}\n" for n in [*range(299), last]))


@pytest.fixture
def study(cli, tmp_path):
    write_rows(tmp_path / "rows.csv")
    (tmp_path / "models.py").write_text(
        "from units import ONE\ndef size(n: int):\n    return n * ONE\n"
    )
    (tmp_path / "units.py").write_text("ONE = 1\n")
    (tmp_path / "checks.py").write_text("def passes(n: int):\n    return n >= 0\n")

    def make(kind, text, *settings, name=None, folder=".", **options):
        (tmp_path / folder / "case.toml").write_text(text)
        path = tmp_path / (name or ("run.h5" if kind == "run" else "truth.h5"))
        settings += ("overload.deadline=inf",) if kind == "full log" else ()
        words = [f"--set={setting}" for setting in settings]
        command = "record" if kind == "trace" else "run"
        cli(command, f"{folder}/case.toml", "-o", path, "--force", *words, **options)
        return riffle.open_log(path) if kind == "run" else path

    return make


def recalls(log, truth=None):
    return list(overload.windows(log, truth)["recall"])


def refusal(log, truth):
    with pytest.raises(riffle.InputError, match="cannot be the truth") as raised:
        overload.windows(log, truth)
    return str(raised.value)


either = pytest.mark.parametrize("kind", ["trace", "full log"])


@either
def test_other_filters_with_the_same_names_do_not_give_a_recall_of_3(study, kind):
    log = study("run", PLAIN, "overload.deadline=inf")
    truth = study(kind, PLAIN, "filters.hit.test=tenth < 1")
    assert 'its filter "hit" has test = "tenth < 1", not "tenth < 3"' in refusal(log, truth)


@either
@pytest.mark.parametrize(
    ("setting", "cause"),
    [
        ("filters.hit.after=early", 'its filter "hit" ran only after "early"'),
        ("limit=200", "it has 200 items, and the run 300"),
        ("workload.path=other.csv", "its workload read input files with other contents"),
    ],
)
def test_a_truth_of_other_items_is_refused(study, tmp_path, kind, setting, cause):
    write_rows(tmp_path / "other.csv", last=300)  # an item that the run sheds
    assert cause in refusal(study("run", PLAIN), study(kind, PLAIN, setting))


@either
def test_files_that_changed_in_place_are_noticed(study, tmp_path, kind):
    truth = study(kind, TABLE)
    for name, old, new, cause in (
        ("units.py", "1", "2", "its input file units.py has other contents"),
        ("models.py", "n * ONE", "n + ONE", 'its feature "size" has other code'),
        ("checks.py", "n >= 0", "n != 299", 'its filter "coded" has other code'),
        ("rows.csv", "299,9", "299,0", "its workload read input files with other contents"),
    ):
        (tmp_path / name).write_text((tmp_path / name).read_text().replace(old, new))
        assert cause in refusal(study("run", TABLE), truth)


@either
def test_what_changes_no_answer_is_accepted(study, tmp_path, root, kind):
    orderer = shutil.copy(root / "examples/python/orderer.py", tmp_path / "orderer.py")
    truth = study(kind, TABLE, "strategy.orderer=orderer.py")
    orderer.write_text(orderer.read_text() + "# edited\n")
    (tmp_path / "moved").mkdir()
    for file in tmp_path.glob("*.py"):
        file.rename(tmp_path / "moved" / file.name)
    (tmp_path / "rows.csv").rename(tmp_path / "moved/renamed.csv")
    settings = ["workload.path=moved/renamed.csv", "seed=9", "limit=200", "filters.hit.cost=2.5"]
    settings += ["filters.hit.selectivity=0.1", "filters.early.test=n < 7"]
    settings += ["strategy.orderer=moved/orderer.py"]
    log = study("run", "# a comment\n" + TABLE, *settings, folder="moved")
    assert recalls(log, truth) == [0.2, 0.2]


def test_other_queries_are_answered_from_a_trace_but_not_from_a_log(study):
    log = study("run", PLAIN, "filters.hit.after=early")
    assert recalls(log, study("trace", PLAIN))[0] == 0.5
    assert "it has other queries" in refusal(log, study("full log", PLAIN))
    fewer = PLAIN.replace("filters.early", "#")
    assert 'it lacks the filter "early"' in refusal(log, study("trace", fewer))


@either
def test_the_seed_counts_where_the_workload_draws_on_it(study, kind):
    truth = study(kind, SYNTHETIC)
    assert "its seed is 1, not 2" in refusal(study("run", SYNTHETIC, "seed=2"), truth)
    log = study("run", SYNTHETIC, "workload.shift=0.1")
    assert "its workload has shift = 0.5, not 0.1" in refusal(log, truth)
    assert all(0 < r < 1 for r in recalls(study("run", SYNTHETIC, "workload.cost=7"), truth))


def test_a_rebuilt_filter_of_ones_own_is_refused(study, tmp_path, build):
    plugin = shutil.copy(build / "tests/fixtures/model.so", tmp_path / "model.so")
    by_name = {"env": {"RIFFLE_PLUGIN_PATH": str(tmp_path)}}
    own = PLAIN.replace('test = "tenth < 3"', 'model = "number"')
    truth = study("trace", own, **by_name)
    assert recalls(study("run", own, **by_name), truth)[0] == 0.5
    assert "its seed is 1, not 2" in refusal(study("run", own, "seed=2", **by_name), truth)
    plugin.write_bytes(plugin.read_bytes() + b"\0")
    assert 'its filter "hit" has other code' in refusal(study("run", own, **by_name), truth)


@pytest.mark.parametrize("log", ["full", "windows"])
def test_pipes_are_told_apart_by_their_answers(study, tmp_path, log):
    rows = (tmp_path / "rows.csv").read_text()
    run = study("run", PLAIN, "workload.path=-", f"log={log}", input=rows)
    assert recalls(run, study("trace", PLAIN, "workload.path=-", input=rows)) == [0.5] * 3
    other = rows.replace(",0\n", ",5\n").replace(",1\n", ",5\n")
    truth = study("trace", PLAIN, "workload.path=-", input=other)
    assert "its answers differ from the run's, from item 0" in refusal(run, truth)


@pytest.mark.parametrize("plugin", ["trace", "redraw"])
def test_a_trace_that_was_replaced_after_its_replay_is_refused(study, cli, tmp_path, plugin):
    trace = study("trace", PLAIN)
    log = study("run", REPLAY, f"workload.plugin={plugin}")
    rows = log.table("truth/draws")["row"] if plugin == "redraw" else np.arange(300)
    hits = (np.asarray(rows) % 10 < 3).reshape(3, 100)
    expected = list(hits[:, :50].sum(axis=1) / hits.sum(axis=1))
    assert recalls(log) == recalls(log, trace) == expected

    kept = shutil.move(trace, tmp_path / "kept.h5")
    study("trace", PLAIN, "filters.hit.test=tenth < 1")
    assert recalls(log, kept) == expected
    assert "the run read a trace with other contents" in refusal(log, trace)
    with pytest.warns(UnfitTruthWarning, match="a trace with other contents"):
        assert np.isnan(recalls(log)).all()
    cli("report", "run.h5", "-o", "report.html")
    assert "a trace with other contents" in (tmp_path / "report.html").read_text()
    full = study("full log", REPLAY, f"workload.plugin={plugin}", name="full.h5")
    assert "read input files with other contents" in refusal(log, full)


def test_a_redrawn_run_needs_its_draws_or_a_truth_with_the_same(study):
    trace = study("trace", PLAIN)
    redrawn = REPLAY.replace('"trace"', '"redraw"')
    expected = recalls(study("run", redrawn))
    brief = study("run", redrawn, "log=windows")
    assert "which rows were drawn" in refusal(brief, trace)
    for kind in ("trace", "full log"):
        assert recalls(brief, study(kind, redrawn, name="same.h5")) == expected
        assert "its seed is 2" in refusal(brief, study(kind, redrawn, "seed=2", name="other.h5"))


def test_among_several_runs_only_a_true_twin_serves(study, tmp_path):
    twin = study("full log", PLAIN, "seed=5", name="twin.h5")
    log = study("run", PLAIN)
    write_rows(tmp_path / "rows.csv", last=300)
    stranger = study("full log", PLAIN, name="stranger.h5")
    assert overload.summary(riffle.open_runs(log, twin))["recall"].min() == 0.5
    assert overload.summary(riffle.open_runs(log, stranger))["recall"].isna().sum() == 1


def test_a_corpus_label_is_not_the_truth_for_a_guarded_query(study, tmp_path):
    (tmp_path / "texts.csv").write_text("text,label\n" + "".join(f"t{n},1\n" for n in range(400)))
    corpus = """
    workload = { plugin = "corpus", path = "texts.csv", positive = "1", capacity = 20, train = 0 }
    overload.deadline = 50.0
    filters.sevens = { test = "text contains '7'", cost = 0.0 }
    """
    assert overload.positives(study("run", corpus)).all()
    label = study("run", corpus).filters[0]
    assert overload.positives(study("run", corpus, f"filters.{label}.after=sevens")) is None


def test_the_released_trace_and_log_still_serve(root, study):
    folder = root / "tests/compatibility/v1"
    shed = riffle.open_log(folder / "overload.h5")
    expected = recalls(shed, folder / "log.h5")
    assert recalls(shed, folder / "trace.h5") == expected and 0 < min(expected) < 1
    settings = ["strategy=shed-random", "overload={window=100, deadline=2000}"]
    today = study("run", (folder / "experiment.toml").read_text(), *settings)
    assert recalls(today, folder / "trace.h5") == recalls(today, folder / "log.h5") == expected
