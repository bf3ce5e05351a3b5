"""Times `riffle explain` and `riffle diff` on full logs, and takes their peak memory.

    workbench.py build/bin/riffle [--items N]

The two logs of the default synthetic stream go in the temporary folder.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

EXPERIMENT = '[workload]\nplugin = "synthetic"\nitems = {items}\ntiming = "periodic"\n'
EXPLAINED = 21


def measure(*command: str | Path) -> tuple[float, float, float]:
    """Wall seconds, processor seconds and peak MB."""
    start = time.perf_counter()
    child = subprocess.Popen(command, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(child.pid, 0)
    if status != 0:
        sys.exit(f"riffle {command[1]} failed")
    memory = usage.ru_maxrss * 1024 / 1e6
    return time.perf_counter() - start, usage.ru_utime + usage.ru_stime, memory


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("program")
    parser.add_argument("--items", type=int, default=1_000_000)
    arguments = parser.parse_args()
    program, items = arguments.program, arguments.items

    with tempfile.TemporaryDirectory() as folder:
        experiment, a, b = (Path(folder, name) for name in ("case.toml", "a.h5", "b.h5"))
        experiment.write_text(EXPERIMENT.format(items=items))
        measure(program, "run", experiment, "--strategy=na", "-o", a)
        found = {"run of B": measure(program, "run", experiment, "--strategy=a-filada", "-o", b)}
        sizes = " and ".join(f"{log.stat().st_size / 1e6:.0f}" for log in (a, b))
        print(f"{items:,} items, in logs of {sizes} MB")
        spread = (step * (items - 1) // (EXPLAINED - 1) for step in range(EXPLAINED))
        each = [measure(program, "explain", b, f"--item={item}") for item in spread]
        found[f"explain, slowest of {EXPLAINED}"] = max(each)
        found["diff A B"] = measure(program, "diff", a, b)
        # Runs that never part are compared to their ends.
        found["diff B B"] = measure(program, "diff", b, b)
    for name, (wall, processor, memory) in found.items():
        print(f"{name:<24}{wall:7.2f} s wall {processor:7.2f} s CPU {memory:6.0f} MB")


if __name__ == "__main__":
    main()
