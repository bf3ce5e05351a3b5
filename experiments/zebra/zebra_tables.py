"""Turns each batch of this folder into the tables of docs/results/zebra.md."""

from collections.abc import Callable, Iterator
from pathlib import Path

import pandas as pd
from riffle import Log, Runs, overload, stats
from riffle.export import MISSING, number

Tables = Iterator[tuple[str, pd.DataFrame]]
# The paper's tables 3, 4 and 6; 7; and 8.
PAPER_MS = {
    "train the perceptron": "315",
    "train naive Bayes": "37.1",
    "train the network": "4171",
    "score 2,000 items, perceptron": "0.372",
    "score 2,000 items, naive Bayes": "0.840",
    "score 2,000 items, network": "10.4",
    "hash a window": "92.7",
    "scan a window": "1193",
    "exhaustive search": "741",
    "advanced search": "58.9",
}
PAPER_SAMPLING = ["2.1%", "5.4%", "2.7%", "3.6%"]
PAPER_CURVES_MS = ["146", "134", "145", "153"]
PAPER_ON_TIME = {"shed-random": "98.6%", "zebra": "64.3%", "zebra-dynamic": "97.5%"}
PAPER_SECONDS = {"shed-random": "59.6", "zebra": "54.4", "zebra-dynamic": "58.6"}


def case_of(log: Log) -> dict[str, str]:
    workload = log.config["workload"]
    return {
        "data": Path(workload["path"]).name.partition(".")[0],
        "query": workload["label"].replace("label", "positive"),
        "rate": f"{workload['rates'][0]:.0%}",
    }


def measured(runs: Runs) -> pd.DataFrame:
    """overload.summary, with each run's data, query and rate."""
    cases = pd.DataFrame([{"path": str(log.path), **case_of(log)} for log in runs])
    return overload.summary(runs).merge(cases, on="path")


def spread(table: pd.DataFrame, rows: list[str], measure: str, form: str = ".3f") -> pd.DataFrame:
    """The mean of a measure, with a column for each strategy."""
    means = table.pivot_table(measure, rows, "strategy", sort=False)
    return means.map(lambda mean: format(mean, form) if pd.notna(mean) else MISSING).reset_index()


def against_zebra(runs: Runs) -> pd.DataFrame:
    table, rows = measured(runs), ["data", "rate"]
    gaps = stats.compare(table, "zebra", "recall", rows).query("strategy == 'triage'")
    shown = [f"{gap:+.3f} ({low:+.3f})" for gap, low in gaps[["difference", "low"]].to_numpy()]
    gaps = gaps[rows].assign(**{"triage less zebra (95% lower bound)": shown})
    return spread(table, rows, "recall").merge(gaps, on=rows)


def paired(runs: Runs) -> Tables:
    yield "", against_zebra(runs)


def gain(runs: Runs) -> Tables:
    yield "", spread(measured(runs), ["data"], "recall")
    lengths = runs.collect(lambda log: overload.recall_by_length(log).assign(**case_of(log)))
    lengths = lengths.query("data == 'imdb'")
    bounds = lengths.groupby("group")[["shortest", "longest"]].transform("median")
    tokens = [f"{shortest:.0f} to {longest:.0f}" for shortest, longest in bounds.to_numpy()]
    yield "-lengths", spread(lengths.assign(tokens=tokens), ["tokens"], "recall", ".2f")


def figure7(runs: Runs) -> Tables:
    means = measured(runs).pivot_table("recall", ["data", "rate"], "strategy", sort=False)
    ratios = means[["zebra", "triage"]].div(means["shed-random"], axis=0).reset_index()
    ratios = ratios.melt(["data", "rate"], var_name="strategy")
    table = ratios.pivot_table("value", ["data", "strategy"], "rate")
    yield "", table[["10%", "40%", "100%", "200%", "400%"]].map("{:.2f}".format).reset_index()


def figure10(runs: Runs) -> Tables:
    table = measured(runs)
    recall = table.pivot_table("recall", ["query", "strategy"], "rate", sort=False)
    joined = recall.map("{:.2f}".format).agg(" / ".join, axis=1).unstack(sort=False)
    yield "", joined.reset_index()


