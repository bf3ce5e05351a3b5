"""Runs the FilAda paper's experiments, and sets the results beside the paper's.

    make filada

Each experiment gets a folder under the output, with its logs and its report; the paper's tables
and figures go beside them. A repeated command does only the runs that are missing.
"""

import argparse
import os
import sys
from pathlib import Path

import pandas as pd
import paper_claims
import paper_detection
import paper_tables
import riffle

from experiments.pages import fill_in, markdown

HERE = Path(__file__).resolve().parent
SYNTHETIC = [*(f"figure{n}" for n in range(6, 13)), "table3", "table4", "table5"]
TRAFFIC = ["table6", "table6-variants"]


def slim_traffic(source: Path, folder: Path) -> str:
    """Copies the three columns that are needed, which halves the time of every run."""
    files = sorted(source.glob("*.csv.gz"))
    if not files:
        raise riffle.InputError(f"{source} holds no *.csv.gz; put the traffic data there")
    folder.mkdir(parents=True, exist_ok=True)
    for file in files:
        copy = folder / file.stem
        if copy.exists() and copy.stat().st_mtime >= file.stat().st_mtime:
            continue
        readings = pd.read_csv(file, usecols=["TIMESTAMP", "avgSpeed", "vehicleCount"])
        since = pd.to_datetime(readings["TIMESTAMP"], format="ISO8601") - pd.Timestamp(0)
        readings["TIMESTAMP"] = since // pd.Timedelta(seconds=1)
        readings.to_csv(copy.with_suffix(".part"), index=False)
        copy.with_suffix(".part").replace(copy)
    return str(folder / "*.csv")


def run(name: str, output: Path, jobs: int | None) -> riffle.Runs:
    print(f"{name} ...", end=" ", file=sys.stderr, flush=True)
    overrides = {}
    if name in TRAFFIC:
        source = Path(os.environ["RIFFLE_DATA"], "traffic")
        overrides["workload.paths"] = [slim_traffic(source, output / "traffic-readings")]
    runs = riffle.batch(HERE / f"{name}.toml", output / name, jobs=jobs, overrides=overrides)
    if runs.problems:
        raise riffle.RunError(f"{name}: {runs.problems[0].run}: {runs.problems[0].error}")
    print(f"{len(runs)} runs", file=sys.stderr)
    return runs


def main() -> None:
    parser = argparse.ArgumentParser(description="Reproduce the FilAda paper")
    parser.add_argument("output", type=Path)
    parser.add_argument("--page", type=Path, help="a Markdown page whose tables to rewrite")
    parser.add_argument("--jobs", type=int)
    parser.add_argument("--no-reports", action="store_true", help="skip the pages and figures")
    parser.add_argument("--detection", action="store_true", help="only the claims about detection")
    arguments = parser.parse_args()

    names, parts = list(paper_detection.EXPERIMENTS), [paper_detection]
    if not arguments.detection:
        names += SYNTHETIC
        parts += [paper_tables, paper_claims]
        if os.environ.get("RIFFLE_DATA"):
            names += TRAFFIC
        else:
            print("RIFFLE_DATA is not set, so table 6 is skipped.", file=sys.stderr)
    batches = {name: run(name, arguments.output, arguments.jobs) for name in names}
    tables = {name: table for part in parts for name, table in part.tables(batches).items()}
    for name, table in tables.items():
        riffle.save(table, arguments.output / "tables" / f"{name}.tex")
        if name.startswith("claims"):
            print(markdown(table))
        if arguments.page:
            fill_in(arguments.page, name, table)
    if arguments.no_reports:
        return
    for name, runs in batches.items():
        folder = arguments.output / name
        runs.report(folder / "report.html", title=f"FilAda: {name}")
    figures = list(paper_detection.figures(batches))
    if not arguments.detection:
        figures += paper_tables.figures(batches)
    for name, figure in figures:
        riffle.save(figure, arguments.output / "figures" / f"{name}.pdf")
    print(f"The reports, tables and figures are in {arguments.output}.")


if __name__ == "__main__":
    try:
        main()
    except (riffle.InputError, riffle.RunError) as error:
        sys.exit(f"reproduce: {error}")
