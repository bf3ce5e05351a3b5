"""Runs a frozen experiment's matrix, and reduces each log to digests."""

import hashlib
import json
import runpy
import shutil
import tomllib
from collections import Counter

import h5py
import numpy as np
from compatibility.surface import output
from support.logs import datasets, table

BLOCK = 1000  # items to a digest
RECORDING = ["-source.toml", "-trace.h5"]  # NAME-source.toml is recorded for NAME.toml to replay
# OpenBLAS picks its kernels by the processor, and they round differently. Every x86-64 has these.
SAME_EVERYWHERE = {"OPENBLAS_CORETYPE": "Prescott"}


def prepare(release, folder):
    """Fills the folder with the release's experiments and their inputs."""
    shutil.copytree(release / "experiments", folder, dirs_exist_ok=True)
    runpy.run_path(folder / "inputs.py")["write"](folder)


def run(prefix, experiment, *options):
    """The log of each cell, by the values of its axes."""
    source, trace = (experiment.with_name(experiment.stem + end) for end in RECORDING)
    if source.exists() and not trace.exists():
        output(prefix / "bin/riffle", "record", source, "-o", trace)
    folder = experiment.with_suffix(".batch")
    shutil.rmtree(folder, ignore_errors=True)
    command = [prefix / "bin/riffle", "batch", experiment, "-o", folder, "-j", "1", *options]
    output(*command, **SAME_EVERYWHERE)
    cells = json.loads((folder / "batch.json").read_text())["cells"]
    return {cell_name(cell["values"]): folder / cell["log"] for cell in cells}


def cell_name(values):
    def short(value):
        return (value.get("name") or value["plugin"]) if isinstance(value, dict) else value

    return ", ".join(f"{key} = {short(values[key])}" for key in sorted(values)) or "the run"


def digest(*columns):
    """Blind to the width of a number, and to the last bits, in which maths libraries differ."""
    sha = hashlib.sha256()
    for column in columns:
        if column.dtype.kind in "OS":
            sha.update(b"\n".join(column))
        else:
            rounded = np.round(column.astype("<f8"), 6) + 0.0
            sha.update(np.where(np.isnan(rounded), np.nan, rounded).tobytes())
    return sha.hexdigest()[:12]


def evaluations(log):
    """Which filter, on which item, in which order, why, and with what outcome and charge."""
    made = table(log, "evaluations")
    columns = [made[name] for name in ["item", "filter", "purpose", "outcome", "cost"]]
    blocks = {}
    for block in np.unique(made["item"] // BLOCK):
        rows = made["item"] // BLOCK == block
        blocks[f"items from {block * BLOCK}"] = (
            f"{rows.sum()} evaluations, {(made['purpose'][rows] == 1).sum()} probes, "
            f"cost {made['cost'][rows].sum():.0f}, {digest(*(each[rows] for each in columns))}"
        )
    return blocks


def decisions(log):
    kinds = Counter(kind.decode() for kind in table(log, "decisions")["kind"])
    return ", ".join(f"{count} {kind}" for kind, count in sorted(kinds.items())) or "none"


def of_strategy(log):
    return {"evaluations": evaluations(log), "decisions": decisions(log)}


def of_whole_log(log):
    """The resolved experiment, and every column that is equal between equal runs."""
    with h5py.File(log) as stored:
        return {
            "config": tomllib.loads(stored.attrs["config"].replace(str(log.parents[2]), ".")),
            "columns": {
                name: digest(column[:])
                for name, column in datasets(stored).items()
                if not column.attrs.get("measured") and name != "plugins/hash"
            },
        }
