"""Runs tweets.toml under each strategy in turn, and prints how long each took."""

import argparse
import resource
import subprocess
import sys
import time
from pathlib import Path

import h5py

EXPERIMENT = Path(__file__).with_name("tweets.toml")
# Each with its items of calibration.
RUNS = [
    ("all", 0),
    ("written", 0),
    ("na", 0),
    ("na", 20),
    ("filada", 20),
    ("a-filada", 20),
    ("riffle", 0),
]
ROW = "{:<10}{:>12}{:>7}{:>8}{:>13}{:>11}{:>13}{:>9}"


def processor_seconds() -> float:
    used = resource.getrusage(resource.RUSAGE_CHILDREN)
    return used.ru_utime + used.ru_stime


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=Path)
    parser.add_argument("results", type=Path, help="a folder for the logs and the answers")
    parser.add_argument("--items", type=int, help="default: the experiment's limit")
    options = parser.parse_args()
    options.results.mkdir(parents=True, exist_ok=True)

    print(
        ROW.format(
            "strategy",
            "calibration",
            "items",
            "wall s",
            "processor s",
            "filters s",
            "evaluations",
            "matches",
        )
    )
    distinct_answers = set()
    for strategy, calibrate in RUNS:
        log, answers = (
            options.results / f"{strategy}-{calibrate}.{suffix}" for suffix in ("h5", "jsonl")
        )
        command = [options.program, "run", EXPERIMENT, "--strategy", strategy, "--force"]
        command += ["-o", log, "--answers", answers, "--set", f"calibrate={calibrate}"]
        if options.items:
            command += ["--set", f"limit={options.items}"]
        wall, processor = time.perf_counter(), processor_seconds()
        if status := subprocess.run(command, stdout=subprocess.DEVNULL, check=False).returncode:
            sys.exit(status)
        wall, processor = time.perf_counter() - wall, processor_seconds() - processor
        with h5py.File(log) as tables:
            costs = tables["items/cost"][:]
            seconds = (f"{spent:.1f}" for spent in (wall, processor, costs.sum()))
            counts = (len(tables[f"{name}/item"]) for name in ("evaluations", "matches"))
            print(ROW.format(strategy, calibrate, len(costs), *seconds, *counts), flush=True)
        distinct_answers.add(answers.read_bytes())
    if len(distinct_answers) > 1:
        sys.exit(f"The strategies' answers differ; see {options.results}.")
    print("Every strategy gave the same answers.")


if __name__ == "__main__":
    main()
