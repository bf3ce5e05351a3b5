"""`riffle check` finds each deliberate fault, and says when it could not look."""

import re
import shlex

import pytest


@pytest.fixture
def check(cli, build, tmp_path):
    """Checks one plugin of tests/fixtures/misbehaving.cpp."""
    (tmp_path / "my plugins").mkdir()
    (tmp_path / "my plugins/all.so").symlink_to(build / "tests/fixtures/misbehaving.so")

    def run(name, *options, status=1):
        return cli("check", name, "--plugin-path", "my plugins", *options, status=status).stdout

    return run


def verdicts(printed, verdict):
    return re.findall(rf"^  {verdict} +(\S+)", printed, re.MULTILINE)


@pytest.mark.parametrize(
    ("name", "failing", "message"),
    [
        (
            "crashes",
            ["one-filter"],
            r"crashed.*Segmentation fault\) after 42 items\n.*\n.*about to",
        ),
        (
            "picks-finished",
            ["errors", "only-errors", "guards", "formulas"],
            r'picked "f\d", which .*already',
        ),
        ("ignores-guards", ["guards", "formulas"], r'picked "f\d", which .*guard'),
        ("estimates-nan", ["zero-costs"], r'estimated the selectivity of "f0" as NaN'),
        ("ignores-seed", ["same-seed"], "ignores its seed"),
        ("remembers", ["any-order"], 'outcome of "checked" changed'),
        ("needs-values", ["missing-values"], "no value"),
        ("draws-late", ["any-order", "truth"], '(?s)"coin" changed.*true selectivity 50'),
    ],
)
def test_a_fault_fails_just_the_checks_that_meet_it(check, name, failing, message):
    printed = check(name)
    assert verdicts(printed, "FAILED") == failing
    assert not verdicts(printed, "not run")
    assert re.search(message, printed), printed


@pytest.mark.parametrize(
    ("name", "only", "message"),
    [
        ("tests-nan", "zero-costs", "statistic is NaN"),
        ("exits", "drift", "exited with status 0"),
        ("chooses-twice", "drift", "chose position 0 twice"),
        ("bad-default", "defaults", 'the default of "share" must be'),
        ("bad-default", "description", "no summary"),
    ],
)
def test_other_faults_are_named(check, name, only, message):
    assert message in check(name, "--only", only)


def test_a_hang_is_stopped_and_the_rest_is_not_called_passed(check):
    printed = check("hangs", "--timeout", "3000ms")
    assert re.search("it hangs.*time limit of 3 s after 7 items", printed)
    assert verdicts(printed, "ok") == ["description", "defaults"]
    assert verdicts(printed, "FAILED") == ["drift"]
    assert "same-seed" in verdicts(printed, "not run")


def test_the_printed_command_repeats_the_fault(check, cli):
    first = check("picks-finished", "--seed", 77)
    fault, command = re.search(r"\n +(.*)\n +to repeat it: riffle (.*)", first).groups()
    assert "--seed 77" in command
    assert fault in cli(*shlex.split(command), status=1).stdout


def test_another_seed_gives_another_stream(cli):
    runs = [cli("check", "frozen", "--only", "score", "--seed", seed).stdout for seed in (1, 1, 9)]
    first, again, other = (re.search(r"\bna +(\S+)", run)[1] for run in runs)
    assert first == again != other


def test_every_plugin_of_a_file_is_checked(cli, build):
    printed = cli("check", build / "tests/fixtures/faulty.so", "--only", "drift", status=1).stdout
    assert re.search('(?s)monitor "thrower".*out of ideas.*orderer "repeater".*picked', printed)


@pytest.mark.parametrize(
    ("library", "message"), [("future_abi", "ABI version"), ("not_a_plugin", "does not export")]
)
def test_a_library_that_does_not_load_fails(cli, build, library, message):
    printed = cli("check", build / f"tests/fixtures/{library}.so", status=1).stdout
    assert message in printed
    assert not verdicts(printed, "ok")


def test_a_fault_in_python_shows_its_traceback(cli, tmp_path):
    (tmp_path / "mine.py").write_text(
        "from riffle.plugin import Monitor\n"
        "class Mine(Monitor):\n"
        "    def item_ends(self, run):\n"
        "        return 1 / (run.filter_count - 1)\n"
    )
    printed = cli("check", "mine.py", "--only", "one-filter", status=1).stdout
    assert re.search(r'(?s)mine.py", line 4.*ZeroDivisionError', printed)


def test_a_plugin_without_its_arguments_is_not_passed(cli):
    done = cli("check", "table", status=2)
    assert verdicts(done.stdout, "ok") == ["description", "defaults"]
    assert 'needs the parameter "path"' in done.stdout
    assert "--experiment FILE" in done.stderr


def test_an_experiment_must_use_the_plugin(cli, root):
    done = cli("check", "test", "--experiment", root / "experiments/synthetic.toml", status=2)
    assert "does not use this plugin" in done.stdout


def test_an_experiments_filter_also_meets_missing_values(check, root, tmp_path):
    (tmp_path / "case.toml").write_text(
        f"workload = {{ plugin = 'table', path = '{root}/data/readings.csv' }}\n"
        "filters.f = { needs-values = true }\nqueries.q = ['f']\n"
    )
    printed = check("needs-values", "--experiment", "case.toml")
    assert verdicts(printed, "FAILED") == ["missing-values"]


def test_the_score_card_of_a_timer_is_what_its_period_implies(cli):
    """Alarms at items 499, 999 and 1499, about a change at item 1200."""
    printed = cli("check", "periodic", "--only", "score", "--set", "every=500").stdout
    assert re.search(r"periodic within \S+ +\S+ +\S+ +3 of 3 +299 +2\.0 ", printed), printed
    assert re.search(r"\bna +\S+ +0\.0 +0 of 3 +- +0\.0 ", printed)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["wilsn"], 'did you mean "wilson"'),
        (["absent.so"], "there is no plugin file"),
        (["wilson", "--only", "gards"], 'did you mean "guards"'),
        (["wilson", "--role", "orderer"], "wilson is no orderer"),
        (["wilson", "--timeout", "0"], "--timeout must be above 0"),
        (["wilson", "--seed=-1"], "--seed must be"),
    ],
)
def test_bad_usage(cli, arguments, message):
    assert message in cli("check", *arguments, status=2).stderr