def under_drift(table: pd.DataFrame, row: str) -> pd.DataFrame:
    """Recall over all windows, and in brackets over those on time."""
    every, timely = (
        spread(table, [row], name, ".2f").set_index(row) for name in ("recall", "recall_on_time")
    )
    return (every + " (" + timely + ")").reset_index()


def punctuality(table: pd.DataFrame) -> pd.DataFrame:
    """Over all the windows of a batch."""
    rows = []
    for strategy, own in table.groupby("strategy", sort=False):
        total = own["windows"].sum()
        mean = (
            own[["on_time", "used", "covered", "interval"]]
            .mul(own["windows"], axis=0)
            .sum(min_count=1)
            / total
        )
        estimates = pd.notna(mean["covered"])
        rows.append(
            {
                "strategy": strategy,
                "windows": total,
                "on time": f"{mean['on_time']:.1%}",
                "paper": PAPER_ON_TIME.get(str(strategy), MISSING),
                "mean time of 60": f"{60 * mean['used']:.1f}",
                "paper's": PAPER_SECONDS.get(str(strategy), MISSING),
                "interval covers": f"{mean['covered']:.1%}" if estimates else MISSING,
                "its width": f"{mean['interval']:.2f}" if estimates else MISSING,
            }
        )
    return pd.DataFrame(rows)


def logged(runs: Runs, name: str) -> pd.DataFrame:
    """One of Zebra's own tables, from each run that has it."""

    def read(log: Log) -> pd.DataFrame:
        table = f"metrics/{log.plugins[-1].label}/{name}"
        return (
            log.table(table).rename_axis("row").reset_index().assign(**case_of(log))
            if log.has(table)
            else pd.DataFrame()
        )

    return runs.collect(read)


def figure11(runs: Runs) -> Tables:
    table = measured(runs)
    yield "", under_drift(table, "query")
    yield "-table8", punctuality(table)
    plans = logged(runs.where(strategy="zebra-dynamic"), "plans")
    sampling = plans.groupby("query", sort=False)["sampling"].mean() / 60
    curves = plans[plans["curves"] > 0].groupby("query", sort=False)["curves"].median() * 1e3
    columns = {
        "sampling, of the deadline": sampling.map("{:.1%}".format),
        "paper": PAPER_SAMPLING,
        "new curves (ms)": curves.map("{:.3f}".format),
        "paper's": PAPER_CURVES_MS,
    }
    yield "-table7", pd.DataFrame(columns).reset_index()


def figure12(runs: Runs) -> Tables:
    table = measured(runs)
    yield "", under_drift(table, "data")
    yield "-table8", punctuality(table)


def search(runs: Runs) -> Tables:
    """Times are medians on IMDB, whose texts are the longest."""
    trained = logged(runs, "training").query("data == 'imdb'").groupby("row")
    plans = logged(runs, "plans")
    imdb = plans.query("data == 'imdb'")
    searches = imdb.groupby("strategy")["search"].median()
    seconds = [
        *trained["training"].median(),
        *trained["inference"].median(),
        imdb["hashing"].median(),
        imdb["scanning"].median(),
        searches["exhaustive"],
        searches["advanced"],
    ]
    steps, paper = zip(*PAPER_MS.items(), strict=True)
    ours = [number(1e3 * value, 3) for value in seconds]
    yield "-times", pd.DataFrame({"step": steps, "here (ms)": ours, "paper (ms)": paper})

    plans["planned recall"] = plans["sample_rate"] * plans["accuracy"]
    means = plans.groupby("strategy", sort=False)[
        ["sample_rate", "accuracy", "planned recall"]
    ].mean()
    means["recall"] = measured(runs).groupby("strategy")["recall"].mean()
    yield (
        "-table5",
        means.map("{:.3f}".format).rename(columns={"sample_rate": "sample rate"}).reset_index(),
    )


# By the experiment's name, without "-models".
MAKERS: dict[str, Callable[[Runs], Tables]] = {
    "warm": paired,
    "cold": paired,
    "gain": gain,
    "search": search,
    "figure7": figure7,
    "figure10": figure10,
    "figure11": figure11,
    "figure12": figure12,
    "noisy": figure12,
}
