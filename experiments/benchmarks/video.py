"""Runs a video experiment under each strategy of its matrix, one at a time, and prints the times.

usage: video.py RIFFLE EXPERIMENT.toml FOLDER [OPTION OF riffle run]...
"""

import resource
import subprocess
import sys
import time
import tomllib
from pathlib import Path

import h5py
import numpy as np


def filter_times(path: Path) -> list[tuple[str, float]]:
    """Milliseconds in filters for a frame of each clip, and then of the whole stream."""
    with h5py.File(path) as log:
        paths = tomllib.loads(log.attrs["config"])["workload"]["paths"]
        costs = 1000 * log["items/cost"][:]
        clips = log["metrics/video/clips"]
        parts = np.split(costs, clips["item"][1:])
        rows = [
            (Path(paths[clip]).name, float(part.mean()))
            for clip, part in zip(clips["clip"][:], parts, strict=True)
            if len(part) > 0
        ]
        evaluations = len(log["evaluations/item"]) / len(costs)
    return [*rows, ("every clip", float(costs.mean())), ("evaluations a frame", evaluations)]


def measure(command: list[str], log: Path) -> list[tuple[str, float]]:
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    started = time.perf_counter()
    done = subprocess.run([*command, "-o", log, "--force"], capture_output=True, text=True)
    wall = time.perf_counter() - started
    if done.returncode != 0:
        sys.exit(done.stderr.strip())
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    cpu = after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
    return [*filter_times(log), ("wall time (s)", wall), ("CPU time (s)", cpu)]


def main() -> None:
    riffle, experiment, folder, *options = sys.argv[1:]
    strategies = tomllib.loads(Path(experiment).read_text())["matrix"]["strategy"]
    columns = []
    for strategy in strategies:
        print(f"running {strategy}", file=sys.stderr)
        command = [riffle, "run", experiment, "--strategy", strategy, *options]
        columns.append(measure(command, Path(folder) / f"{strategy}.h5"))
    print(f"| {'ms in filters a frame':<30}", *(f"{name:>8}" for name in strategies), sep=" | ")
    print("|---" * (1 + len(strategies)))
    for row in zip(*columns, strict=True):
        print(f"| {row[0][0]:<30}", *(f"{value:8.1f}" for _, value in row), sep=" | ")


if __name__ == "__main__":
    main()
