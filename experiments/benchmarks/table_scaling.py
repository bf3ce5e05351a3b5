"""Shows that the workload `table` takes linear time and constant memory.

    table_scaling.py build/bin/riffle [--rows N] [--format jsonl]

Runs one experiment on N rows and on 10 N, and prints the ratios.
"""

import argparse
import os
import random
import subprocess
import sys
import tempfile
from pathlib import Path

EXPERIMENT = """strategy = "na"
log = "{log}"
[workload]
plugin = "table"
path = "rows"
[filters]
slow = {{ test = "speed < 50", cost = 9.0 }}
busy = {{ test = "count >= 3", cost = 4.0 }}
ring = {{ test = "road == 'Ring Road'", cost = 1.0 }}
[queries]
jam = ["slow", "busy"]
ring-jam = ["ring", "slow", "busy"]
"""
HEADER_AND_ROW = {
    "csv": ("road,speed,count\n", "%s,%.1f,%d\n"),
    "jsonl": ("", '{"road": "%s", "speed": %.1f, "count": %d}\n'),
}
BLOCK_ROWS = 10_000


def write_rows(path: Path, form: str, rows: int) -> None:
    header, row = HEADER_AND_ROW[form]
    draw = random.Random(1)
    block = [
        row % (draw.choice(["Ring Road", "Mill Lane"]), draw.uniform(0, 100), draw.randrange(9))
        for _ in range(BLOCK_ROWS)
    ]
    with path.open("w") as file:
        file.write(header)
        for start in range(0, rows, BLOCK_ROWS):
            file.writelines(block[: rows - start])


def measure(program: Path, folder: Path) -> tuple[float, float]:
    """Processor seconds, which other jobs disturb less than wall time, and peak MiB."""
    command = [str(program), "run", "case.toml", "-o", "log.h5", "--force"]
    run = subprocess.Popen(command, cwd=folder, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(run.pid, 0)
    if status != 0:
        sys.exit("the run failed")
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("program", type=Path)
    parser.add_argument("--rows", type=int, default=1_000_000)
    parser.add_argument("--format", choices=HEADER_AND_ROW, default="csv")
    parser.add_argument("--log", choices=["full", "windows"], default="full")
    arguments = parser.parse_args()

    results = []
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "case.toml").write_text(EXPERIMENT.format(log=arguments.log))
        for rows in (arguments.rows, 10 * arguments.rows):
            write_rows(folder / "rows", arguments.format, rows)
            seconds, memory = measure(arguments.program.resolve(), folder)
            print(f"{rows:>12,} rows  {seconds:6.2f} s  {memory:6.1f} MiB")
            results.append((seconds, memory))
    small, large = results
    print(f"time x {large[0] / small[0]:.2f}, memory x {large[1] / small[1]:.2f}")


if __name__ == "__main__":
    main()
