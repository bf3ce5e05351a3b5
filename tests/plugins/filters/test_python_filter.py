"""The `python` filter, on small tables whose answers can be read off."""

import json
import os
import shutil
import subprocess
import sys
import textwrap

import h5py
import pytest
from support.logs import table
from support.tabular import outcomes

ROWS = """text,Avg Speed,zip,open,time
good day,48.5,007,true,2024-01-31 08:00
bad day,70,8000,FALSE,2024-02-01 09:30
no speed,,9000,1,2024-02-02 10:00
"""


@pytest.fixture
def run(cli, tmp_path):
    """Runs each filter as a query of its own, from outside the experiment's folder."""
    folder = tmp_path / "my case"
    folder.mkdir()
    (folder / "rows.csv").write_text(ROWS)

    def go(source, filters, features="", **options):
        (folder / "models.py").write_text(textwrap.dedent(source))
        if not isinstance(filters, dict):
            filters = {name: f'python = "models:{name}"' for name in filters.split()}
        lines = ['strategy = "na"', "[workload]", 'plugin = "table"', 'path = "rows.csv"']
        lines += ["[features]", features, "[filters]"]
        lines += [f"{name} = {{ {entry} }}" for name, entry in filters.items()]
        lines += ["[queries]", *(f'{name} = ["{name}"]' for name in filters)]
        (folder / "case.toml").write_text("\n".join(lines))
        done = cli("run", "my case/case.toml", "--force", "--answers", "-", **options)
        return outcomes(done.stdout, filters), done.stderr

    go.folder = folder
    go.log = tmp_path / "case.h5"
    return go


@pytest.mark.parametrize("header", ["", "from __future__ import annotations"])
def test_parameters_name_fields_and_annotations_convert_them(run, header):
    source = f"""
        {header}
        from datetime import datetime
        def as_text(zip): return zip == "007"
        def as_number(avg_speed: float): return avg_speed < 50
        def or_none(avg_speed: float | None): return avg_speed is None
        def as_whole(avg_speed: int): return avg_speed == 70
        def as_truth(open: bool): return open
        def as_time(time: datetime): return time.month == 2
        def whole(item): return item["Avg Speed"] is None and item["text"] == "no speed"
        def rest(text, **others): return "text" not in others and others["zip"] == "8000"
        def own_default(text, /, word="bad", *, also="day"): return word in text and also in text
        made = lambda text: "good" in text
    """
    expected = {
        "as_text": "TFF",
        "as_number": "TFF",
        "or_none": "FFT",
        "as_whole": "ETF",
        "as_truth": "TFT",
        "as_time": "FTT",
        "whole": "FFT",
        "rest": "FTF",
        "own_default": "FTF",
        "made": "TFF",
    }
    assert run(source, " ".join(expected))[0] == expected


def test_an_exception_is_an_error_outcome_with_one_traceback(run):
    source = """
        import re, sys, numpy
        def picky(text):
            if "day" in text: raise ValueError("no days, please")
            return numpy.float64(1) > 0
        def leaves(text): sys.exit(0)
        def label(text): return "NEGATIVE"
        def match(text): return re.search("bad", text)
        def untyped(zip): return zip < 50
    """
    answers, messages = run(source, "picky leaves label match untyped")
    assert list(answers.values()) == ["EET", "EEE", "EEE", "FTF", "EEE"]
    assert messages.count("ValueError: no days, please") == 1
    assert 'models.py", line 4, in picky' in messages
    assert "function.py" not in messages
    assert "'NEGATIVE', not True or False" in messages
    assert "Annotate a parameter" in messages


def test_filters_share_one_run_of_a_feature_and_pay_once(run):
    source = """
        def words(text):
            print("model ran")
            return set(text.split())
        def has_bad(words): return isinstance(words, list) and "bad" in words
        def doubled(avg_speed: float): return 2 * avg_speed
        def huge(text): return 1 << 70
    """
    features = """
        words = { python = "models:words", cost = 100 }
        doubled = { python = "models:doubled", cost = 10 }
        huge = { python = "models:huge", cost = 0 }
    """
    filters = {
        "day": "test = \"words contains 'day'\", cost = 1",
        "bad": 'python = "models:has_bad", cost = 1',
        "fast": 'test = "doubled != 97", cost = 1',
        "vast": 'test = "huge > 0", cost = 1',
    }
    answers, messages = run(source, filters, features)
    assert answers == {"day": "TTF", "bad": "FTF", "fast": "FTF", "vast": "TTT"}
    assert messages.count("model ran") == 3
    assert table(run.log, "items")["cost"].tolist() == [114] * 3


