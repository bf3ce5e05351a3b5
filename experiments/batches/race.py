"""Riffle in flight against one item at a time, DuckDB, Polars and a hand-written batched loop."""

import argparse
import json
import os
import subprocess
import sys
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

import meter
import pandas as pd
from jobs import HERE, JOBS, Experiment, Job
from riffle import Log
from riffle.launch import toml_value
from rivals import Matches

from experiments import pages

ITEMS = {"tweets": 1500, "reuters": 3000}
CONTENDERS = {
    "riffle": "`riffle` in flight",
    "single": "`riffle`, one item at a time",
    "duckdb": "DuckDB",
    "duckdb-ordered": "DuckDB, in the loop's order",
    "polars": "Polars",
    "polars-ordered": "Polars, in the loop's order",
    "loop": "Hand-written loop",
}

# It is given the path, less its suffix, of the files that it may write.
Contender = Callable[[Path], Matches]


def execute(command: Sequence[str | Path], stem: Path) -> None:
    environment = os.environ | {meter.VARIABLE: f"{stem}.meter"}
    done = subprocess.run(command, env=environment, stdout=subprocess.DEVNULL, check=False)
    if done.returncode != 0:
        sys.exit(f"{stem.name} ended with status {done.returncode}")


def by_riffle(program: Path, experiment: Experiment, stem: Path) -> Matches:
    entries = (f"{key} = {toml_value(value)}\n" for key, value in experiment.items())
    Path(f"{stem}.toml").write_text("".join(entries), encoding="utf-8")
    execute([program, "run", f"{stem}.toml", "-o", f"{stem}.h5", "--force"], stem)
    log = Log(f"{stem}.h5")
    if log.rows("query_errors"):
        sys.exit(f"Queries ended in error; see {log.path}.")
    found = log.table("matches")
    names = log.table("queries", ["name"])["name"]
    return {name: found["item"][found["query"] == i].tolist() for i, name in enumerate(names)}


def by_rival(part: str, arguments: list[str], stem: Path) -> Matches:
    packages = os.environ.get("RIFFLE_PYTHON_ENV")
    python = Path(packages, "bin/python") if packages else sys.executable
    execute([python, HERE / "rivals.py", part, arguments[0], f"{stem}.json", *arguments[1:]], stem)
    return dict(json.loads(Path(f"{stem}.json").read_bytes()))


def contenders(part: str, job: Job, options: argparse.Namespace) -> dict[str, Contender]:
    items = options.items or ITEMS[part]
    flight = {"in_flight": options.in_flight} if options.in_flight else {}
    before = options.before or options.program
    found: dict[str, Contender] = {
        "riffle": partial(by_riffle, options.program, job.in_flight | flight | {"limit": items}),
        "single": partial(by_riffle, before, job.one_at_a_time | {"limit": items}),
    }
    size = [f"--items={items}", f"--seed={options.seed}"]
    found |= {name: partial(by_rival, part, [name, *size]) for name in ("duckdb", "polars", "loop")}
    if any(own != sorted(own, key=job.good_order.index) for own in job.queries.values()):
        for name in ("duckdb", "polars"):
            found[f"{name}-ordered"] = partial(by_rival, part, [name, *size, "--good-order"])
    return {name: found[name] for name in options.only or CONTENDERS if name in found}


def race(part: str, options: argparse.Namespace) -> pd.DataFrame:
    """A row for each contender, with its medians over the rounds."""
    entered = contenders(part, JOBS[part](options.seed), options)
    readings, answers = [], {}
    for name, contender in [*entered.items()] * options.rounds:
        stem = options.results / f"{part}-{name}"
        answers[name] = contender(stem)
        readings.append({"name": name} | json.loads(Path(f"{stem}.meter").read_bytes()))
        print(f"{part}, {name}: {readings[-1]['wall']:.1f} s", file=sys.stderr)
        first = next(iter(answers))
        if unlike := [q for q in answers[first] if answers[name][q] != answers[first][q]]:
            sys.exit(f"{name} and {first} answer {', '.join(unlike)} differently; see {stem}.*")
    table = pd.DataFrame(readings).groupby("name", sort=False).median()
    return table.assign(matches=[sum(map(len, answers[name].values())) for name in table.index])


def shown(table: pd.DataFrame) -> pd.DataFrame:
    columns = {
        "contender": table.index.map(CONTENDERS),
        "wall s": table["wall"].map("{:.1f}".format),
        "over the first": (table["wall"] / table["wall"].iloc[0]).map("{:.3f}".format),
        "s in models": table["in_models"].map("{:.1f}".format),
        "calls": table["calls"].map("{:,.0f}".format),
        "items in them": table["evaluated"].map("{:,.0f}".format),
        "mean batch": (table["evaluated"] / table["calls"]).map("{:.1f}".format),
        "matches": table["matches"].map("{:,}".format),
    }
    return pd.DataFrame(columns).reset_index(drop=True)


def positive(text: str) -> int:
    if int(text) < 1:
        raise argparse.ArgumentTypeError(f"{text} is less than 1")
    return int(text)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=Path)
    parser.add_argument("results", type=Path, help="a folder for the logs and the answers")
    parser.add_argument("--before", type=Path, help="another program, for one item at a time")
    parser.add_argument("--part", choices=JOBS, help="default: both")
    parser.add_argument("--items", type=positive, help=f"default: {ITEMS}")
    parser.add_argument("--in-flight", type=positive, help="default: the experiment's")
    parser.add_argument("--only", nargs="+", choices=CONTENDERS)
    parser.add_argument("--rounds", type=positive, default=1, help="turns for each contender")
    parser.add_argument("--seed", type=int, default=1, help="draws the queries over Reuters")
    parser.add_argument("--page", type=Path, help="rewrite this page's tables")
    options = parser.parse_args()
    if not os.environ.get("RIFFLE_DATA"):
        parser.error("set RIFFLE_DATA to the folder of the public data sets; see data/README.md")
    for program in filter(None, [options.program, options.before]):
        if not program.is_file():
            parser.error(f"there is no program {program}")
    options.results.mkdir(parents=True, exist_ok=True)

    for part in [options.part] if options.part else JOBS:
        table = shown(race(part, options))
        print(f"{part}: all gave the same answers.\n{pages.markdown(table)}", flush=True)
        if options.page:
            pages.fill_in(options.page, part, table)


if __name__ == "__main__":
    main()
