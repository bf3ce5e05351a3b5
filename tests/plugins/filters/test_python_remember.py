"""Which edits make `remember` call a Python function again."""

import shutil

import pytest
from support.logs import table
from support.python_calls import run_case

SOURCE = '''
"""Models."""
import functools
from helper import shift

LIMIT = 3
STATE = {"scale": 1}

class Scale:
    """Scales."""
    def of(self, n): return n * STATE["scale"]

def load(): STATE.update(ready=True)
def load_for_another(): STATE.update(extra=1)
def tune(n): STATE["scale"] = 11
def tool(n): "Shown to a model."

@functools.cache
def scaled(n):
    """A helper."""
    return Scale().of(n)

def n(word): return len(word) + 20
def unrelated(word): return word.upper() == "A" * LIMIT

def large(n: int):
    """Is it large?"""
    tools = [tool]
    return shift(scaled(n)) > LIMIT  # a comment

if __name__ == "__main__":
    print(unrelated("demo"))
'''
FILES = {
    "models.py": SOURCE,
    "helper.py": 'def shift(n):\n    "Shifts."\n    return n + 1\n',
    "weights/first.bin": "1",
    "entry": 'setup = "load", inputs = ["weights"], calls.concurrent = 2',
}
HARMLESS = [
    ("models.py", "# a comment", "# another"),
    ("models.py", "Is it large?", "Whether it is large."),
    ("models.py", '"""Models."""', ""),
    ("models.py", "A helper.", "It helps."),
    ("models.py", "Scales.", "It scales."),
    ("models.py", '{"scale": 1}', "{\n    'scale': (1),\n}"),
    ("models.py", "upper()", "lower()"),
    ("models.py", "+ 20", "+ 21"),
    ("models.py", "def load()", "def added(word: str): return scaled(len(word))\ndef load()"),
    ("models.py", "def load()", "def added(): return str(LIMIT)\ndef load()"),
    ("models.py", "demo", "trial"),
    ("helper.py", "Shifts.", "Adds one."),
    ("entry", "concurrent = 2", "retries = 1"),
]
TELLING = [
    ("models.py", "> LIMIT", ">= LIMIT"),
    ("models.py", "n: int", "n: float"),
    ("models.py", "LIMIT = 3", "LIMIT = 4"),
    ("models.py", "Scale().of(n)", "Scale().of(-n)"),
    ("models.py", "n * STATE", "n + STATE"),
    ("models.py", "ready=True", "scale=2"),
    ("models.py", "extra=1", "scale=2"),
    ("models.py", "= 11", "= 12"),
    ("models.py", "Shown to a model.", "Another prompt."),
    ("models.py", "import functools", "import functools, random\nrandom.seed(1)"),
    ("helper.py", "n + 1", "n + 2"),
    ("weights/first.bin", "1", "2"),
    ("entry", 'setup = "load", ', ""),
]


@pytest.fixture
def paid(cli, tmp_path):
    """Runs `large` with these files, and returns how many of the 8 items were not remembered."""

    def go(files, folder="case"):
        (tmp_path / folder / "weights").mkdir(parents=True, exist_ok=True)
        for name, text in files.items():
            (tmp_path / folder / name).write_text(text)
        entry = {"large": files["entry"]}
        more = 'remember = "paid.db"'
        answers, messages = run_case(cli, tmp_path / folder, files["models.py"], entry, more=more)
        assert "E" not in answers["large"], messages
        return 8 - table(tmp_path / "log.h5", "calls")["remembered"].sum()

    return go


def edited(files, name, old, new):
    assert files[name].count(old) == 1
    return files | {name: files[name].replace(old, new)}


def test_edits_that_cannot_alter_a_result_call_nothing(paid, tmp_path):
    assert paid(FILES) == 8
    assert [edit for edit in HARMLESS if paid(edited(FILES, *edit)) != 0] == []
    shutil.move(tmp_path / "case", tmp_path / "moved")
    assert paid(FILES, "moved") == 0


def test_edits_that_can_call_everything_again(paid):
    assert paid(FILES) == 8
    assert [edit for edit in TELLING if paid(edited(FILES, *edit)) != 8] == []


@pytest.mark.parametrize(
    "source",
    [
        "def hidden(n): return 11\ndef large(n): return globals()['hid' + 'den'](n) > 0",
        "R = []\n@R.append\ndef hidden(n): return 11\ndef large(n): return R[0](n) > 0",
        "def large(n):\n  '11'\n  return helper.doc()\nimport helper",
        "import importlib\ndef large(n): return importlib.import_module('la' + 'te').X > 0",
    ],
)
def test_what_is_reached_without_its_name_counts(paid, source):
    files = {
        "models.py": source,
        "helper.py": "def doc():\n  import models\n  return bool(models.large.__doc__)",
        "late.py": "X = 11",
        "entry": "calls.retries = 1",
    }
    changed = "models.py" if "11" in source else "late.py"
    assert [paid(files), paid(files), paid(edited(files, changed, "11", "12"))] == [8, 0, 8]


def test_the_batch_size_is_no_part_of_the_definition(paid):
    source = "def large(n: list[int]): return [one > 3 for one in n]"
    counts = [paid({"models.py": source, "entry": f"calls.batch = {size}"}) for size in (4, 3, 1)]
    assert counts == [8, 0, 0]


def test_a_remembered_feature_is_the_same_value_in_a_new_process(cli, tmp_path):
    source = """
        from datetime import date
        from decimal import Decimal
        VALUES = [
            [1, "a", None, True, 0.5, 1 << 70], {"a": {"b": []}}, {}, "[1, 2]", "{no JSON",
            Decimal("1.50"), date(2024, 1, 31), b"[",
        ]
        def value(n: int):
            print("computed")
            return VALUES[n]
        def same(n: int, value):
            print("compared", EDITION)
            return repr(value) == repr(VALUES[n])
        def EDITION(): return {}
    """
    more = 'remember = "paid.db"\nfeatures.value.python = "models:value"'
    for edition, computed in [("1", 8), ("2", 0)]:
        text = source.replace("return {}", f"return {edition}")
        answers, messages = run_case(cli, tmp_path, text, {"same": ""}, more=more)
        assert answers == {"same": "T" * 8}
        assert (messages.count("computed"), messages.count("compared")) == (computed, 8)
