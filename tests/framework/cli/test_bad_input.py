"""Bad input gets exit status 2 and one message with the place and the remedy, before any work."""

import json
import shutil

import pytest

HEAD = '[workload]\nplugin = "synthetic"\n'
ON_LINE_3 = {
    "itmes = 5": 'workload "synthetic" has no parameter "itmes"; did you mean "items"?',
    "items = -1": '"items" must be a whole number from 0 to',
    "items = 2.5": "must be a whole number",
    "selectivity = [0.5, 0.2]": "must be a range [low, high], each a number from 0 to 1",
    "changed = nan": "must be a number from 0 to 1, not nan",
    'shape = "abrupt"': 'one of "sudden", "incremental", "gradual"',
    "popularity = [1, 151]": 'lower "popularity" or raise "queries"',
    "[ = 1": "not valid TOML",
    "søft = 1": "not valid TOML",
    "items = ": "not valid TOML",
    "[stratgy]": 'did you mean "strategy"?',
}
ON_LINE_4 = {
    '[strategy]\nmonitors = [{ plugin = "wilsen" }]': 'did you mean "wilson"?',
    '[strategy]\nmonitors = [{ plugin = "wilson", zz = 1 }]': 'did you mean "z"?',
    '[strategy]\nmonitors = ["pca", "pca"]': "give each its own id",
    '[strategy]\norderer = "pca"': 'only the monitor "pca"',
    '[strategy]\nupdater = "gone.so"': "there is no plugin file",
    '[strategy]\nbase = "filda"': 'did you mean "filada"?',
    "[queries]\nq = []": 'query "q" is empty',
    '[queries]\nq = ["f1", "g2"]': 'there is no filter "g2"; did you mean "f2"?',
    "[filters]\nf1 = { cost = -1 }": "a finite number of at least 0",
    "[filters]\nf1 = { cost = inf }": "a finite number of at least 0",
    "[filters]\nf1 = { selectivity = 1.5 }": "from 0 to 1",
    '[filters]\nf1 = { cost = { column = "ms" } }': 'no column "ms"',
    '[filters]\nf1 = { after = ["nope"] }': 'there is no filter "nope"',
    "[filters]\nf1 = { cots = 1 }": 'did you mean "cost"?',
}
CASES = [(3, *case) for case in ON_LINE_3.items()] + [(4, *case) for case in ON_LINE_4.items()]


@pytest.fixture
def refused(cli, tmp_path):
    (tmp_path / "case.toml").write_text(HEAD + "items = 10")

    def run(*args):
        before = set(tmp_path.iterdir())
        done = cli(*args, status=2)
        assert done.stdout == ""
        assert len(done.stderr.splitlines()) == 1
        assert set(tmp_path.iterdir()) == before
        return done.stderr

    return run


@pytest.mark.parametrize(("line", "text", "remedy"), CASES)
def test_a_mistake_in_the_file(refused, tmp_path, line, text, remedy):
    (tmp_path / "case.toml").write_text(f"{HEAD}{text}\n")
    message = refused("run", "case.toml")
    assert f"case.toml:{line}: " in message
    assert remedy in message


@pytest.mark.parametrize(
    ("args", "expected"),
    [
        ("run gone.toml", "cannot read gone.toml"),
        ("run", "usage: riffle run"),
        ("runn case.toml", 'did you mean "run"?'),
        ("run case.toml --forc", "riffle run --help"),
        ("run case.toml --strategy fillada", '--strategy: there is no strategy "fillada"'),
        ("run case.toml --set window", "KEY=VALUE"),
        ("run case.toml --set window=0", '--set window: "window" must be'),
        ("run case.toml --strategy filada --set strategy.monitors.rv.x=1", 'no instance "rv"'),
        ("run case.toml --plugin-path gone", "the plugin folder gone does not exist"),
        ("run case.toml -o case.toml --force", "is an input of this run"),
        ("run case.toml --answers case.h5", "both the log and the answers"),
        ("plugins wilsen", 'did you mean "wilson"?'),
    ],
)
def test_a_mistake_on_the_command_line(refused, args, expected):
    assert expected in refused(*args.split())


@pytest.mark.parametrize(
    ("library", "expected"),
    [
        ("future_abi.so", "ABI version 99, but this Riffle has version 1"),
        ("not_a_plugin.so", "is not a Riffle plugin"),
        ("text.so", "cannot be loaded as a plugin"),
    ],
)
def test_a_library_that_is_no_plugin(refused, tmp_path, build, library, expected):
    if library == "text.so":
        (tmp_path / library).write_text("hello")
    else:
        shutil.copy(build / "tests/fixtures" / library, tmp_path)
    message = refused("run", "case.toml", "--plugin-path", ".")
    assert library in message
    assert expected in message


def test_an_existing_log_is_kept_without_force(refused, cli, tmp_path):
    log = tmp_path / "case.h5"
    log.write_text("precious")
    assert "--force" in refused("run", "case.toml")
    refused("run", "case.toml", "--force", "--set", "workload.items=-1")
    assert log.read_text() == "precious"
    cli("run", "case.toml", "--force")
    assert log.read_bytes().startswith(b"\x89HDF")


def test_plugins_describes_the_declared_parameters(cli):
    (synthetic,) = json.loads(cli("plugins", "synthetic", "--json").stdout)
    shift = next(p for p in synthetic["parameters"] if p["name"] == "shift")
    assert (shift["default"], shift["min"], shift["max"]) == (0.5, 0, 1)
    assert "shift = 0.5  (a number from 0 to 1)" in cli("plugins", "synthetic").stdout
    assert "a-filada" in cli("plugins").stdout
