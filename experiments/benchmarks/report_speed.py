"""Shows that a report over a batch takes no longer than the batch did.

    report_speed.py build/bin/riffle [--seeds N] [--jobs N]

Runs five strategies on the default synthetic stream for each seed, with full logs (about 2 GB for
the default 1,000 runs, in the temporary folder), and prints the report's time over the batch's.
"""

import argparse
import os
import subprocess
import tempfile
import time
from pathlib import Path

EXPERIMENT = """[workload]
plugin = "synthetic"
[matrix]
strategy = ["gt", "na", "periodic", "filada", "a-filada"]
seed = {{ from = 1, to = {seeds} }}
"""


def timed(*command: str | Path) -> tuple[float, float]:
    """CPU and wall seconds."""
    before, start = os.times(), time.perf_counter()
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
    after = os.times()
    user = after.children_user - before.children_user
    return user + after.children_system - before.children_system, time.perf_counter() - start


def main() -> None:
    parser = argparse.ArgumentParser(description="Time a report against its batch")
    parser.add_argument("riffle")
    parser.add_argument("--seeds", type=int, default=200)
    parser.add_argument("--jobs", default="2")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        experiment, output = Path(folder, "default.toml"), Path(folder, "batch")
        experiment.write_text(EXPERIMENT.format(seeds=arguments.seeds))
        batch = timed(arguments.riffle, "batch", experiment, "-o", output, "-j", arguments.jobs)
        report = timed(arguments.riffle, "report", output)
    print(f"{5 * arguments.seeds} runs, at -j {arguments.jobs}")
    for clock, ran, reported in zip(("CPU", "wall"), batch, report, strict=True):
        print(f"{clock:<5} batch {ran:.1f} s, report {reported:.1f} s, ratio {reported / ran:.2f}")


if __name__ == "__main__":
    main()
