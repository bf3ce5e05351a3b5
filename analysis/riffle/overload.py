"""Recall and punctuality under [overload]. A run cannot know what it shed, so recall is worked out
here: from the workload's ground truth, a trace, or a run that answered everything."""

from collections.abc import Sequence
from functools import cache

import numpy as np
import pandas as pd

from riffle.hdf5 import Array
from riffle.log import Log
from riffle.positives import Truth as Truth
from riffle.positives import (
    answered_everything,
    has_own_truth,
    log_difference,
    origin_of,
    warning_if_unfit,
)
from riffle.positives import positives as positives
from riffle.run_set import RunSet
from riffle.stats import GUARDS

MEASURES = ("recall", "recall_on_time", "on_time", "used", "overload", "covered", "interval")


def is_overloaded(log: Log) -> bool:
    return "overload" in log.config


def _true_counts(log: Log, table: pd.DataFrame, truth: Truth | None) -> Array:
    if (positive := positives(log, truth)) is not None:
        before = np.concatenate([[0], np.cumsum(positive)])
        return np.asarray(before[table["stop"]] - before[table["start"]], float)
    counts = table["positives"].where(table["shed"] == 0).to_numpy(float, copy=True)
    if has_own_truth(log):
        drawn = log.table("truth/windows", ["item", "size", "positives"]).to_numpy()
        known = {(start, start + size): count for start, size, count in drawn}
        spans = zip(table["start"], table["stop"], counts, strict=True)
        counts = np.array([known.get((start, stop), own) for start, stop, own in spans], float)
    return counts


def windows(log: Log, truth: Truth | None = None) -> pd.DataFrame:
    """/deadlines without warm-ups and unfinished windows, and with these columns added.

    `true_positives` and `recall` are NaN where the truth is not known (see `positives`), and recall
    also where a window has no positive. `covered` is 1 if the shedder's interval holds the recall.
    `overload` is the rate drawn by the workload, else that of the mean cost of the answered items.
    """
    table = log.table("deadlines")
    table = table[(table["warmup"] == 0) & (table["complete"] == 1)].copy()
    table["true_positives"] = _true_counts(log, table, truth)
    table["recall"] = table["positives"] / table["true_positives"].replace(0, np.nan)
    table["on_time"] = table["overrun"] == 0
    inside = table["recall"].between(table["recall_low"] - 1e-12, table["recall_high"] + 1e-12)
    table["covered"] = inside.astype(float).where(
        table[["recall", "recall_low"]].notna().all(axis=1)
    )
    table["overload"] = _overload_rates(log, table)
    return table


def _overload_rates(log: Log, table: pd.DataFrame) -> pd.Series:
    """Equation 14 of the Zebra paper: (N - W) / W, where W items fit into the deadline."""
    size, section = table["stop"] - table["start"], log.config["overload"]
    capacity = None
    if "rates" in section:
        capacity = section["window"]
    elif "window" not in section:
        capacity = log.config["workload"].get("capacity")
    if capacity is None and table["cost"].sum() > 0:
        capacity = table["deadline"] * table["answered"].sum() / table["cost"].sum()
    return pd.Series(size / (np.nan if capacity is None else capacity) - 1)


def all_windows(runs: RunSet, truth: Truth | None = None) -> pd.DataFrame:
    """`windows` of every run under [overload]. A run that shed nothing serves as the truth for the
    others that had its items, filters and queries."""
    full = [log for log in runs if truth is None and answered_everything(log)]
    origin = cache(origin_of)

    def with_best_truth(log: Log) -> pd.DataFrame:
        for twin in [] if log in full else full:
            if twin.items >= log.items and not log_difference(origin(twin), origin(log)):
                with warning_if_unfit():
                    return windows(log, twin)
        return windows(log, truth)

    def read(log: Log) -> pd.DataFrame:
        if not is_overloaded(log):
            return pd.DataFrame()
        with log.kept_open():
            table = with_best_truth(log)
        return table.rename_axis("window").reset_index().assign(path=str(log.path))

    runs.warn()
    return runs.collect(read, guarded=True)


def summary(runs: RunSet, truth: Truth | None = None) -> pd.DataFrame:
    """A row for each run, with the mean of each of MEASURES over its windows. `used` is a share of
    the deadline, `interval` is a width, and `recall_on_time` leaves late windows out."""
    return summarise(all_windows(runs, truth), list(runs.keys().columns))


def summarise(table: pd.DataFrame, keys: Sequence[str]) -> pd.DataFrame:
    """`summary`, from the result of `all_windows`."""
    if table.empty:
        return pd.DataFrame(columns=[*keys, "path", "windows", *MEASURES])
    table = table.assign(
        recall_on_time=table["recall"].where(table["on_time"]),
        used=table["used"] / table["deadline"],
        interval=table["recall_high"] - table["recall_low"],
    )
    groups = table.groupby([*keys, "path"], sort=False)
    found = groups[list(MEASURES)].mean().assign(windows=groups.size())
    return found.join(groups[[name for name in GUARDS if name in table]].first()).reset_index()


def recall_by_length(log: Log, groups: int = 4) -> pd.DataFrame:
    """Recall in equal groups of the items after the warm-up, from the shortest to the longest. It
    needs a full log of the workload `corpus`."""
    items = log.table("truth/documents").iloc[: log.items]
    items = items.assign(answered=log.arrays("items", ["status"])["status"] == 0)
    items = items[items["item"] >= windows(log)["start"].min()]
    group = pd.qcut(items["tokens"].rank(method="first"), groups, labels=False).rename("group")
    lengths = items.groupby(group)["tokens"].agg(shortest="min", longest="max")
    recall = items[items["positive"] == 1].groupby(group)["answered"].mean()
    return pd.DataFrame(lengths).assign(recall=recall).reset_index()


def stayed_cold(log: Log) -> bool:
    """Whether a shedder that logs its plans once it is trained, as Zebra does, never made one."""
    plans = [f"metrics/{own.label}/plans" for own in log.plugins if own.role == "shedder"]
    return any(log.has(table) and log.rows(table) == 0 for table in plans)
