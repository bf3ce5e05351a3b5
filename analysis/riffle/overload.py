"""Recall and punctuality under [overload]. A run cannot know what it shed, so recall is worked out
here: from the workload's ground truth, a trace, or a run that answered everything."""

import tomllib
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from riffle import hdf5
from riffle.errors import InputError
from riffle.hdf5 import Array
from riffle.log import Log, StrPath
from riffle.run_set import RunSet

MEASURES = ("recall", "recall_on_time", "on_time", "used", "overload", "covered", "interval")

Truth = Log | StrPath


def is_overloaded(log: Log) -> bool:
    return "overload" in log.config


def _matched(log: Log) -> Array:
    matched = np.zeros(log.items, bool)
    matched[log.arrays("matches", ["item"])["item"]] = True
    return matched


def _answered_everything(log: Log) -> bool:
    return log.has("items") and not log.arrays("items", ["status"])["status"].any()


def _is_trace(path: Path) -> bool:
    try:
        with hdf5.open_file(path) as file:
            return hdf5.text(file.attrs.get("format", "")) == "riffle-trace"
    except hdf5.READ_ERRORS:
        return False


def _from_trace(path: Path, log: Log) -> Array | None:
    """The log's own queries on the recorded outcomes; None if they test anything else."""
    with hdf5.open_file(path) as file:
        items = int(file.attrs["committed_items"])
        recorded = {hdf5.text(name): place for place, name in enumerate(file["filters/name"][:])}
        passed = file["filter_outcomes/outcome"][:items] == 1
        applies = file["applicable/applies"][:items] != 0 if "applicable" in file else None
        made_by = tomllib.loads(hdf5.text(file.attrs["config"]))
    if log.config["workload"]["plugin"] != "trace" and _stream(made_by) != _stream(log.config):
        raise InputError(f"{path} and {log.path} differ in seed or workload; record this one")
    edges = log.table("edges")
    if not {log.filters[place] for place in edges["filter"]} <= set(recorded):
        return None
    positive = np.zeros(items, bool)
    for query, members in edges.groupby("query")["filter"]:
        matches = passed[:, [recorded[log.filters[place]] for place in members]].all(axis=1)
        positive |= matches if applies is None else matches & applies[:, query]
    return positive


def _stream(config: dict[str, object]) -> object:
    return config["seed"], config["workload"]


def _problem(log: Log) -> object:
    """Runs that agree in this have the same answers."""
    return _stream(log.config), *(log.config.get(key) for key in ("features", "filters", "queries"))


def _has_own_truth(log: Log) -> bool:
    """Ground truth is about the workload's own query."""
    return log.has("truth/windows") and "queries" not in log.config


def positives(log: Log, truth: Truth | None = None) -> Array | None:
    """For each item, shed or not, whether it matches any query; None if nothing tells.

    `truth` is a trace, or a full log of the same experiment in which nothing was shed. Without it
    the workload's ground truth serves, or the trace that the run replayed.
    """
    if truth is None:
        if _has_own_truth(log) and log.has("truth/documents"):
            return log.arrays("truth/documents", ["positive"])["positive"][: log.items].astype(bool)
        workload = log.config["workload"]
        if workload["plugin"] == "trace" and _is_trace(Path(workload["path"])):
            return _from_trace(Path(workload["path"]), log)
        return _matched(log) if _answered_everything(log) else None
    if not isinstance(truth, Log) and _is_trace(Path(truth)):
        found = _from_trace(Path(truth), log)
        if found is None:
            raise InputError(f"{truth} lacks a filter of {log.path}; record the same experiment")
    else:
        full = truth if isinstance(truth, Log) else Log(truth)
        if not _answered_everything(full) or _problem(full) != _problem(log):
            raise InputError(
                f"{full.path} cannot be the truth for {log.path}; run the same experiment and seed "
                'with log = "full" and overload.deadline = inf'
            )
        found = _matched(full)
    if len(found) < log.items:
        raise InputError(f"the truth has {len(found)} items, and {log.path} {log.items}; finish it")
    return found


def _true_counts(log: Log, table: pd.DataFrame, truth: Truth | None) -> Array:
    if (positive := positives(log, truth)) is not None:
        before = np.concatenate([[0], np.cumsum(positive)])
        return np.asarray(before[table["stop"]] - before[table["start"]], float)
    counts = table["positives"].where(table["shed"] == 0).to_numpy(float, copy=True)
    if _has_own_truth(log):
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
    others of its experiment and seed."""
    full = [log for log in runs if truth is None and _answered_everything(log)]

    def read(log: Log) -> pd.DataFrame:
        if not is_overloaded(log):
            return pd.DataFrame()
        twins = (own for own in full if _problem(own) == _problem(log) and own.items >= log.items)
        with log.kept_open():
            table = windows(log, next(twins, truth))
        return table.rename_axis("window").reset_index().assign(path=str(log.path))

    return runs.collect(read)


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
    return groups[list(MEASURES)].mean().assign(windows=groups.size()).reset_index()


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
