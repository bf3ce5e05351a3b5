"""Many items in flight: what kills cost, peak memory, the delay on a pipe, and speed."""

import argparse
import os
import random
import re
import subprocess
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import pandas as pd

from experiments.pages import fill_in, markdown

CONCURRENT, BATCH = 4, 4
FUNCTION = """
import os, time

def slow(n: list[int]):
    receipts = os.open("receipts.txt", os.O_WRONLY | os.O_APPEND | os.O_CREAT)
    os.write(receipts, "".join(f"{each}\\n" for each in n).encode())
    os.close(receipts)
    time.sleep(0.02)
    return [each % 2 == 0 for each in n]
"""
PAID = f"""
in_flight = 64
remember = "paid.db"
workload = {{ plugin = "table", path = "rows.csv" }}
queries.even = ["even"]
filters.even = {{ python = "paid:slow", calls = {{ batch = {BATCH}, concurrent = {CONCURRENT} }} }}
"""
PIPED = """
in_flight = 256
workload = { plugin = "table", path = "-" }
queries.small = ["small"]
filters.small = { test = "n < 5", calls = { batch = 32 } }
"""
SMALL = """
in_flight = 256
workload = { plugin = "synthetic", filters = 8, queries = 8, popularity = [2, 4] }
""" + "".join(f"filters.f{n}.calls.batch = 32\n" for n in range(1, 8))

Row = tuple[str, str, str]


def command(riffle: Path, experiment: str, *options: str) -> list[str]:
    Path("case.toml").write_text(experiment)
    return [str(riffle), "run", "case.toml", "--force", *options]


def usage(arguments: list[str]) -> float:
    """Processor seconds."""
    with subprocess.Popen(arguments, stdout=subprocess.DEVNULL) as process:
        _, status, used = os.wait4(process.pid, 0)
    if status != 0:
        raise RuntimeError(f"{arguments} failed")
    return used.ru_utime + used.ru_stime


def peak_mib(arguments: list[str]) -> float:
    """From /proc, since a child's ru_maxrss starts at its parent's size."""
    peak = 0.0
    with subprocess.Popen(arguments, stdout=subprocess.DEVNULL) as process:
        while process.poll() is None:
            status = Path(f"/proc/{process.pid}/status").read_text()
            if found := re.search(r"VmHWM:\s*(\d+)", status):
                peak = int(found[1]) / 1024
            time.sleep(0.01)
    if process.returncode != 0:
        raise RuntimeError(f"{arguments} failed")
    return peak


def kills(riffle: Path, count: int) -> Row:
    """Each run is killed at a random moment after its first call, and the next one goes on."""
    Path("paid.py").write_text(FUNCTION)
    Path("rows.csv").write_text("n\n" + "".join(f"{n}\n" for n in range(1000 * count)))
    receipts, chance = Path("receipts.txt"), random.Random(1)
    seen: set[str] = set()
    repeats = []
    for _ in range(count + 1):
        receipts.unlink(missing_ok=True)
        with subprocess.Popen(command(riffle, PAID)) as process:
            while not receipts.exists() and process.poll() is None:
                time.sleep(0.002)
            time.sleep(chance.uniform(0, 0.1))
            process.kill()
        called = receipts.read_text().split()
        repeats.append(len(seen.intersection(called)))
        seen.update(called)
    return (
        f"Items called again after each of {count} kills",
        f"at most {max(repeats)}, and {sum(repeats) / count:.1f} on average",
        f"At most the {CONCURRENT * BATCH} in open calls",
    )


def memory(riffle: Path) -> Row:
    short, long = (
        peak_mib(command(riffle, SMALL, f"--set=workload.items={items}"))
        for items in (10**5, 10**6)
    )
    return "Peak memory for 100,000 items; for a million", f"{short:.1f}; {long:.1f} MiB", "Flat"


def delay(riffle: Path) -> Row:
    arguments, waits = command(riffle, PIPED, "--answers=-"), []
    pipe = subprocess.PIPE
    with subprocess.Popen(arguments, stdin=pipe, stdout=pipe, stderr=pipe, text=True) as process:
        assert process.stdin is not None
        assert process.stdout is not None
        print("n", file=process.stdin)
        for n in range(20):
            sent = time.monotonic()
            print(n, file=process.stdin, flush=True)
            process.stdout.readline()
            waits.append(time.monotonic() - sent)
            time.sleep(0.013 * n)
        process.communicate()
    return "The longest wait of 20 lone rows on a pipe", f"{max(waits):.2f} s", "Under 1 s"


def speed(riffle: Path, earlier: Path, strategy: str, items: int) -> Row:
    """The least processor time of each program, over runs in turn."""
    experiment = f"strategy = '{strategy}'\nworkload = {{ plugin = 'synthetic', items = {items} }}"
    rounds = [[usage(command(own, experiment)) for own in (riffle, earlier)] for _ in range(7)]
    now, before = map(min, zip(*rounds, strict=True))
    what = f"Time of `{strategy}` with one item in flight, over the earlier program's"
    return what, f"{now / before:.2f}", "At most 1.05"


def measure(riffle: Path, earlier: Path | None, count: int) -> Iterator[Row]:
    yield from (kills(riffle, count), memory(riffle), delay(riffle))
    if earlier:
        for strategy, items in (("na", 200_000), ("a-filada", 100_000), ("riffle", 10_000)):
            yield speed(riffle, earlier, strategy, items)


def main() -> None:
    def path(text: str) -> Path:
        return Path(text).resolve()

    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("riffle", type=path)
    parser.add_argument("page", type=path, help="the page whose table is rewritten")
    parser.add_argument("--earlier", type=path, help="another build's program, to compare speeds")
    parser.add_argument("--kills", type=int, default=200)
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        rows = list(measure(given.riffle, given.earlier, given.kills))
    table = pd.DataFrame(rows, columns=["measure", "result", "target"])
    print(markdown(table))
    fill_in(given.page, "flight", table)


if __name__ == "__main__":
    main()
