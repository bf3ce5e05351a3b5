"""Batches whose filter asks a server that goes down, over one file that may have bad cells."""

import json
import random

import h5py

ROWS = 400
# The file `down` stands for the server: it says on which rows each run, in turn, finds it down.
JUDGE = """
import json, pathlib
HERE = pathlib.Path(__file__).parent
down = None

def judge(row: int, x: int):
    global down
    if down is None:
        turns = json.loads((HERE / "down").read_text())
        down = range(*turns[0]) if turns else ()
        (HERE / "down").write_text(json.dumps(turns[1:]))
    if row in down:
        raise ConnectionError("the server is down")
    return x % 2 == 0
"""
EXPERIMENT = """
window = 50
{head}
workload = {{ plugin = "table", path = "rows.csv" }}
[filters]
judge = {{ python = "server:judge", cost = 10 }}
small = {{ test = "y < 30", cost = 1 }}
large = {{ test = "z > 20", cost = 2 }}
[queries]
p = ["judge", "small"]
q = ["judge", "large"]
r = ["small", "large"]
[matrix]
strategy = {strategies}
seed = {seeds}
"""
UP, DOWN = (0, 0), (0, ROWS)
ORDERERS = {"first": "edge-greedy", "second": "random", "last": "written"}


def write_batch(folder, strategies=("first", "last"), seeds=(1, 2), bad=(), head=""):
    """`bad` are the rows whose x is no number. With -j 1, the seeds move fastest."""
    draw = random.Random(0)
    lines = ["row,x,y,z"]
    for row in range(ROWS):
        x, y, z = (draw.randrange(100) for _ in range(3))
        lines.append(f"{row},{x + 0.5 if row in bad else x},{y},{z}")
    (folder / "rows.csv").write_text("\n".join(lines) + "\n")
    (folder / "server.py").write_text(JUDGE)
    tables = [f'{{ name = "{s}", orderer = {{ plugin = "{ORDERERS[s]}" }} }}' for s in strategies]
    text = EXPERIMENT.format(head=head, strategies=f"[{', '.join(tables)}]", seeds=list(seeds))
    (folder / "e.toml").write_text(text)
    set_server(folder)


def set_server(folder, *turns):
    (folder / "down").write_text(json.dumps(turns))


def share_in_evaluations(paths):
    """The share of errors in full logs, by counting them."""
    errors = evaluations = 0
    for path in paths:
        with h5py.File(path) as log:
            outcomes = log["evaluations/outcome"][:]
        errors, evaluations = errors + (outcomes == 2).sum(), evaluations + len(outcomes)
    return errors / evaluations