def test_a_feature_of_each_type_comes_back_as_it_was(run):
    values = ["True", "-1", "0.5", "'é'", r"b'\xff'", "datetime(2024, 1, 31, tzinfo=UTC)"]
    source = "from datetime import UTC, datetime\n"
    for n, value in enumerate(values):
        source += (
            f"def v{n}(): return {value}\ndef f{n}(v{n}): return repr(v{n}) == repr({value})\n"
        )
    numbers = range(len(values))
    features = "\n".join(f'v{n} = {{ python = "models:v{n}" }}' for n in numbers)
    answers, _ = run(source, " ".join(f"f{n}" for n in numbers), features)
    assert list(answers.values()) == ["TTT"] * len(values)


def test_a_model_loads_once_and_before_the_first_item(run):
    source = """
        print("imported")
        def load(): print("loaded")
        def check(text):
            print("called")
            return True
    """
    entry = 'python = "models:check", setup = "load"'
    _, messages = run(source, {"one": entry, "two": entry})
    assert messages.splitlines()[:8] == ["imported", "loaded", *["called"] * 6]


def test_checking_an_experiment_runs_none_of_the_file(run):
    source = "print('imported')\ndef first(text): ...\ndef second(txet): ..."
    _, messages = run(source, "first second", status=2)
    assert 'did you mean "text"' in messages
    assert "imported" not in messages


def test_nothing_printed_reaches_the_answers(run):
    source = """
        import ctypes, os, sys
        print("at import")
        def noisy(text):
            print("by print")
            print("by the original stream", file=sys.__stdout__, flush=True)
            os.system("echo by a child")
            ctypes.CDLL(None).puts(b"by C")
            return True
    """
    answers, messages = run(source, "noisy")
    assert answers == {"noisy": "TTT"}
    for way in ["by print", "by the original stream", "by a child", "by C"]:
        assert messages.count(way) == 3


def test_the_file_and_its_neighbours_are_hashed_and_never_stale(run):
    (run.folder / "words").mkdir()
    (run.folder / "words" / "lists.py").write_text("from helper import WORD")
    (run.folder / "unused.py").write_text("")
    source = "from words.lists import WORD\ndef has(text): return WORD in text"
    for word, expected in [("bad", "FTF"), ("goo", "TFF")]:
        (run.folder / "helper.py").write_text(f"WORD = '{word}'")
        assert run(source, "has")[0] == {"has": expected}
    with h5py.File(run.log) as log:
        inputs = json.loads(log.attrs["provenance"])["inputs"]
    names = {entry["path"].rpartition("/")[2] for entry in inputs}
    assert names == {"rows.csv", "models.py", "lists.py", "helper.py"}


def test_a_file_may_share_its_name_with_a_standard_module(run):
    (run.folder / "random.py").write_text("import random\ndef f(): return random.random() < 2")
    assert run("", {"f": 'python = "random:f"'})[0] == {"f": "TTT"}


@pytest.mark.parametrize(
    ("source", "entry", "message"),
    [
        ("", 'python = "models"', "is not FILE:FUNCTION"),
        ("", 'python = "modles:f"', "modles.py; put it beside the experiment"),
        ("def good(text): ...", 'python = "models:goood"', 'did you mean "good"'),
        ("def f(text): ...", 'python = "models:f", setup = "load"', 'no function "load"'),
        ("def f(text)\n", 'python = "models:f"', "SyntaxError"),
        ("import absent_package\ndef f(text): ...", 'python = "models:f"', "RIFFLE_PYTHON_ENV"),
        ("def f(text): ...\ndef g(): 1 / 0", 'python = "models:f", setup = "g"', "ZeroDivision"),
    ],
)
def test_mistakes_are_named(run, source, entry, message):
    assert message in run(source, {"f": entry}, status=2)[1]


def test_ones_own_environment(run, tmp_path):
    own = tmp_path / "own"
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", own], check=True)
    (next(own.glob("lib/*/site-packages")) / "only_there.py").write_text("WORD = 'bad'")
    source = "from only_there import WORD\ndef f(text): return WORD in text"
    assert run(source, "f", env={"RIFFLE_PYTHON_ENV": str(own)})[0] == {"f": "FTF"}
    _, messages = run(source, "f", env={"RIFFLE_PYTHON_ENV": str(tmp_path)}, status=2)
    assert "set RIFFLE_PYTHON_ENV to the folder of" in messages


def test_a_relocated_installation_runs_with_no_environment(run, build, tmp_path):
    run("import numpy, riffle\ndef f(text): return '/moved/' in riffle.__path__[0]", "f")
    moved = tmp_path / "moved"
    shutil.copytree(build / "lib" / "riffle", moved / "lib" / "riffle")
    (moved / "bin").mkdir()
    program = shutil.copy(build / "bin" / "riffle", moved / "bin")
    command = [program, "run", "my case/case.toml", "--force", "--answers", "-"]
    bare = {"ASAN_OPTIONS": os.environ.get("ASAN_OPTIONS", "")}  # for `make sanitize`
    answers = subprocess.check_output(command, cwd=tmp_path, env=bare, text=True)
    assert outcomes(answers, ["f"]) == {"f": "TTT"}
