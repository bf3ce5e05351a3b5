"""Plugins written in Python, against their C++ twins and against what the log says happened."""

import itertools
import json
import shutil
import textwrap

import h5py
import numpy as np
import pytest
from support.logs import contents, table

SYNTHETIC = """
window = 100
[workload]
plugin = "synthetic"
items = 900
filters = 12
queries = 20
popularity = [2, 5]
"""

TABLE = """
visible = ["word"]
workload = { plugin = "table", path = "rows.csv" }
[features]
size = { python = "words:size", cost = 10 }
[filters]
number = { test = "n > 0", cost = 1 }
long = { test = "size > 3", cost = 2, after = ["number"] }
short = { test = "size < 6", cost = 3 }
[queries]
medium = ["long", "short"]
"""
WORDS = ["one", "three", "eleven", "four", "nine", "twelve", "ten", "seven"]


@pytest.fixture
def run(cli, root, tmp_path):
    """Runs a strategy whose Python files are the examples, and `mine.py` with the given source."""
    shutil.copytree(root / "examples" / "python", tmp_path / "case")
    rows = "".join(f"{word},{'x' if word == 'nine' else n % 4}\n" for n, word in enumerate(WORDS))
    (tmp_path / "case" / "rows.csv").write_text("word,n\n" + rows)
    (tmp_path / "case" / "words.py").write_text("def size(word): return len(word)")

    def go(strategy, source="", problem=SYNTHETIC, log="log.h5", **options):
        header = "from pathlib import Path; from riffle.plugin import *"
        (tmp_path / "case" / "mine.py").write_text(header + "\n" + textwrap.dedent(source))
        (tmp_path / "case" / "case.toml").write_text(f"{problem}\n[strategy]\n{strategy}\n")
        done = cli("run", "case/case.toml", "-o", log, "--force", "--answers", "-", **options)
        done.log = tmp_path / log
        done.answers = [json.loads(line) for line in done.stdout.splitlines()]
        return done

    return go


def without_identity(log):
    return {
        name: value
        for name, value in contents(log).items()
        if name not in ("config", "plugins/hash")
    }


@pytest.mark.parametrize(
    "parameters",
    [
        "z = 1.96",
        'interval = "normal", window = 40, min_observations = 10',
        "z = 1.2, follow_updater = true, empty_on_alarm = true",
    ],
)
def test_the_port_of_wilson_makes_the_same_decisions(run, parameters):
    strategy = 'monitors = [{{ plugin = "{}", {} }}, "post-exam"]\nupdater = "influence"'
    original = run(strategy.format("wilson", parameters), log="original.h5").log
    port = run(strategy.format("wilson.py", parameters)).log
    tests = table(port, "metrics/wilson/tests")
    assert (tests["statistic"] > tests["threshold"]).sum() > 5
    assert without_identity(port) == without_identity(original)


def test_the_port_of_wilson_describes_itself_alike(cli, root):
    original, port = (
        json.loads(cli("plugins", name, "--json").stdout)[0]
        for name in ("wilson", root / "examples" / "python" / "wilson.py")
    )
    for described in (original, port):
        del described["path"]
        for parameter in described["parameters"]:
            parameter.pop("max", None)  # a C++ int has one
    assert port == original


@pytest.mark.parametrize("problem", [SYNTHETIC.replace("900", "200"), TABLE])
def test_an_orderer_sees_the_residual_graph(run, problem):
    source = """
        class Equation1(Orderer):
            def pick(self, run):
                ready = run.ready
                s = run.selectivity[ready]
                covered = s * run.open_queries[ready] + (1 - s) * run.open_edges[ready]
                return ready[(run.cost[ready] / covered).argmin()]
    """
    original = run('orderer = "edge-greedy"', problem=problem, log="original.h5").log
    port = run('orderer = "mine.py"', source, problem).log
    for column, values in table(original, "evaluations").items():
        assert np.array_equal(table(port, "evaluations")[column], values)


def test_the_examples_keep_the_answers_and_repeat(cli, run):
    together = 'orderer = "orderer.py"\nmonitors = ["monitor.py"]\nupdater = "updater.py"'
    first, second = run(together, log="first.h5"), run(together)
    assert first.answers == run('base = "na"', log="na.h5").answers
    assert contents(first.log) == contents(second.log)
    assert len(table(first.log, "metrics/monitor/tests")["item"]) > 0
    assert "2,000 items" in cli("run", "case/together.toml").stdout.replace("2000", "2,000")


