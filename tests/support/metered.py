"""An experiment whose Python filters write a receipt for each call, and fail or hang on request."""

import subprocess
import time
from pathlib import Path

from support.logs import table
from support.paths import BUILD

FUNCTIONS = """
import os, subprocess, time

def pay(name, n):
    with open("receipts.txt", "a") as receipts:
        receipts.write(f"{name} {n}\\n")
    if n in eval(os.environ.get("DOWN", "()")):
        raise ConnectionError("the server is down")
    if str(n) == os.environ.get("HANG"):
        time.sleep(600)

def even(n: int):
    pay("even", n)
    return n % 2 == 0

def third(n: int):
    pay("third", n)
    return n % 3 == 0

def label(n: int):
    pay("label", n)
    return f"row {n}"

def child(n: int):
    pay("child", n)
    script = "touch waiting; exec sleep 60" if n == 7 else "true"
    return subprocess.run(["sh", "-c", script]).returncode == 0
"""

EXPERIMENT = """
strategy = "written"
[workload]
plugin = "table"
path = "rows.csv"
[filters]
even = { python = "functions:even", cost = 1 }
third = { python = "functions:third", cost = 1 }
[queries]
sixth = ["even", "third"]
"""


def write_rows(count):
    Path("rows.csv").write_text("n\n" + "".join(f"{n}\n" for n in range(count)))


def set_up(folder, monkeypatch):
    monkeypatch.chdir(folder)
    Path("functions.py").write_text(FUNCTIONS)
    Path("case.toml").write_text(EXPERIMENT)
    write_rows(30)


def sets(*changes):
    return [f"--set={change}" for change in changes]


def take_receipts():
    """The calls since the last time, as (function, n)."""
    file = Path("receipts.txt")
    lines = file.read_text().splitlines() if file.exists() else []
    file.unlink(missing_ok=True)
    return [(name, int(n)) for name, n in map(str.split, lines)]


def matches(log="case.h5"):
    return table(log, "matches")["item"].tolist()


def start(*arguments, **options):
    command = [BUILD / "bin/riffle", *arguments]
    return subprocess.Popen(command, start_new_session=True, text=True, **options)


def wait_for(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def was_called(name, n):
    file = Path("receipts.txt")
    return file.exists() and f"{name} {n}\n" in file.read_text()
