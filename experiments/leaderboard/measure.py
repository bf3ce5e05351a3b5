"""Runs one entry of workloads.toml under several strategies."""

import os
import re
import shutil
import subprocess
import tomllib
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import h5py
import numpy as np
import pandas as pd
import riffle
from riffle.launch import find_program, toml_value

from experiments.label_queries import conjunctions
from experiments.rules import spamassassin

HERE = Path(__file__).parent
FIRST_SEED = 101
TARGET_SEEDS = 20
ORACLES = {"gt", "clairvoyant", "optimal", "planner + oracle"}

Entry = dict[str, Any]
Strategy = str | dict[str, Any]


def seeds(count: int) -> list[int]:
    return list(range(FIRST_SEED, FIRST_SEED + count))


def named_strategies() -> list[str]:
    """Shedders answer only some of the items, so their costs do not compare."""
    named = tomllib.loads((HERE / "../../plugins/strategies.toml").read_text())
    tables = {name: entry for name, entry in named.items() if isinstance(entry, dict)}
    return [name for name, entry in tables.items() if "shedder" not in entry]


def record(experiment: str, overrides: Mapping[str, Any], path: Path) -> Path:
    """Recorded once; an interrupted recording is continued."""
    if not path.exists():
        unfinished = path.with_suffix(".recording")
        command = [str(find_program()), "record", str(HERE / experiment), "-o", str(unfinished)]
        command += [f"--set={key}={toml_value(value)}" for key, value in overrides.items()]
        done = subprocess.run(command, capture_output=True, text=True, check=False)
        if done.returncode != 0:
            raise riffle.InputError(done.stderr.strip())
        unfinished.replace(path)
    return path.absolute()


def batch(experiment: Mapping[str, Any], folder: Path, jobs: int | None = None) -> riffle.Runs:
    runs = riffle.batch(experiment, folder, jobs=jobs)
    if runs.problems:
        raise riffle.RunError(f"some runs failed; see {folder}/failed")
    return runs


def steady_trace(experiment: str, told: bool, results: Path) -> Path:
    name = f"{Path(experiment).stem}{'-told' if told else ''}-trace"
    steady = results / f"{name}-steady.h5"
    if not steady.exists():
        recorded = record(
            experiment, {"workload.told": True} if told else {}, results / f"{name}.h5"
        )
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


def random_queries(
    path: Path, queries: int, popularity: Sequence[int], seed: int
) -> dict[str, list[str]]:
    """By FilAda's rule, over a trace's filters. Each query lists them in the trace's order."""
    with h5py.File(path) as tables:
        names = tables["filters/name"].asstr()[:].tolist()
    random = np.random.default_rng(seed)
    members: list[list[str]] = [[] for _ in range(queries)]
    for name in names:
        count = random.integers(popularity[0], popularity[1], endpoint=True)
        for query in random.choice(queries, count, replace=False):
            members[query].append(name)
    return {f"q{i}": query or [str(random.choice(names))] for i, query in enumerate(members)}


def reuters_queries(seed: int) -> dict[str, Any]:
    """A label's filter costs 1, and each query has its rarest label first."""
    labels = pd.read_csv(reuters_path()).drop(columns="text") == 1
    drawn = conjunctions([set(labels.columns[row]) for row in labels.to_numpy()], seed)
    stories = labels.sum().to_dict()
    return {
        "filters": {
            name: {"test": f"{name} == 1", "cost": 1} for name in sorted(set().union(*drawn))
        },
        "queries": {"-".join(own): sorted(own, key=stories.__getitem__) for own in drawn},
    }


def reuters_path() -> Path:
    path = Path(os.environ.get("RIFFLE_DATA", ""), "text/reuters.csv.gz").absolute()
    if not path.exists():
        raise riffle.InputError(
            f"there is no {path}; set RIFFLE_DATA, and run `make data SETS=reuters`"
        )
    return path


def experiment_of(entry: Entry, known: bool, results: Path) -> dict[str, Any]:
    experiment = {"log": "windows", "window": entry.get("window", 200)}
    can_tell = "calibrate" not in entry
    if "record" in entry:
        workload = {
            "plugin": "trace",
            "path": steady_trace(entry["record"], known and can_tell, results),
        }
    elif "rules" in entry:
        experiment |= spamassassin.load().experiment() | {"limit": entry["rules"]}
        workload = experiment["workload"]
    elif "reuters" in entry:
        experiment["limit"] = entry["reuters"]
        workload = {"plugin": "table", "path": reuters_path()}
    else:
        workload = entry["workload"] | ({"told": known} if can_tell else {})
    calibrate = entry.get("calibrate", 0) if known else 0
    return experiment | {"workload": workload, "calibrate": calibrate}


def costs(
    name: str, entry: Entry, strategies: Sequence[Strategy], known: bool, results: Path
) -> pd.DataFrame:
    """The cost an item, with a row for each seed and a column for each strategy."""
    experiment = experiment_of(entry, known, results)
    folder = results / re.sub(r"\W+", "-", f"{name} {'known' if known else 'unknown'}")

    def summarise(more: dict[str, Any], chosen: list[int], place: Path) -> pd.DataFrame:
        matrix = {"strategy": strategies, "seed": chosen}
        return batch(experiment | more | {"matrix": matrix}, place).summary()

    def drawn(seed: int) -> dict[str, Any]:
        if "reuters" in entry:
            return reuters_queries(seed)
        path = experiment["workload"]["path"]
        return {"queries": random_queries(path, entry["queries"], entry["popularity"], seed)}

    if "popularity" in entry or "reuters" in entry:
        summary = pd.concat(
            summarise(drawn(seed), [seed], folder / str(seed)) for seed in seeds(entry["seeds"])
        )
    else:
        summary = summarise({}, seeds(entry["seeds"]), folder)
    return summary.pivot(index="seed", columns="strategy", values="cost")