def test_the_example_shedder_follows_matches(run):
    overload = "\n[overload]\nwindow = 100\ndeadline = 3000"
    log = run('shedder = "shedder.py"', problem=SYNTHETIC + overload).log
    order = list(dict.fromkeys(table(log, "evaluations")["item"].tolist()))
    assert 0 < len(order) < 900
    matched = set(table(log, "matches")["item"].tolist())
    followed = 0
    for place, (item, then) in enumerate(itertools.pairwise(order)):
        near = {n for n in range(item - 2, item + 3) if n // 100 == item // 100}
        near -= set(order[: place + 1])
        if item in matched and near and then // 100 == item // 100:
            assert then == max(near)
            followed += 1
    assert followed > 5


def test_a_shedder_reads_its_window(run):
    source = """
        class Longest(Shedder):
            def check(self, window):
                window.require_text()
                self.word = window.field("word")
            def window_begins(self, window):
                assert window.read(1, self.word) == window.text(1)
                assert window.first_item == 4 * window.index and window.time_left == 1000
                assert not (window.on_wall_clock or window.is_warmup or window.finishes_plan)
                self.left = [max(range(window.size), key=lambda at: len(window.text(at)))]
                window.plan(1)
            def next(self, window):
                return self.left.pop() if self.left else None
            def item_ends(self, window, answer):
                assert answer.time == window.time_used == window.item_cost
                assert window.answered.nonzero()[0].tolist() == [answer.position]
            def window_ends(self, window):
                window.estimate_recall(0.5)
    """
    overload = '[overload]\nwindow = 4\ndeadline = 1000\ntext = "word"\n'
    log = run('shedder = "mine.py"', source, TABLE + overload).log
    assert np.flatnonzero(table(log, "items")["status"] == 0).tolist() == [2, 5]
    untold = TABLE + overload.replace('text = "word"', "")
    assert "add text =" in run('shedder = "mine.py"', source, untold, status=2).stderr


def test_hooks_see_what_the_log_records(run):
    source = """
        class Alarm(Monitor):
            def item_ends(self, run):
                if run.item == 2:
                    run.signal(SignalKind.CHANGED, 1, value=0.25)

        class Witness(Updater):
            def check(self, run):
                self.word = run.field("word")
                assert run.filter_names == ("number", "long", "short")
                assert (run.guards_of[1], run.features_of[2]) == ((0,), (0,))
                assert (run.filters_of, run.queries_of[0]) == (((0, 1, 2),), (0,))
            def start(self, run):
                names = "filter", "outcome", "purpose", "cost"
                self.seen = run.table("seen", "Evaluations", [Column(n, n) for n in names])
            def item_begins(self, run):
                print("a print")
                assert run.cost.tolist() == [1, 12, 13]
                run.metric("letters", len(self.word.read()))
            def outcome_arrives(self, run, evaluation):
                assert run.evaluations[-1] == evaluation
                assert run.outcome[evaluation.filter] == evaluation.outcome
                self.seen.add(*evaluation[:4])
            def probe(self, run):
                return next(iter(run.pending), None)
            def item_ends(self, run):
                for signal in run.signals:
                    run.set_selectivity(signal.filter, signal.value)
            def finish(self, run):
                run.decide("last-word", statistic=run.selectivity[1])
    """
    done = run('monitors = ["mine.py"]\nupdater = { plugin = "mine.py", id = "w" }', source, TABLE)
    evaluations = table(done.log, "evaluations")
    assert set(evaluations["outcome"]) == {0, 1, 2}
    assert set(evaluations["purpose"]) == {0, 1}
    for column, values in table(done.log, "metrics/w/seen").items():
        assert values.tolist() == evaluations[column].tolist()
    assert table(done.log, "metrics/w/letters")["value"].tolist() == list(map(len, WORDS))
    assert table(done.log, "decisions")["statistic"][-1] == 0.25
    assert done.stderr.count("a print") == len(done.answers) == len(WORDS)


def test_only_a_declared_oracle_peeks(run):
    source = """
        class Seer(Monitor):
            oracle = {}
            def item_begins(self, run):
                self.foreseen = [run.peek(filter)[0] for filter in range(run.filter_count)]
                assert run.knows_truth and 0 <= run.true_selectivity(0) <= 1
            def item_ends(self, run):
                assert all(self.foreseen[e.filter] is e.outcome for e in run.evaluations)
    """
    run('monitors = ["mine.py"]', source.format(True))
    assert "riffle.oracle" in run('monitors = ["mine.py"]', source.format(False), status=1).stderr


PARAMETERS = """
    class Base(Monitor):
        rate = param(0.5, "A rate", above=0, below=1)
        def item_ends(self, run): ...
    class Mine(Base):
        rate = 0.25
        span: tuple[int, int] = param((1, 2), "A range")
        names: list[str] = param([], "A list", one_of=["a", "b"])
        limit: "float | None" = param(None, "Optional")
        file: Path = required("A file")
        def __init__(self):
            print([self.rate, self.span, self.names, self.limit, self.file.read_text()[:4]])
"""


@pytest.mark.parametrize(
    ("given", "status", "message"),
    [
        ('file = "rows.csv"', 0, "[0.25, (1, 2), [], None, 'word']"),
        ('file = "rows.csv", span = 3, names = "b", limit = 1', 0, "(3, 3), ['b'], 1.0,"),
        ("span = 3", 2, 'needs the parameter "file"'),
        ("rate = 1", 2, "above 0 and below 1"),
        ('names = ["c"]', 2, 'one of "a", "b"'),
        ("rat = 1", 2, 'did you mean "rate"'),
    ],
)
def test_the_host_checks_declared_parameters(run, given, status, message):
    strategy = f'monitors = [{{ plugin = "mine.py", {given} }}]'
    assert message in run(strategy, PARAMETERS, status=status).stderr


ORDERER = "class Mine(Orderer):\n  def pick(self, run): "


@pytest.mark.parametrize(
    ("source", "status", "message"),
    [
        ("", 2, "holds no plugin"),
        ("class Mine(Orderer)", 2, "SyntaxError"),
        ("1 / 0", 2, 'mine.py", line 2, in <module>'),
        ("class Mine(Orderer): ...", 2, "Mine lacks pick()"),
        ("class Mine(Monitor):\n  def item_ends(self, run): ...", 2, "holds no orderer"),
        (ORDERER + "...\nclass Other(Orderer): ...", 2, "more than one orderer"),
        (ORDERER + "...\n  x = param({}, 'A dict')", 2, 'annotate parameter "x"'),
        (ORDERER + "...\n  x = param(1, 'One', min=0)", 2, 'no limit "min"'),
        (ORDERER + "raise BadInput('not for me')", 2, "not for me"),
        (ORDERER + "run.field('secret')", 2, 'no column "secret"'),
        (ORDERER + "return 1 / 0", 1, 'mine.py", line 3, in pick'),
        (ORDERER + "raise SystemExit(0)", 1, "SystemExit"),
        (ORDERER + "return 0.5", 1, "pick() returned 0.5"),
        (ORDERER + "return 1 << 32", 1, "pick() returned 4294967296"),
        (ORDERER + "return 0", 1, 'orderer "mine" failed'),
        (ORDERER + "run.selectivity[0] = 1", 1, "read-only"),
        (ORDERER + "run.selectivity.flags.writeable = True", 1, "WRITEABLE"),
        (ORDERER + "run.selectivity = 1", 1, "cannot be assigned"),
        (ORDERER + "return run.ready[0]\n  def item_end(self, run): ...", 0, "is it item_ends()?"),
    ],
)
def test_mistakes_are_named(run, source, status, message):
    assert message in run('orderer = "mine.py"', source, status=status).stderr


def test_the_hash_covers_the_file_its_neighbours_and_the_bridge(run, build, tmp_path):
    def hash_of(source, **options):
        with h5py.File(run('orderer = "mine.py"', source, TABLE, **options).log) as log:
            plugins = json.loads(log.attrs["provenance"])["plugins"]
        return next(plugin["hash"] for plugin in plugins if plugin["name"] == "mine")

    source = "import helper\n" + ORDERER + "return run.ready[0]"
    (tmp_path / "case" / "helper.py").write_text("")
    hashes = [hash_of(source), hash_of(source + "\n# edited")]
    assert hash_of(source) == hashes[0]
    (tmp_path / "case" / "helper.py").write_text("# edited")
    hashes.append(hash_of(source))

    other = tmp_path / "other"
    shutil.copytree(build / "lib" / "riffle" / "plugins" / "loaders", other / "loaders")
    (other / "python").symlink_to(build / "lib" / "riffle" / "python")
    with (other / "loaders" / "python.so").open("ab") as bridge:
        bridge.write(b"another build")
    hashes.append(hash_of(source, env={"RIFFLE_PLUGIN_PATH": str(other)}))
    assert len(set(hashes)) == 4


def test_a_file_that_no_loader_claims(cli, tmp_path):
    (tmp_path / "mine.lua").write_text("return {}")
    assert 'no loader for ".lua" files' in cli("plugins", "mine.lua", status=2).stderr


def test_a_batch_repeats_only_the_runs_that_an_edit_affects(cli, run, tmp_path):
    run('orderer = "mine.py"', "print('imported')\n" + ORDERER + "return run.ready[0]", TABLE)
    with (tmp_path / "case" / "case.toml").open("a") as experiment:
        experiment.write('[matrix]\n"strategy.orderer.plugin" = ["mine.py", "edge-greedy"]\n')

    def logs_after_editing(name):
        with (tmp_path / "case" / name).open("a") as file:
            file.write("\n# edited")
        cli("batch", "case/case.toml", "-o", "out")
        cells = json.loads((tmp_path / "out" / "batch.json").read_text())["cells"]
        assert all((tmp_path / "out" / cell["log"]).exists() for cell in cells)
        return np.array([cell["log"] for cell in cells])

    logs = [logs_after_editing(name) for name in ("case.toml", "case.toml", "mine.py", "words.py")]
    repeated = [(before != after).tolist() for before, after in itertools.pairwise(logs)]
    assert repeated == [[False, False], [True, False], [True, True]]
