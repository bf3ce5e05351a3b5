"""Shows what a second core gives `riffle batch`, and what repeating a finished batch costs.

    batch_scaling.py build/bin/riffle [--runs N] [--report]

Runs N seeds of the default experiment with -j 1 and with -j 2, and prints the ratios. It measures
wall time, so it needs two idle cores.
"""

import argparse
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

EXPERIMENT = Path(__file__).resolve().parent.parent / "synthetic.toml"


def seconds(*command: str | Path) -> float:
    began = time.perf_counter()
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
    return time.perf_counter() - began


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("riffle", type=Path)
    parser.add_argument("--runs", type=int, default=200)
    parser.add_argument("--rounds", type=int, default=3, help="pairs of batches, for a median")
    parser.add_argument("--report", action="store_true", help="also time `riffle report`")
    arguments = parser.parse_args()
    seeds = f"matrix.seed={{ from = 1, to = {arguments.runs} }}"

    speedups = []
    for _ in range(arguments.rounds):
        elapsed = {}
        for jobs in (1, 2):
            with tempfile.TemporaryDirectory() as folder:
                batch = (arguments.riffle, "batch", EXPERIMENT, "-o", folder, "--set", seeds)
                elapsed[jobs] = seconds(*batch, f"-j{jobs}")
                line = f"-j {jobs}: {arguments.runs / elapsed[jobs]:.1f} runs a second"
                line += f"; repeating it takes {seconds(*batch) / elapsed[jobs]:.3f} of the time"
                if arguments.report and jobs == 2:
                    report = seconds(arguments.riffle, "report", folder, "-o", f"{folder}/r.html")
                    line += f"; its report takes {report / elapsed[jobs]:.2f}"
                print(line, flush=True)
        speedups.append(elapsed[1] / elapsed[2])
    print(f"-j 2 has {statistics.median(speedups):.2f} times the throughput of -j 1")


if __name__ == "__main__":
    main()
