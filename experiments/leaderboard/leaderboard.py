"""Runs every strategy on every workload, and `riffle` against its targets; writes both tables."""

import argparse
import re
import sys
import tomllib
from collections.abc import Iterable, Sequence
from pathlib import Path

import duckdb
import pandas as pd
import riffle
from scipy import stats

from experiments.leaderboard import duckdb_peer
from experiments.leaderboard.measure import HERE, Entry, Strategy, costs, experiment_of

TARGET_SEEDS = 20
REFERENCE = "na"
ORACLES = {"gt", "clairvoyant", "optimal", "planner + oracle"}
PARTS: list[Strategy] = [
    {"name": "planner + oracle", "orderer": "planner", "updater": "oracle"},
    {"name": "edge-greedy + tracker", "orderer": "edge-greedy", "updater": "tracker"},
    {
        "name": "riffle, budget = 0",
        "orderer": {"plugin": "planner", "budget": 0},
        "updater": "tracker",
    },
]


def markdown(head: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = [f"| {' | '.join(row)} |" for row in (head, *rows)]
    return "\n".join([lines[0], "|---" * len(head) + "|", *lines[1:]])


def all_strategies() -> list[Strategy]:
    """Shedders answer only some of the items, so their costs do not compare."""
    named = tomllib.loads((HERE / "../../plugins/strategies.toml").read_text())
    tables = {name: entry for name, entry in named.items() if isinstance(entry, dict)}
    return [*(name for name, entry in tables.items() if "shedder" not in entry), *PARTS]


def duckdb_costs(entry: Entry, seeds: Iterable[int], results: Path) -> pd.DataFrame:
    experiment = experiment_of(entry, False, results) | {"log": "full", "strategy": "all"}
    bills = {seed: duckdb_peer.bill(riffle.run(experiment | {"seed": seed})) for seed in seeds}
    rows = {seed: (bill.plain, bill.cached) for seed, bill in bills.items()}
    for seed, bill in bills.items():
        print(f"DuckDB, seed {seed}: {bill.calls:.1f} calls, {bill.misses:.1f} misses an item")
    name = f"DuckDB {duckdb.__version__}"
    return pd.DataFrame.from_dict(rows, orient="index", columns=[name, f"{name} with a cache"])


def board(entries: dict[str, Entry], results: Path) -> str:
    ratios = {}
    units = []
    for name, entry in entries.items():
        print(name, file=sys.stderr)
        strategies = [
            strategy
            for strategy in all_strategies()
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
    return markdown(["strategy", *entries], [*rows, ["*1.00 is*", *units], ["*seeds*", *seeds]])


def targets(entries: dict[str, Entry], results: Path) -> str:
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
    return markdown(head, rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("results", type=Path, help="a folder for the traces and the logs")
    parser.add_argument("page", type=Path, help="the Markdown page whose tables are replaced")
    parser.add_argument("--only", choices=["board", "targets"])
    parser.add_argument("--skip", nargs="*", default=[], help="workloads to leave off the board")
    options = parser.parse_args()
    options.results.mkdir(parents=True, exist_ok=True)
    entries = tomllib.loads((HERE / "workloads.toml").read_text())

    for part, make_table in (("targets", targets), ("board", board)):
        if options.only not in (None, part):
            continue
        chosen = {name: entry for name, entry in entries[part].items() if name not in options.skip}
        try:
            table = make_table(chosen, options.results)
        except (riffle.InputError, riffle.RunError) as error:
            print(error, file=sys.stderr)
            sys.exit(2 if isinstance(error, riffle.InputError) else 1)
        print(table, flush=True)
        before, _, after = re.split(f"<!-- /?{part} -->", options.page.read_text())
        options.page.write_text(f"{before}<!-- {part} -->\n{table}\n<!-- /{part} -->{after}")


if __name__ == "__main__":
    main()
