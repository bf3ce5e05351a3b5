"""The CPU time of a run with change-odds, over that of one with cusum."""

import resource
from pathlib import Path

import pandas as pd
import riffle
from odds_shadows import Table

REPEATS = 3
# The cheaper the orderer, the larger the monitor's share of the time.
RUNS: dict[str, tuple[str, Table]] = {
    "100 filters, s to 0.25": ("edge-greedy", {"items": 60_000}),
    "100 filters, s from 0.7": ("edge-greedy", {"items": 20_000, "selectivity": [0.7, 1]}),
    "1,000 filters in one query each, all evaluated": (
        "all",
        {"items": 5000, "filters": 1000, "queries": 1000, "popularity": [1, 1]},
    ),
}


def processor_seconds(orderer: str, workload: Table, monitor: str, log: Path) -> float:
    experiment = {
        "log": "windows",
        "workload": workload | {"plugin": "synthetic"},
        "strategy": {"orderer": orderer, "monitors": [monitor], "updater": "frozen"},
    }
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    riffle.run(experiment, log, force=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def tables(results: Path) -> dict[str, pd.DataFrame]:
    results.mkdir(parents=True, exist_ok=True)
    timings = pd.DataFrame(
        (name, monitor, processor_seconds(*run, monitor, results / "timed.h5"))
        for name, run in RUNS.items()
        for _ in range(REPEATS)
        for monitor in ("cusum", "change-odds")
    ).set_axis(["run", "monitor", "seconds"], axis=1)
    least = timings.pivot_table("seconds", "run", "monitor", aggfunc="min", sort=False)
    least["ratio"] = least["change-odds"] / least["cusum"]
    return {"speed": least.map("{:.2f}".format)}
