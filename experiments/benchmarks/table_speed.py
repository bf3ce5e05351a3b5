"""Compares how fast some builds read large tables.

    scripts/env python experiments/benchmarks/table_speed.py OLD/bin/riffle build/bin/riffle

The builds take turns. It prints each one's least processor time, and the last's over the first's.
"""

import argparse
import csv
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from table_scaling import EXPERIMENT, measure


def write_tables(folder: Path, rows: int) -> list[Path]:
    """Each in a folder of its own, beside the experiment."""
    draw = np.random.default_rng(1)
    plain: dict[str, Any] = {
        "road": draw.choice(["Ring Road", "Mill Lane"], rows),
        "note": draw.choice(["dry", "light rain since noon", "roadworks in the left lane"], rows),
        "speed": draw.integers(0, 1000, rows) / 10,
        "count": draw.integers(0, 9, rows),
    }
    typed = plain | {
        "time": np.datetime64("2025-01-01T00:00:00") + np.arange(rows),
        "open": draw.random(rows) < 0.5,
        "share": draw.random(rows).astype(np.float32),
    }
    places = []
    for name, columns in {"plain": plain, "typed": typed}.items():
        for form in ("csv", "parquet"):
            place = folder / f"{name} {form}"
            place.mkdir()
            places.append(place)
            (place / "case.toml").write_text(EXPERIMENT.format(log="windows"))
            if form == "parquet":
                pq.write_table(pa.table(columns), place / "rows")
                continue
            with (place / "rows").open("w", newline="") as file:
                cells = (column.astype(str).tolist() for column in columns.values())
                csv.writer(file).writerows([columns, *zip(*cells, strict=True)])
    return places


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("programs", type=Path, nargs="+")
    parser.add_argument("--rows", type=int, default=2_000_000)
    parser.add_argument("--repeats", type=int, default=5)
    arguments = parser.parse_args()

    with tempfile.TemporaryDirectory() as name:
        for place in write_tables(Path(name), arguments.rows):
            turns = [
                [measure(program.resolve(), place)[0] for program in arguments.programs]
                for _ in range(arguments.repeats)
            ]
            least = np.min(turns, axis=0)
            shown = "  ".join(f"{seconds:6.2f} s" for seconds in least)
            print(f"{place.name:14} {shown}  x {least[-1] / least[0]:.2f}")


if __name__ == "__main__":
    main()
