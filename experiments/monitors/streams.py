"""The streams of settings.toml, as experiments that lack only a strategy."""

import csv
import gzip
import os
import tomllib
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import h5py
import numpy as np
import riffle
from riffle.launch import toml_value

from experiments.leaderboard.measure import random_queries, record

Table = dict[str, Any]

SETTINGS: Table = tomllib.loads(Path(__file__).with_name("settings.toml").read_text())
ITEMS: int = SETTINGS["items"]
EVERY_NTH_SENSOR = 5
LEAST_CHANGE = 0.1
QUERY_SEED = 1


def public_files(pattern: str) -> list[Path]:
    folder = os.environ.get("RIFFLE_DATA")
    if not folder or not (found := sorted(Path(folder).absolute().glob(pattern))):
        raise riffle.InputError(f"there is no $RIFFLE_DATA/{pattern}; `make data` gets it")
    return found


def traffic() -> Table:
    """The filters of FilAda's table 6, for some of the sensors."""
    whole = tomllib.loads((Path(__file__).parent / "../filada/traffic.toml").read_text())
    paths = public_files("traffic/*.csv.gz")[::EVERY_NTH_SENSOR]
    return {"workload": whole["workload"] | {"paths": paths}}


def reuters() -> Table:
    """A filter of cost 1 for each label."""
    (path,) = public_files("text/reuters.csv.gz")
    with gzip.open(path, "rt", encoding="utf-8-sig", newline="") as file:
        labels = [column for column in next(csv.reader(file)) if column != "text"]
    return {
        "workload": {"plugin": "table", "path": path},
        "filters": {label: {"test": f"`{label}` == 1", "cost": 1.0} for label in labels},
        "queries": {label: [label] for label in labels},
    }


class Synthetic:
    def __init__(self, entry: Table) -> None:
        self._workload = entry["workload"] | {"items": ITEMS}

    def experiment(self, seeds: Sequence[int], changing: bool) -> Table:
        workload = self._workload if changing else self._workload | {"changed": 0.0}
        return {"log": "windows", "workload": workload, "matrix": {"seed": list(seeds)}}


class Real:
    """A recording under random queries, which are the same for every seed."""

    def __init__(self, entry: Table, results: Path) -> None:
        self._entry = entry
        source = {"traffic": traffic, "reuters": reuters}[entry["record"]]()
        recipe = results.absolute() / f"{entry['record']}.toml"
        recipe.write_text("".join(f"{key} = {toml_value(part)}\n" for key, part in source.items()))
        self.trace = record(str(recipe), {}, recipe.with_suffix(".h5"))
        self.queries = random_queries(self.trace, entry["queries"], entry["popularity"], QUERY_SEED)
        with h5py.File(self.trace) as tables:
            shares = (tables["filter_outcomes/outcome"][:] == 1).mean(axis=0).tolist()
            self.selectivities = dict(zip(tables["filters/name"].asstr()[:], shares, strict=True))

    def experiment(self, seeds: Sequence[int], changing: bool) -> Table:
        workload = {"plugin": "redraw", "path": self.trace, "items": ITEMS, "told": True}
        drifts = [self._drift(seed) if changing else [] for seed in seeds]
        return {
            "log": "windows",
            "workload": workload | {"least_change": LEAST_CHANGE},
            "queries": self.queries,
            "matrix": {"paired": [{"seed": list(seeds), "workload.drift": drifts}]},
        }

    def _drift(self, seed: int) -> list[Table]:
        """As `synthetic` does, a change lowers a selectivity above 0.5 and raises any other."""
        random, shift = np.random.default_rng(seed), self._entry["shift"]
        movable = {name: s for name, s in self.selectivities.items() if 0 < s < 1}
        return [
            {
                "at": random.integers(ITEMS // 3, 2 * ITEMS // 3),
                "filter": name,
                "selectivity": round(movable[name] + (-shift if movable[name] > 0.5 else shift), 3),
            }
            for name in random.choice(list(movable), self._entry["drifts"], replace=False)
        ]


Stream = Synthetic | Real


def open_streams(results: Path) -> dict[str, Stream]:
    return {
        name: Real(entry, results) if "record" in entry else Synthetic(entry)
        for name, entry in SETTINGS["streams"].items()
    }
