"""Writes small matrices, and watches the batches that run them."""

import contextlib
import json
import subprocess
import time
from pathlib import Path

import h5py
from support.logs import contents

WORKLOAD = """
[workload]
plugin = "synthetic"
items = 1000
filters = 8
queries = 6
popularity = [2, 3]
"""


def write_matrix(folder, matrix, head=""):
    (folder / "e.toml").write_text(f"{head}\n{WORKLOAD}\n[matrix]\n{matrix}\n")


def unruly_strategy(build, brake=""):
    """A run under it takes 50 seconds while the file `brake` exists, and no time otherwise."""
    plugin = build / "tests" / "fixtures" / "unruly.so"
    return f'strategy = {{ monitors = [{{ plugin = "{plugin}", brake = "{brake}" }}] }}'


def cells(folder):
    return json.loads((folder / "batch.json").read_text())["cells"]


def logs(folder):
    """Each finished log's name, with what would change if it were written again."""
    return {p.name: (p.stat().st_ino, p.stat().st_mtime_ns) for p in folder.rglob("*.h5")}


def all_contents(folder):
    return {path.name: contents(path) for path in folder.rglob("*.h5")}


def partial_logs(folder):
    return list(folder.glob("partial/*.partial"))


def partial_statuses(folder):
    statuses = []
    for path in partial_logs(folder):
        with h5py.File(path) as log:
            statuses.append(log.attrs["status"])
    return statuses


def wait_until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.01)


def descendants(pid):
    children = [
        int(child)
        for listing in Path(f"/proc/{pid}/task").glob("*/children")
        for child in listing.read_text().split()
    ]
    return children + [pid for child in children for pid in descendants(child)]


def is_running(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2][0] != "Z"
    except (FileNotFoundError, ProcessLookupError):
        return False


@contextlib.contextmanager
def background(*command, **options):
    with subprocess.Popen(list(map(str, command)), text=True, **options) as process:
        try:
            yield process
        finally:
            process.kill()


def background_batch(build, folder, *options):
    command = [build / "bin" / "riffle", "batch", "e.toml", "-o", "out", *options]
    return background(*command, cwd=folder, stdout=subprocess.PIPE, stderr=subprocess.PIPE)
