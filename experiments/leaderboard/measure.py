"""Runs one entry of workloads.toml under several strategies."""

import re
import shutil
import subprocess
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import h5py
import numpy as np
import pandas as pd
import riffle
from riffle.launch import find_program

HERE = Path(__file__).parent
FIRST_SEED = 101
TRACE_QUERIES = 150

Entry = dict[str, Any]
Strategy = str | dict[str, Any]


def trace(experiment: str, told: bool, results: Path) -> Path:
    """Recorded once; an interrupted recording is continued."""
    name = f"{Path(experiment).stem}{'-told' if told else ''}-trace"
    recorded, steady = results / f"{name}.h5", results / f"{name}-steady.h5"
    if not steady.exists():
        command = [str(find_program()), "record", str(HERE / experiment), "-o", str(recorded)]
        command += ["--set", "workload.told=true"] if told else []
        done = subprocess.run(command, capture_output=True, text=True, check=False)
        if done.returncode != 0:
            raise riffle.InputError(done.stderr.strip())
        draft = Path(shutil.copyfile(recorded, steady.with_suffix(".draft")))
        take_median_costs(draft)
        draft.replace(steady)
    return steady.absolute()


def take_median_costs(path: Path) -> None:
    """A busy machine moves a median time far less than it does a mean."""
    with h5py.File(path, "r+") as tables:
        items = tables.attrs["committed_items"]
        for name in ("filter_outcomes/cost", "feature_outcomes/cost"):
            if name in tables:
                tables[name][:items] = np.tile(np.median(tables[name][:items], axis=0), (items, 1))


def random_queries(path: Path, popularity: Sequence[int], seed: int) -> dict[str, list[str]]:
    """By FilAda's rule, as `streams` draws them; loading its files for each run takes longer."""
    with h5py.File(path) as tables:
        names = tables["filters/name"].asstr()[:].tolist()
    random = np.random.default_rng(seed)
    members: list[list[str]] = [[] for _ in range(TRACE_QUERIES)]
    for name in names:
        count = random.integers(popularity[0], popularity[1], endpoint=True)
        for query in random.choice(TRACE_QUERIES, count, replace=False):
            members[query].append(name)
    return {f"q{i}": query or [str(random.choice(names))] for i, query in enumerate(members)}


def experiment_of(entry: Entry, known: bool, results: Path) -> dict[str, Any]:
    experiment = {"log": "windows", "window": entry.get("window", 200)}
    can_tell = "calibrate" not in entry
    if "record" in entry:
        workload = {"plugin": "trace", "path": trace(entry["record"], known and can_tell, results)}
    else:
        workload = entry["workload"] | ({"told": known} if can_tell else {})
    calibrate = entry.get("calibrate", 0) if known else 0
    return experiment | {"workload": workload, "calibrate": calibrate}


def costs(
    name: str, entry: Entry, strategies: Sequence[Strategy], known: bool, results: Path
) -> pd.DataFrame:
    """The cost an item, with a row for each seed and a column for each strategy."""
    experiment = experiment_of(entry, known, results)
    seeds = list(range(FIRST_SEED, FIRST_SEED + entry["seeds"]))
    folder = results / re.sub(r"\W+", "-", f"{name} {'known' if known else 'unknown'}")

    def batch(more: dict[str, Any], chosen: list[int], place: Path) -> pd.DataFrame:
        matrix = {"strategy": strategies, "seed": chosen}
        runs = riffle.batch(experiment | more | {"matrix": matrix}, place)
        if runs.problems:
            raise riffle.RunError(f"some runs failed; see {place}/failed")
        return runs.summary()

    if "popularity" in entry:
        path = experiment["workload"]["path"]
        summary = pd.concat(
            batch(
                {"queries": random_queries(path, entry["popularity"], seed)},
                [seed],
                folder / str(seed),
            )
            for seed in seeds
        )
    else:
        summary = batch({}, seeds, folder)
    return summary.pivot(index="seed", columns="strategy", values="cost")
