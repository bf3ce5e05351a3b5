"""Makes the tables of docs/results/a-greedy.md from the finished batches."""

import argparse
from collections.abc import Callable
from pathlib import Path

import pandas as pd
import riffle

from experiments.pages import fill_in, markdown

YARDSTICK = "optimal"
RECOVERED = 1.05


def windows(runs: riffle.Runs) -> pd.DataFrame:
    """Each window's costs, with `best`: the yardstick's answering cost on the same items."""
    table = runs.table("windows", ["start", "stop", "answer_cost", "probe_cost"])
    keys = [*runs.setting_axes, "seed", "start"]
    best = table[table["family"] == YARDSTICK].set_index(keys)["answer_cost"].rename("best")
    return table.join(best, on=keys)


def setting(table: pd.DataFrame, axes: list[str]) -> "pd.Series[str]":
    names = [axis.rpartition(".")[2] for axis in axes]
    labels = [
        ", ".join(f"{name} {value}" for name, value in zip(names, row, strict=True))
        for row in table[axes].itertuples(index=False)
    ]
    return pd.Series(labels, table.index, name="setting")


def run_totals(table: pd.DataFrame, axes: list[str]) -> pd.DataFrame:
    runs = table.groupby(["family", setting(table, axes), "seed"], sort=False)
    return runs[["answer_cost", "probe_cost", "best"]].sum()


def by_setting(cells: "pd.Series[str]") -> pd.DataFrame:
    return cells.unstack("setting", sort=False)


def over_seeds(values: "pd.Series[float]", form: str) -> pd.DataFrame:
    summary = values.groupby(["family", "setting"], sort=False).agg(["mean", "max"])
    return by_setting(pd.Series([form.format(*row) for row in summary.to_numpy()], summary.index))


def settled(runs: riffle.Runs) -> pd.DataFrame:
    """Answering cost over the optimum's in the last third: mean (worst seed)"""
    table = windows(runs)
    totals = run_totals(table[table["start"] >= table["stop"].max() * 2 / 3], runs.setting_axes)
    return over_seeds(totals["answer_cost"] / totals["best"], "{:.3f} ({:.2f})").drop(YARDSTICK)


def whole_cost(runs: riffle.Runs) -> pd.DataFrame:
    """Cost over the optimum's, probes and learning included: mean over seeds"""
    totals = run_totals(windows(runs), runs.setting_axes)
    ratios = (totals["answer_cost"] + totals["probe_cost"]) / totals["best"]
    return over_seeds(ratios, "{:.3f}").drop(YARDSTICK)


def overhead(runs: riffle.Runs) -> pd.DataFrame:
    """Probing cost as a share of answering cost: mean over seeds"""
    totals = run_totals(windows(runs), runs.axes)
    return over_seeds(totals["probe_cost"] / totals["answer_cost"], "{:.1%}")


def adaptation(runs: riffle.Runs) -> pd.DataFrame:
    """Items after the change until the answering cost, as a mean over seeds, is first within 5% of
    the optimum's; and its mean ratio to the optimum's from the change to the end"""
    table = windows(runs)
    change = table["stop"].max() // 2
    table = table[(table["start"] >= change) & (table["family"] != YARDSTICK)]
    table = table.assign(ratio=table["answer_cost"] / table["best"], elapsed=table["stop"] - change)

    def describe(rows: pd.DataFrame) -> str:
        curve = rows.groupby("elapsed")["ratio"].mean()
        recovered = curve.index[curve <= RECOVERED]
        return (f"{recovered[0]:,}" if len(recovered) else "never") + f"; {curve.mean():.3f}"

    cells = table.groupby(["family", setting(table, runs.setting_axes)], sort=False)
    described = pd.Series({key: describe(rows) for key, rows in cells})
    return by_setting(described.rename_axis(["family", "setting"]))


def detectors(runs: riffle.Runs) -> pd.DataFrame:
    """Totals over all seeds, and the mean delay in observations"""
    scores = runs.detection()
    scores = scores.assign(delay=scores["delay"] * scores["detected"])
    columns = ["delay", "changes", "detected", "missed", "duplicates", "false_alarms"]
    totals = scores.groupby([setting(scores, runs.setting_axes), "monitor"])[columns].sum()
    totals["delay"] = (totals["delay"] / totals.pop("detected")).round().astype(int)
    return totals


# By the table's name in the page: its experiment, and what makes it.
TABLES: dict[str, tuple[str, Callable[[riffle.Runs], pd.DataFrame]]] = {
    "convergence": ("convergence", settled),
    "convergence-whole": ("convergence", whole_cost),
    "overhead": ("overhead", overhead),
    "adaptation": ("adaptation", adaptation),
    "joins": ("joins", whole_cost),
    "overlap": ("overlap", whole_cost),
    "detectors": ("detectors", detectors),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("results", type=Path, help="holds a batch folder for each experiment")
    parser.add_argument("--page", type=Path, help="a Markdown page whose tables to rewrite")
    options = parser.parse_args()
    for name, (experiment, tabulate) in TABLES.items():
        table = tabulate(riffle.open_runs(options.results / experiment))
        caption = " ".join(str(tabulate.__doc__).split())
        flat = table.reset_index().rename(columns={"family": "strategy"}).astype(str)
        print(f"## {name}\n\n{caption}.\n\n{markdown(flat)}")
        if options.page:
            fill_in(options.page, name, flat)


if __name__ == "__main__":
    main()
