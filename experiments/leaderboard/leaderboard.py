"""Runs every strategy on every workload, and `riffle` against its targets, and fills in a page."""

import argparse
import sys
import tomllib
from collections.abc import Iterable
from pathlib import Path

import duckdb
import pandas as pd
import riffle
from scipy import stats

from experiments.leaderboard import duckdb_peer, wall_time
from experiments.leaderboard.measure import (
    HERE,
    ORACLES,
    TARGET_SEEDS,
    Entry,
    Strategy,
    costs,
    experiment_of,
    named_strategies,
)
from experiments.pages import END, fill_in, markdown

REFERENCE = "na"
PARTS: list[Strategy] = [
    {"name": "planner + oracle", "orderer": "planner", "updater": "oracle"},
    {"name": "edge-greedy + tracker", "orderer": "edge-greedy", "updater": "tracker"},
    {
        "name": "riffle, budget = 0",
        "orderer": {"plugin": "planner", "budget": 0},
        "updater": "tracker",
    },
]


def duckdb_costs(entry: Entry, seeds: Iterable[int], results: Path) -> pd.DataFrame:
    experiment = experiment_of(entry, False, results) | {"log": "full", "strategy": "all"}
    bills = {seed: duckdb_peer.bill(riffle.run(experiment | {"seed": seed})) for seed in seeds}
    rows = {seed: (bill.plain, bill.cached) for seed, bill in bills.items()}
    for seed, bill in bills.items():
        print(f"DuckDB, seed {seed}: {bill.calls:.1f} calls, {bill.misses:.1f} misses an item")
    name = f"DuckDB {duckdb.__version__}"
    return pd.DataFrame.from_dict(rows, orient="index", columns=[name, f"{name} with a cache"])


def board(entries: dict[str, Entry], results: Path) -> pd.DataFrame:
    ratios = {}
    units = []
    for name, entry in entries.items():
        print(name, file=sys.stderr)
        strategies = [
            strategy
            for strategy in [*named_strategies(), *PARTS]
            if (strategy if isinstance(strategy, str) else strategy["name"])
            not in entry.get("without", [])
        ]
        known, unknown = (costs(name, entry, strategies, told, results) for told in (True, False))
        if entry.get("duckdb"):
            unknown = unknown.join(duckdb_costs(entry, unknown.index, results))
        for start, table in (("known", known), ("unknown", unknown)):
            ratios[name, start] = table.div(known[REFERENCE], axis=0).mean()
        units.append(f"{known[REFERENCE].mean():.3g}")

    table = pd.DataFrame(ratios)
    best = table.drop(index=list(ORACLES), errors="ignore").min()
    order = (table / table.loc["riffle"]).median(axis=1).sort_values(kind="stable").index

    def cell(strategy: str, column: tuple[str, str]) -> str:
        value = table[column][strategy]
        text = "-" if pd.isna(value) else f"{value:.2f}"
        wins = strategy not in ORACLES and text == f"{best[column]:.2f}"
        return f"**{text}**" if wins else text

    rows = [
        [
            f"{strategy} †" if strategy in ORACLES else strategy,
            *(
                f"{cell(strategy, (name, 'known'))} / {cell(strategy, (name, 'unknown'))}"
                for name in entries
            ),
        ]
        for strategy in order
    ]
    seeds = [str(entry["seeds"]) for entry in entries.values()]
    return pd.DataFrame(
        [*rows, ["*1.00 is*", *units], ["*seeds*", *seeds]], columns=["strategy", *entries]
    )


def targets(entries: dict[str, Entry], results: Path) -> pd.DataFrame:
    rows = []
    for name, entry in entries.items():
        print(name, file=sys.stderr)
        baseline, *others = entry.get("rivals", ["gt", "a-filada"])
        table = costs(
            name,
            entry | {"seeds": TARGET_SEEDS},
            ["riffle", baseline, *others],
            entry.get("known", True),
            results,
        )
        ratios = table.div(table[baseline], axis=0)
        ours = ratios["riffle"]
        margin = stats.t.ppf(0.975, len(ours) - 1) * stats.sem(ours)
        met = ours.mean() <= min([entry["at_most"], *ratios[others].mean()])
        rows.append(
            [
                name,
                f"`{baseline}`",
                f"{entry['at_most']:.2f}",
                f"**{ours.mean():.3f}** ± {margin:.3f}",
                f"{ours.max():.3f}",
                f"{ratios['a-filada'].mean():.3f}" if "a-filada" in others else "-",
                "yes" if met else "no",
            ]
        )
    head = ["workload", "baseline", "target", "`riffle`", "worst seed", "`a-filada`", "met"]
    return pd.DataFrame(rows, columns=head)


def with_other_columns(fresh: pd.DataFrame, page: Path) -> pd.DataFrame:
    """The page's board, in its order, with the columns of `fresh` replaced or added."""
    text = page.read_text("utf-8").partition("<!-- board -->\n")[2].partition(END)[0]
    head, _, *rows = (line[2:-2].split(" | ") for line in text.splitlines())
    table = pd.DataFrame(rows, columns=head).set_index("strategy")
    columns = fresh.set_index("strategy")
    if len(new := columns.index.difference(table.index)):
        sys.exit(f"the page has no row for {new[0]}; run the whole leaderboard")
    table[columns.columns] = columns
    return table.fillna("- / -").reset_index()


TABLES = {"targets": targets, "board": board, "wall-time": wall_time.table}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("results", type=Path, help="a folder for the traces and the logs")
    parser.add_argument("page", type=Path, help="the Markdown page whose tables are replaced")
    parser.add_argument("--tables", nargs="+", choices=TABLES, required=True)
    parser.add_argument("--skip", nargs="*", default=[], help="workloads to leave out")
    parser.add_argument("--only", nargs="+", help="columns of the board to measure; the rest stay")
    options = parser.parse_args()
    options.results.mkdir(parents=True, exist_ok=True)
    entries = tomllib.loads((HERE / "workloads.toml").read_text())
    if options.only:
        if options.tables != ["board"] or not set(options.only) <= set(entries["board"]):
            parser.error(f"--only takes --tables board, and some of {', '.join(entries['board'])}")
        entries["board"] = {name: entries["board"][name] for name in options.only}

    for part in options.tables:
        chosen = {name: entry for name, entry in entries[part].items() if name not in options.skip}
        try:
            table = TABLES[part](chosen, options.results)
        except (riffle.InputError, riffle.RunError) as error:
            print(error, file=sys.stderr)
            sys.exit(2 if isinstance(error, riffle.InputError) else 1)
        if options.only:
            table = with_other_columns(table, options.page)
        print(markdown(table), flush=True)
        fill_in(options.page, part, table)


if __name__ == "__main__":
    main()
