"""The time and memory of riffle.answer and riffle.stream, against the command's."""

import argparse
import itertools
import resource
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import riffle
from riffle.launch import find_program
from riffle.toml import toml_entries

ROWS = 100_000
FUNCTIONS = "def rude(note):\n    return '!' in note\n"
QUERIES = {"both": ["slow", "rude"], "either": ["rude", "late"], "all": ["slow", "late", "rude"]}
TESTS = {"slow": {"test": "speed < 50"}, "late": {"test": "hour > 20"}}


def rude(note: str) -> bool:
    return "!" in note


def seconds(work: Callable[[], object]) -> float:
    began = time.perf_counter()
    work()
    return time.perf_counter() - began


def megabytes() -> float:
    return int(Path("/proc/self/statm").read_text().split()[1]) * resource.getpagesize() / 1e6


def race(
    folder: Path, theirs: dict[str, str], ours: str | Callable[[str], bool], repeats: int
) -> float:
    """Both read the file and write a full log."""
    workload = {"plugin": "table", "path": "rows.parquet"}
    experiment = {"workload": workload, "filters": TESTS | {"rude": theirs}, "queries": QUERIES}
    (folder / "case.toml").write_text("\n".join(toml_entries(experiment)))
    words = [str(find_program()), "run", "case.toml", "--force"]
    command = partial(subprocess.run, words, cwd=folder, check=True, capture_output=True)

    def call() -> None:
        frame = pd.read_parquet(folder / "rows.parquet")
        riffle.answer(frame, {**TESTS, "rude": ours}, QUERIES, output=folder / "a.h5", force=True)

    return statistics.median(seconds(call) / seconds(command) for _ in range(repeats))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeats", type=int, default=7)
    repeats = parser.parse_args().repeats
    draw = np.random.default_rng(1)
    notes = draw.choice(["all is well here", "get out of my way!"], ROWS)
    frame = pd.DataFrame(
        {"speed": 100 * draw.random(ROWS), "hour": draw.integers(0, 24, ROWS), "note": notes}
    )
    filters: dict[str, dict[str, str] | Callable[[str], bool]] = {**TESTS, "rude": rude}
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        frame.to_parquet(folder / "rows.parquet")
        (folder / "own.py").write_text(FUNCTIONS)
        test = "note contains '!'"
        ratio = race(folder, {"test": test}, test, repeats)
        print(f"over the command's time, with expressions: {ratio:.2f}")
        print(
            f"the same with a function: {race(folder, {'python': 'own:rude'}, rude, repeats):.2f}"
        )
        for output in (None, folder / "ten.h5"):
            call = partial(riffle.answer, frame[:10], filters, QUERIES, output=output, force=True)
            times = [seconds(call) for _ in range(100)]
            before = megabytes()
            times += [seconds(call) for _ in range(1000)]
            print(
                f"ten rows, {'with' if output else 'without'} a log: "
                f"{1000 * statistics.median(times):.1f} ms; "
                f"{megabytes() - before:+.1f} MB over 1,000 calls"
            )
    rows = ({"speed": n % 97, "hour": n % 24, "note": "!" * (n % 2)} for n in itertools.count())
    answers = riffle.stream(rows, filters, QUERIES)
    next(itertools.islice(answers, 10_000, None))
    before = megabytes()
    taken = seconds(lambda: next(itertools.islice(answers, 1_000_000, None)))
    print(f"a stream: {taken:.0f} us an item; {megabytes() - before:+.1f} MB over a million")


if __name__ == "__main__":
    main()
