"""`riffle`'s wall time on video and text, against the fastest other strategy.

Every strategy is replayed on the same recorded times, which takes the machine's noise out. Then
`riffle` and the fastest of the others run live, in turns.
"""

import sys
import time
import warnings
from pathlib import Path
from typing import Any

import h5py
import numpy as np
import pandas as pd
import riffle
from riffle.hdf5 import Array
from scipy import stats

from experiments.leaderboard import measure
from experiments.leaderboard.measure import HERE, ORACLES, TARGET_SEEDS, Entry

Contender = tuple[str, int]  # a strategy, and its items of calibration
Queries = dict[str, list[str]]
Seconds = dict[Contender, float]
OURS: Contender = ("riffle", 0)
FLOOR: Contender = ("clairvoyant", 0)


def with_cheap_tests(queries: Queries, trace: Path, seed: int) -> Queries:
    """Starts each query that has only models with a test that needs none, as tweets.toml does."""
    with h5py.File(trace) as tables:
        cheap = np.delete(tables["filters/name"].asstr()[:], tables["needs/filter"][:]).tolist()
    random = np.random.default_rng([seed, 1])
    return {
        name: query if set(query) & set(cheap) else [str(random.choice(cheap)), *query]
        for name, query in queries.items()
    }


def drawn(entry: Entry, seed: int, results: Path) -> tuple[Path, dict[str, Any]]:
    """A seed's trace, and the keys that give its experiment."""
    name = Path(entry["record"]).stem
    if "popularity" not in entry:
        keys = {"seed": seed}
        return measure.record(entry["record"], keys, results / f"{name}-{seed}.h5"), keys
    trace = measure.record(entry["record"], {}, results / f"{name}.h5")
    queries = measure.random_queries(trace, entry["queries"], entry["popularity"], seed)
    return trace, {"seed": seed, "queries": with_cheap_tests(queries, trace, seed)}


def replayed(entry: Entry, seed: int, results: Path) -> Seconds:
    """The recorded seconds of the filters that each one ran, and the seconds of its replay."""
    trace, keys = drawn(entry, seed, results)
    strategies = [name for name in measure.named_strategies() if name not in ORACLES - {FLOOR[0]}]
    experiment = keys | {
        "log": "windows",
        "window": entry["window"],
        "workload": {"plugin": "trace", "path": trace},
        "matrix": {"strategy": strategies, "calibrate": [0, entry["calibrate"]]},
    }
    seconds = {}
    for log in measure.batch(experiment, results / f"{trace.stem}-replays" / str(seed), jobs=1):
        windows = log.arrays("windows", ["cost", "seconds"])
        contender = log.strategy, log.config["calibrate"]
        seconds[contender] = float(windows["cost"].sum() + windows["seconds"].sum())
    return seconds


def live(entry: Entry, seed: int, rival: Contender, results: Path) -> Seconds:
    """The whole process, from start to exit."""
    keys = drawn(entry, seed, results)[1]
    seconds = {}
    for strategy, calibrate in [OURS, rival] if seed % 2 else [rival, OURS]:
        overrides = keys | {"calibrate": calibrate}
        started = time.perf_counter()
        riffle.run(HERE / entry["record"], strategy=strategy, overrides=overrides)
        seconds[strategy, calibrate] = time.perf_counter() - started
    return seconds


def of(contender: Contender, seeds: list[Seconds]) -> Array:
    return np.array([seconds[contender] for seconds in seeds])


def compared(name: str, seeds: list[Seconds], rival: Contender) -> dict[str, str]:
    """A ratio of means, with a 95% interval from the paired seeds."""
    ours, theirs = of(OURS, seeds), of(rival, seeds)
    ratio = ours.mean() / theirs.mean()
    margin = stats.t.ppf(0.975, len(ours) - 1) * stats.sem(ours - ratio * theirs) / theirs.mean()
    return {
        "workload": name,
        "fastest other": f"`{rival[0]}`" + (", calibrated" if rival[1] else ""),
        "its seconds": f"{theirs.mean():.2f}",
        "`riffle`": f"**{ratio:.3f}** ± {margin:.3f}",
        "floor": f"{of(FLOOR, seeds).mean() / theirs.mean():.3f}" if FLOOR in seeds[0] else "-",
        "faster": "yes" if ratio + margin < 1 else "no" if ratio - margin > 1 else "a tie",
    }


def table(entries: dict[str, Entry], results: Path) -> pd.DataFrame:
    warnings.filterwarnings("ignore", r"\[matrix\]")  # live runs name their own strategy
    rows = []
    for name, entry in entries.items():
        print(name, file=sys.stderr)
        seeds = measure.seeds(TARGET_SEEDS)
        replays = [replayed(entry, seed, results) for seed in seeds]
        others = [other for other in replays[0] if other[0] not in {OURS[0], *ORACLES}]
        rival = others[np.argmin([of(other, replays).mean() for other in others])]
        rows.append(compared(f"{name}, replayed", replays, rival))
        runs = [live(entry, seed, rival, results) for seed in seeds]
        rows.append(compared(f"{name}, live", runs, rival))
    return pd.DataFrame(rows)
